"""The `write` step: a model or a person writes pages as cited Markdown, and code checks and records them."""
