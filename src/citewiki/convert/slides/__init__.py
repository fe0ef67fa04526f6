"""Readers for presentations. Each finds the shapes of a slide, and `deck` makes blocks of them."""
