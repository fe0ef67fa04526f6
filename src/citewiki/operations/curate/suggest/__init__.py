"""The `suggest` step of `schema suggest`: a model proposes edits to `AGENTS.md`."""
