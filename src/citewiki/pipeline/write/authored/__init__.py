"""`citewiki write`: a draft that a person or a coding agent hands in, with no `write` task behind it."""
