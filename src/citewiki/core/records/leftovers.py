"""How a page is marked once a source has left it."""

STALE = "stale"
"""`Page.brief` where a source that its writer saw has gone, so that `refresh` writes it anew."""
LEFT_OVER = "note"
"""The type of a page that has lost its source or its purpose, and holds only a person's text."""
