"""Small operations on a person's notes, which extracting, merging and moving them share."""

from collections.abc import Iterable
from dataclasses import replace

from citewiki.core.records.pages import Note, UserEdits
from citewiki.render.user_edits.markup import SUB_ITEM
from citewiki.text.patterns import lazy_compile

SECTION_END = "section-end"
"""No fragment has this key, so a note with it as its anchor stands last in its section."""

_PAGE_SPECIFIC_KEY = lazy_compile(r"title|owner|notice|former|moved|#.*|rest:.*")


def anchor_to_section_end(note: Note) -> Note:
    """Make a note that ends a section go on ending it, so that it splits no list that grows.

    A note stays where it is if it is attached to the line above it, or stands at the top of the page.
    """
    is_attached = note.tight or SUB_ITEM.match(note.text)
    if is_attached or note.after in ("", "title"):
        return note
    return replace(note, after=SECTION_END)


def for_another_page(personal: UserEdits) -> UserEdits:
    """Prepare a person's text for another page, where an edited title, heading or notice replaces nothing."""
    notes = []
    for note in personal.notes:
        if any(_PAGE_SPECIFIC_KEY.fullmatch(key) for key in note.replaces):
            note = replace(note, replaces=())
        notes.append(note)
    return replace(personal, notes=tuple(notes))


def lines_of_notes(notes: Iterable[Note]) -> set[str]:
    """Return every line of the notes, without the white space around it."""
    lines: set[str] = set()
    for note in notes:
        lines.update(line.strip() for line in note.text.split("\n"))
    return lines
