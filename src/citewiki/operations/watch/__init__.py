"""`watch`: ingesting files as they appear in a folder."""
