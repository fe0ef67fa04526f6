"""One file's bytes become documents: plain text in reading order, with places and metadata."""

from citewiki.convert.files import LARGEST_FILE, NothingToReadError, Options, UnreadableError
from citewiki.convert.isolation import convert
from citewiki.convert.references import Reference, read_references
from citewiki.convert.registry import is_known

__all__ = [
    "LARGEST_FILE",
    "NothingToReadError",
    "Options",
    "Reference",
    "UnreadableError",
    "convert",
    "is_known",
    "read_references",
]
