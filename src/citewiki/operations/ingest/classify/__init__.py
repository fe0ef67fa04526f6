"""Classifying documents: whether each is a new source, a new version of one, or nothing new."""
