"""Immutable values that the layers pass to each other. They know nothing of files or models."""
