"""Keeping a person's notes and block ids with a line when a new version takes its place."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from difflib import SequenceMatcher

import regex

from citewiki.core.records.pages import Note, UserEdits
from citewiki.render.page_layout import PageLayout
from citewiki.render.user_edits.lines import Line, keys_of, single_line_fragments
from citewiki.render.user_edits.markup import continuation_prefix
from citewiki.render.user_edits.merge import generated_lines
from citewiki.render.user_edits.notes import SECTION_END
from citewiki.text.patterns import lazy_compile
from citewiki.text.wikilinks import LABELLED_TARGET_PATTERN, SOURCE_TEXT_LINK

_MIN_SIMILARITY = 0.6
_CITATION_OR_LINK_TARGET = lazy_compile(rf"{SOURCE_TEXT_LINK.pattern}|\[\^~?\w+\]|{LABELLED_TARGET_PATTERN}")
_WORD = lazy_compile(r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]+|\w", regex.VERSION1)
"""In a script without spaces, each character counts as a word."""


def reanchor_notes(
    personal: UserEdits, layout: PageLayout, layout_before: Callable[[], PageLayout]
) -> UserEdits:
    """Move each note whose anchor has gone to the anchor's new version, or to the rest of its paragraph.

    `layout_before` gives the page as it was last rendered. It is called only if a note has lost its anchor.
    """
    if not personal.notes:
        return personal
    anchors = {"", SECTION_END, *keys_of(single_line_fragments(layout))}
    for note in personal.notes:
        anchors.update(note.replaces)
    # An edited cell finds its row by the label.
    unanchored = [note for note in personal.notes if note.after not in anchors and not note.row]
    if not unanchored:
        return personal
    finder = _AnchorFinder(old_layout=layout_before(), new_layout=layout)
    notes = tuple(finder.reanchor(note) if note in unanchored else note for note in personal.notes)
    return replace(personal, notes=notes)


def find_new_version(text: str, lines: Iterable[Line]) -> Line | None:
    """Return the line that says most nearly what this text does, if any comes near."""
    best = max(lines, key=lambda line: _similarity(text, line.text), default=None)
    if best is None or _similarity(text, best.text) < _MIN_SIMILARITY:
        return None
    return best


class _AnchorFinder:
    """Compares two layouts of a page. Here each fragment is a `Line` by itself, which knows its section."""

    def __init__(self, *, old_layout: PageLayout, new_layout: PageLayout) -> None:
        self._old_lines = generated_lines(old_layout)
        old_by_key = _fragments_by_key(self._old_lines)
        self._new_by_key = _fragments_by_key(generated_lines(new_layout))
        self._removed = [fragment for key, fragment in old_by_key.items() if key not in self._new_by_key]
        self._added = [fragment for key, fragment in self._new_by_key.items() if key not in old_by_key]
        self._slugs_by_label = _source_slugs_by_label(old_layout) | _source_slugs_by_label(new_layout)

    def reanchor(self, note: Note) -> Note:
        for line in self._old_lines:
            fragments = line.split()
            for index, fragment in enumerate(fragments):
                if note.after not in fragment.keys:
                    continue
                anchor = self._find_successor(note, fragment) or self._find_neighbour(fragments, index)
                if anchor:
                    return replace(note, after=anchor.keys[-1], section=anchor.section)
        return note

    def _find_successor(self, note: Note, old: Line) -> Line | None:
        """Return the added fragment that is most like the old one, unless it is more like another."""
        # A source's page may show one quote under two subjects, which the start of the key tells apart.
        added = sorted(self._added, key=lambda new: _key_prefix(new) != _key_prefix(old))
        successor = find_new_version(old.text, [new for new in added if self._may_succeed(note, old, new)])
        if successor is None:
            return None
        predecessor = find_new_version(successor.text, self._removed)
        if predecessor is None or predecessor.text != old.text:
            return None
        return successor

    def _find_neighbour(self, fragments: tuple[Line, ...], index: int) -> Line | None:
        """Return the nearest fragment of the same line that is still there. An earlier one is preferred."""
        for fragment in (*fragments[index::-1], *fragments[index:]):
            for key in fragment.keys:
                if key in self._new_by_key:
                    return self._new_by_key[key]
        return None

    def _may_succeed(self, note: Note, old: Line, new: Line) -> bool:
        """The two must share a source, if they name any, and a note indented under one must fit the other."""
        old_sources = self._source_slugs(old)
        new_sources = self._source_slugs(new)
        if old_sources != new_sources and old_sources.isdisjoint(new_sources):
            return False
        is_indented = note.text.startswith((" ", "\t", ">"))
        if not is_indented or (old.cites and new.cites):
            return True
        return continuation_prefix(old.text) == continuation_prefix(new.text)

    def _source_slugs(self, fragment: Line) -> set[str]:
        slugs = {link["name"] for link in SOURCE_TEXT_LINK.finditer(fragment.text)}
        for label in fragment.cites:
            slugs.update(self._slugs_by_label.get(label, ()))
        return slugs


def _fragments_by_key(lines: Iterable[Line]) -> dict[str, Line]:
    fragments: dict[str, Line] = {}
    for line in lines:
        for fragment in line.split():
            fragments.update(dict.fromkeys(fragment.keys, fragment))
    return fragments


def _source_slugs_by_label(layout: PageLayout) -> dict[str, set[str]]:
    """Return the slugs of the sources behind each footnote, by its label."""
    sources_by_quote = {quote.id: layout.view.find_source(quote.source) for quote in layout.page.quotes}
    slugs = {}
    for label, footnote in layout.footnotes.items():
        sources = [sources_by_quote.get(quote_id) for quote_id in footnote.quotes]
        slugs[label] = {source.slug for source in sources if source}
    return slugs


def _key_prefix(fragment: Line) -> str:
    return fragment.keys[0].rpartition(":")[0]


def _similarity(text: str, other: str) -> float:
    return SequenceMatcher(None, _comparable_words(text), _comparable_words(other), autojunk=False).ratio()


def _comparable_words(text: str) -> list[str]:
    return _WORD.findall(_CITATION_OR_LINK_TARGET.sub(" ", text).casefold())
