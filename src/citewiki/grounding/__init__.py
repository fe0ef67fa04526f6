"""Decides whether evidence supports a passage. This package knows no files and no models."""
