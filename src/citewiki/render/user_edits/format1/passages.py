"""Recognising the statements in a line or a table cell of format 1."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import regex

from citewiki.core.records.pages import Page
from citewiki.core.records.statements import Statement, footnote_of
from citewiki.render.page_layout import PageLayout
from citewiki.render.user_edits.markup import FOOTNOTE_MARK
from citewiki.store.format1.article import OPENINGS
from citewiki.text.escaping import escape
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import shorten
from citewiki.text.wikilinks import WIKILINK

_MARKS = lazy_compile(rf"(?:{FOOTNOTE_MARK.pattern})+")
_ITEM_LABEL = lazy_compile(r"\*\*.+?\*\*:? ")
_KIND_LABEL_PATTERN = r"\*[^*]{1,40}:\* "
_SENTENCE_START = lazy_compile(r"^|(?<=[.?!:。？！][^\w\s]*(?:\[\^[^\]]+\])*\s+)(?=\S)")
_MAX_TITLE_LENGTH = 60


@dataclass(frozen=True)
class Segment:
    """A stretch of a line or a cell."""

    text: str
    statement: Statement | None = None
    """The statement that the text is, if a person has not touched it."""


class PassageFinder:
    """Finds a page's statements in its saved file, by their footnote marks and their words."""

    def __init__(self, page: Page, layout: PageLayout, moves: Mapping[str, str]) -> None:
        self.statements = page.statements
        self.moves = moves
        self._view = layout.view
        self._statements_by_labels: dict[frozenset[str], list[Statement]] = {}
        self._all_labels: set[str] = set()
        for statement in page.statements:
            # A file that two clones merged has the marks of both formats.
            for labels in (statement.cites, [footnote_of(statement).label]):
                self._statements_by_labels.setdefault(frozenset(labels), []).append(statement)
                self._all_labels.update(labels)
        self._opening_pattern = _opening_pattern(layout)
        self._warnings = _compile_warnings(page, layout)

    def split(self, text: str) -> list[Segment]:
        """Cut the text after each passage's marks. The warnings that format 1 put there are left out."""
        segments: list[Segment] = []
        position = 0
        for marks in _MARKS.finditer(text):
            if marks.start() < position or self._all_labels.isdisjoint(marks.captures(1)):
                continue
            segments += self._segments_before(marks, text[position : marks.start()].lstrip())
            warnings = self._warnings.match(text, marks.end())
            position = warnings.end() if warnings else marks.end()
        rest = text[position:].strip()
        if rest:
            segments.append(Segment(rest))
        return segments

    def statements_marked_in(self, text: str) -> list[Statement]:
        """Return the statements that have any of the marks in the text."""
        labels_in_text = set(FOOTNOTE_MARK.findall(text))
        marked = []
        for labels, statements in self._statements_by_labels.items():
            if labels & labels_in_text:
                marked += statements
        return marked

    def comparable(self, markdown: str) -> str:
        """Return the text without generated links, escapes and backticks. A person's markup stays."""
        text = WIKILINK.sub(self._label_if_generated, markdown)
        return " ".join(regex.sub(r"[\\`]", "", text).split())

    def _label_if_generated(self, link: regex.Match[str]) -> str:
        """citewiki links with a label and by a full path, which Obsidian shortens when the page moves."""
        if not link["pipe"]:
            return link[0]
        path = f"{link['address']}.md"
        moved_names = {posixpath.basename(new_path) for new_path in self.moves.values()}
        if self._view.page_at(path) or posixpath.basename(path) in moved_names:
            return link["label"]
        return link[0]

    def _segments_before(self, marks: regex.Match[str], text: str) -> Iterator[Segment]:
        """Split the text that ends in these marks. A person's sentences may stand before a passage."""
        candidates = self._statements_by_labels.get(frozenset(marks.captures(1)), ())
        for match in _SENTENCE_START.finditer(text):
            start = match.start()
            passage = self.comparable(text[start:])
            for statement in candidates:
                if regex.fullmatch(self._pattern_of(statement), passage):
                    if text[:start].strip():
                        yield Segment(text[:start].strip())
                    yield Segment(text[start:] + marks[0], statement)
                    return
        yield Segment(text + marks[0])

    def _pattern_of(self, statement: Statement) -> str:
        """Anything but a fact could have a label in italics, after the label of its list item."""
        text = self.comparable(statement.markdown)
        if statement.kind == "fact":
            return regex.escape(text)
        item_label = _ITEM_LABEL.match(text)
        start = item_label.end() if item_label else 0
        body = regex.sub(f"^{self._opening_pattern}", "", text[start:])
        optional_label = f"(?:{_KIND_LABEL_PATTERN}|{self._opening_pattern})?"
        return regex.escape(text[:start]) + optional_label + regex.escape(body)


def _opening_pattern(layout: PageLayout) -> str:
    """Return a pattern for the word that opens a statement of a special kind, in English or the page's."""
    openings = set(OPENINGS.values())
    openings.update(layout.words[kind] for kind in OPENINGS if kind in layout.words)
    alternatives = "|".join(regex.escape(opening) for opening in sorted(openings))
    return f"(?:{alternatives}): "


def _compile_warnings(page: Page, layout: PageLayout) -> regex.Pattern[str]:
    """Return a pattern for the note on a conflict, and then the name of an outdated source."""
    states = [layout.words.get(f"state_{state}", state) for state in ("replaced", "qualified")]
    verdicts = "|".join(regex.escape(escape(state).lower()) for state in states)
    conflict_note = rf" \*\((?:→ [^*]+|{verdicts})\)\*"
    titles = set()
    for source_id in {quote.source for quote in page.quotes}:
        source = layout.view.find_source(source_id)
        if source:
            titles.add(regex.escape(escape(shorten(source.metadata.short_title, _MAX_TITLE_LENGTH))))
    source_name = rf" — \*(?:{'|'.join(sorted(titles))})(?: \((?:\\.|[^*])*\))?\*"
    return regex.compile(f"(?:{conflict_note})?(?:{source_name})?")
