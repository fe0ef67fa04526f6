"""Finds a document's title, authors, date and standing in its header, its name and its file's properties."""
