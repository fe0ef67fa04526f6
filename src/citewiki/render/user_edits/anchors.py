"""Keeping a person's notes and block ids with a line when a new version takes its place."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from difflib import SequenceMatcher

import regex

from citewiki.core.records.pages import Note, Personal
from citewiki.render.page_layout import PageLayout
from citewiki.render.user_edits.merge import SECTION_END, Line, generated_lines, hanging, single_lines

_SAME_WORDS = 0.6
_TEXT_LINK = regex.compile(r"\[\[text/([^#|\]\\]+)[^\]]*\]\]")
_CITATION = regex.compile(rf"{_TEXT_LINK.pattern}|\[\^~?\w+\]|\[\[[^\]|]*\|")
_WORD = regex.compile(r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]+|\w", regex.VERSION1)


def reanchored(personal: Personal, sheet: PageLayout, sheet_before: Callable[[], PageLayout]) -> Personal:
    """A note whose anchor has gone follows its new version, or else what is left of its paragraph."""
    if not personal.notes:
        return personal
    now = {key for piece in single_lines(sheet) for key in piece.keys}
    held = {"", SECTION_END, *now, *(key for note in personal.notes for key in note.replaces)}
    # An edited cell finds its row by the label.
    adrift = [note for note in personal.notes if note.after not in held and not note.row]
    if not adrift:
        return personal
    heirs = _Heirs(sheet_before(), sheet)
    notes = (heirs.followed_by(note) if note in adrift else note for note in personal.notes)
    return replace(personal, notes=tuple(notes))


def new_version(text: str, lines: Iterable[Line]) -> Line | None:
    """The line that says most nearly what this text does, if any comes near."""
    best = max(lines, key=lambda line: _likeness(text, line.text), default=None)
    return best if best and _likeness(text, best.text) >= _SAME_WORDS else None


class _Heirs:
    def __init__(self, before: PageLayout, sheet: PageLayout) -> None:
        self._lines = [line.apart() for line in generated_lines(before)]
        self._now = {key: own for line in generated_lines(sheet) for own in line.apart() for key in own.keys}
        old = {key: own for line in self._lines for own in line for key in own.keys}
        self._gone = [own for key, own in old.items() if key not in self._now]
        self._fresh = [own for key, own in self._now.items() if key not in old]
        self._texts: dict[str, set[str]] = {}
        """The names of the sources behind each footnote's label."""
        for version in (before, sheet):
            sources = {quote.id: version.view.find_source(quote.source) for quote in version.page.quotes}
            for label, footnote in version.footnotes.items():
                cited = (sources.get(quote) for quote in footnote.quotes)
                self._texts[label] = {source.slug for source in cited if source}

    def followed_by(self, note: Note) -> Note:
        for line in self._lines:
            for place, old in enumerate(line):
                if note.after in old.keys and (heir := self._heir(note, old, line, place)):
                    return replace(note, after=heir.keys[-1], section=heir.section)
        return note

    def _heir(self, note: Note, old: Line, line: tuple[Line, ...], place: int) -> Line | None:
        kind = old.keys[0].rpartition(":")[0]  # A source's page may show one quote under two subjects.
        fresh = sorted(self._fresh, key=lambda own: own.keys[0].rpartition(":")[0] != kind)
        heir = new_version(old.text, (own for own in fresh if self._may_succeed(note, old, own)))
        if heir and (rival := new_version(heir.text, self._gone)) and rival.text == old.text:
            return heir
        neighbours = (*line[place::-1], *line[place:])
        return next((self._now[key] for own in neighbours for key in own.keys if key in self._now), None)

    def _sources_of(self, line: Line) -> set[str]:
        cited = (text for label in line.cites for text in self._texts.get(label, ()))
        return {*cited, *_TEXT_LINK.findall(line.text)}

    def _may_succeed(self, note: Note, old: Line, new: Line) -> bool:
        """The two share a source, if they name any, and what hangs under the one fits under the other."""
        one, other = (self._sources_of(line) for line in (old, new))
        hangs = note.text.startswith((" ", "\t", ">")) and not (old.cites and new.cites)
        return (one == other or bool(one & other)) and (not hangs or hanging(old.text) == hanging(new.text))


def _likeness(one: str, other: str) -> float:
    words, others = (_WORD.findall(_CITATION.sub(" ", own).casefold()) for own in (one, other))
    return SequenceMatcher(None, words, others, autojunk=False).ratio()
