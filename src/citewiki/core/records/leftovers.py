"""How a page is marked once a source has left it."""

STALE = "stale"
"""The `Page.brief` once a source that its writer saw is gone, so that `refresh` writes the page again."""
LEFT_OVER = "note"
"""The type of a page that has lost its source or its purpose, and holds only a person's text."""
