"""The layout of each type of page."""
