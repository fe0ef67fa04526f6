"""Translates RTF into the markup that `convert/word` reads. `translate.py` leads through it."""
