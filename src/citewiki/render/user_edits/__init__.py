"""Extracting what a person wrote in a page, and merging it into the next version."""
