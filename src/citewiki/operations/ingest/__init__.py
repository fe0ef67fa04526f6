"""Ingest: gather files, convert them, read them, and land them with their pages."""
