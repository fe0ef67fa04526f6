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
from citewiki.text.sentences import shorten

_MARKS = regex.compile(rf"(?:{FOOTNOTE_MARK.pattern})+")
_LINK = regex.compile(r"\[\[(?P<target>[^\[\]|]*?)\\?\|(?P<label>[^\[\]]*)\]\]")
_ITEM_LABEL = regex.compile(r"\*\*.+?\*\*:? ")
_KIND_LABEL = r"\*[^*]{1,40}:\* "
_SENTENCE_START = regex.compile(r"^|(?<=[.?!:。？！][^\w\s]*(?:\[\^[^\]]+\])*\s+)(?=\S)")
_LONGEST_TITLE = 60


@dataclass(frozen=True)
class Segment:
    text: str
    statement: Statement | None = None
    """The statement that the text is, if a person has not touched it."""


class Passages:
    def __init__(self, page: Page, sheet: PageLayout, moves: Mapping[str, str]) -> None:
        self.statements = page.statements
        self.moves = moves
        self._view = sheet.view
        self._by_marks: dict[frozenset[str], list[Statement]] = {}
        for statement in page.statements:
            # A file that two clones merged has the marks of both formats.
            for marks in (statement.cites, [footnote_of(statement).label]):
                self._by_marks.setdefault(frozenset(marks), []).append(statement)
        self._labels = {label for marks in self._by_marks for label in marks}
        openings = {*OPENINGS.values(), *(sheet.words[kind] for kind in OPENINGS if kind in sheet.words)}
        self._opening = f"(?:{'|'.join(map(regex.escape, sorted(openings)))}): "
        self._warnings = _warning_pattern(page, sheet)

    def split(self, text: str) -> list[Segment]:
        """Cut the text after each passage's marks. The warnings that format 1 put there are left out."""
        segments: list[Segment] = []
        start = 0
        for marks in _MARKS.finditer(text):
            if marks.start() < start or self._labels.isdisjoint(marks.captures(1)):
                continue
            segments += self._with_marks(text[start : marks.start()].lstrip(), marks)
            warnings = self._warnings.match(text, marks.end())
            start = warnings.end() if warnings else marks.end()
        if rest := text[start:].strip():
            segments.append(Segment(rest))
        return segments

    def marked_in(self, text: str) -> list[Statement]:
        """Return the statements that have any of the marks in the text."""
        labels = set(FOOTNOTE_MARK.findall(text))
        return [statement for marks, group in self._by_marks.items() if marks & labels for statement in group]

    def is_generated_link(self, target: str) -> bool:
        """citewiki links by a full path, which Obsidian shortens when the page moves."""
        moved = {posixpath.basename(path) for path in self.moves.values()}
        return bool(self._view.page_at(f"{target}.md")) or f"{posixpath.basename(target)}.md" in moved

    def comparable(self, markdown: str) -> str:
        """Return the text without generated links, escapes and backticks. A person's markup stays."""
        text = _LINK.sub(
            lambda link: link["label"] if self.is_generated_link(link["target"]) else link[0], markdown
        )
        return " ".join(regex.sub(r"[\\`]", "", text).split())

    def _with_marks(self, text: str, marks: regex.Match[str]) -> Iterator[Segment]:
        """A person's own sentences may stand before an untouched passage."""
        for sentence in _SENTENCE_START.finditer(text):
            passage = self.comparable(text[sentence.start() :])
            for statement in self._by_marks.get(frozenset(marks.captures(1)), ()):
                if regex.fullmatch(self._pattern(statement), passage):
                    if before := text[: sentence.start()].strip():
                        yield Segment(before)
                    yield Segment(text[sentence.start() :] + marks[0], statement)
                    return
        yield Segment(text + marks[0])

    def _pattern(self, statement: Statement) -> str:
        """Anything but a fact could have a label in italics, after the label of its list item."""
        text = self.comparable(statement.markdown)
        if statement.kind == "fact":
            return regex.escape(text)
        label = _ITEM_LABEL.match(text)
        start = label.end() if label else 0
        body = regex.sub(f"^{self._opening}", "", text[start:])
        return f"{regex.escape(text[:start])}(?:{_KIND_LABEL}|{self._opening})?{regex.escape(body)}"


def _warning_pattern(page: Page, sheet: PageLayout) -> regex.Pattern[str]:
    """Matches the note on a conflict, and then the name of an outdated source."""
    states = [sheet.words.get(f"state_{state}", state) for state in ("replaced", "qualified")]
    verdicts = "|".join(regex.escape(escape(state).lower()) for state in states)
    titles = set()
    for source in filter(None, map(sheet.view.find_source, {quote.source for quote in page.quotes})):
        titles.add(regex.escape(escape(shorten(source.metadata.short_title, _LONGEST_TITLE))))
    dating = rf" — \*(?:{'|'.join(sorted(titles))})(?: \((?:\\.|[^*])*\))?\*"
    return regex.compile(rf"(?: \*\((?:→ [^*]+|{verdicts})\)\*)?(?:{dating})?")
