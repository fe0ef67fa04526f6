"""The language detector, under the name by which the PDF reader imports it."""

from citewiki.text.language import detect_language as guess_language

__all__ = ["guess_language"]
