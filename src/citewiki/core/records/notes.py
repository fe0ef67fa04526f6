"""What marks a source as an agent's note."""

from citewiki.core.records.sources import Source

NOTE_SCHEME = "note://"


def is_note(source: Source) -> bool:
    return source.origin.startswith(NOTE_SCHEME)
