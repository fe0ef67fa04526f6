"""One file's bytes become documents: plain text in reading order, with places and metadata."""

from citewiki.convert.files import LARGEST_FILE, Options, UnreadableError
from citewiki.convert.registry import convert, is_known

__all__ = ["LARGEST_FILE", "Options", "UnreadableError", "convert", "is_known"]
