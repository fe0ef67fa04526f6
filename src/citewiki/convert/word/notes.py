"""Gives footnotes and endnotes the labels that Word shows, and keeps them until their place is reached."""

from dataclasses import dataclass

from citewiki.convert.inline.list_labels import format_number
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.word.markup import WordFile, integer, value

_DEFAULT_STYLES = {"footnote": "decimal", "endnote": "lowerRoman"}


@dataclass(frozen=True, slots=True)
class Note:
    label: str
    content: Element
    has_custom_mark: bool


class NoteSeries:
    """All the footnotes of a document, or all its endnotes."""

    def __init__(self, kind: str, word_file: WordFile) -> None:
        root = word_file.footnotes if kind == "footnote" else word_file.endnotes
        self._kind = kind
        self._unread = {note.get("id"): note for note in root.iterfind(kind)}
        self._labels: dict[str, str] = {}
        self._document_settings = word_file.settings.find(f"{kind}Pr")
        self._section_settings: Element | None = None
        self._count = 0
        self._pending: list[Note] = []
        self._due: list[Note] = []

    def start_section(self, section: Element | None) -> None:
        self._section_settings = None if section is None else section.find(f"{self._kind}Pr")
        if self._setting("numRestart") in ("eachSect", "eachPage"):
            self._restart()

    def start_page(self) -> None:
        if self._setting("numRestart") == "eachPage":
            self._restart()

    def refer_to(self, note_id: str, custom_label: str = "") -> str:
        """Give the note's label. A note with a mark of the author's choice is not counted."""
        if note_id not in self._labels:
            self._labels[note_id] = custom_label or self._next_label()
        if note_id in self._unread:
            self._pending.append(Note(self._labels[note_id], self._unread.pop(note_id), bool(custom_label)))
        return self._labels[note_id]

    def take_due(self, *, is_end: bool = False) -> list[Note]:
        """Notes are due at the end, and before their labels are used again."""
        if is_end:
            self._restart()
        due_notes = self._due
        self._due = []
        return due_notes

    def _next_label(self) -> str:
        number = integer(self._setting("numStart"), 1) + self._count
        self._count += 1
        return format_number(number, self._setting("numFmt") or _DEFAULT_STYLES[self._kind]) or str(number)

    def _restart(self) -> None:
        self._count = 0
        self._due += self._pending
        self._pending = []

    def _setting(self, name: str) -> str:
        return value(self._section_settings, name) or value(self._document_settings, name)
