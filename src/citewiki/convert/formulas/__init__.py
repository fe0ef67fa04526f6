"""Turns formulas into LaTeX, and keeps each one whole in the text."""
