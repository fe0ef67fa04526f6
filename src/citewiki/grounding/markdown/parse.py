"""Parsing cited Markdown into pages and passages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import regex

from citewiki.core.records.ids import derive_id
from citewiki.core.records.statements import CodeBlock, Form, Position
from citewiki.grounding.markdown.code import code_block
from citewiki.grounding.markdown.draft import REPLACE, Draft, DraftPage, Passage
from citewiki.grounding.markdown.inline import Span, keep_addresses, plain_text, render_inline, spans_of
from citewiki.grounding.markdown.marks import Mark, read_mark
from citewiki.grounding.markdown.numbering import restore_brackets
from citewiki.grounding.markdown.syntax import parser
from citewiki.text.sentences import one_line

if TYPE_CHECKING:
    from markdown_it.token import Token

_VERSION = regex.compile(r"<!--\s*citewiki version:\s*(?P<hash>\w+)\s*-->")
_CLOSING_PUNCTUATION = regex.compile(r"\s*[.,;:!?)。，；：！？）]+(?!\w)")
_EMPTY_CELL = regex.compile(r"[-–—\s]*")


def version_line(version: str) -> str:
    return f"<!-- citewiki version: {version} -->"


def parse_draft(markdown: str) -> Draft:
    reader = _Reader()
    tokens = parser().parse(restore_brackets(markdown.removeprefix("\ufeff")))
    for previous, token in zip([None, *tokens], tokens, strict=False):
        reader.read(token, previous)
    return reader.draft


class _Reader:
    """Follows markdown-it's stream of block tokens."""

    def __init__(self) -> None:
        self.draft = Draft()
        self._page = self.draft.untitled
        self._headings: list[tuple[int, str]] = []
        self._markers: list[str] = []
        self._opens_item = False
        self._header: tuple[str, ...] = ()
        self._row: list[Token] = []
        self._last: Passage | None = None
        """The latest passage under the current heading."""
        self._line = 0

    def read(self, token: "Token", previous: "Token | None") -> None:
        if token.map:
            self._line = token.map[0] + 1
        match token.type:
            case "inline" if previous is not None:
                self._read_inline(token, previous)
            case "bullet_list_open" | "ordered_list_open":
                self._markers.append("-" if token.tag == "ul" else "1.")
            case "bullet_list_close" | "ordered_list_close":
                self._markers.pop()
            case "list_item_open" | "list_item_close":
                self._opens_item = token.nesting > 0
            case "table_open":
                self._header = ()
            case "tr_close":
                self._read_row()
            case "fence" | "code_block":
                self._attach(code_block(token.content, "".join(token.info.split()[:1])))
            case "math_block":
                self._attach(code_block(token.content, is_math=True))

    def _read_inline(self, token: "Token", parent: "Token") -> None:
        if parent.type in ("th_open", "td_open"):
            self._row.append(token)
        elif parent.tag == "h1":
            self._start_page(token)
        elif parent.type == "heading_open":
            self._start_section(int(parent.tag[1]), _label(token))
        else:
            self._read_paragraph(token)

    def _start_page(self, token: "Token") -> None:
        title = one_line("".join(span.text for span in _spans(token) if span.kind != "mark"))
        self._page = DraftPage(title.removesuffix(REPLACE).strip(), replaces_page=title.endswith(REPLACE))
        self._page.line = self._line
        self.draft.pages.append(self._page)
        self._headings = []
        self._last = None

    def _start_section(self, level: int, heading: str) -> None:
        self._headings = [entry for entry in self._headings if entry[0] < level]
        if heading:
            self._headings.append((level, heading))
        if heading and len(self._headings) == 1 and heading not in self._page.sections:
            self._page.sections.append(heading)
        self._last = None

    def _read_paragraph(self, token: "Token") -> None:
        spans = _spans(token)
        if spans and (version := _VERSION.match(spans[0].text)):
            self._page.version = version["hash"]
            spans[0] = replace(spans[0], text=spans[0].text[version.end() :])
        position = self._position("item" if self._opens_item else "paragraph", token.content)
        self._opens_item = False
        lines = _passage_lines(token, self._line)
        for run, mark in _runs(spans):
            if plain_text(run):
                self._line = next(lines, self._line)
                self._add(Passage([run], position, mark))
            elif mark:
                self._mark_last(mark)

    def _read_row(self) -> None:
        cells, self._row = self._row, []
        if not self._header:
            self._header = tuple(map(_label, cells))
            return
        position = self._position("row", "|".join(cell.content for cell in cells))
        label = _label(cells[0]) if len(cells) > 1 else ""
        position = replace(position, markers=(), header=self._header, row=label)
        count = len(self._page.passages)
        pending: dict[int, list[Span]] = {}
        for column, cell in enumerate(cells):
            for run, mark in _runs(_spans(cell)):
                if not _EMPTY_CELL.fullmatch(plain_text(run)):
                    pending[column] = run
                if mark and pending:
                    self._add(_row_passage(pending, position, mark))
                    pending = {}
                elif mark and len(self._page.passages) > count:
                    self._mark_last(mark)
        if pending:
            self._add(_row_passage(pending, position, None))

    def _position(self, form: Form, content: str) -> Position:
        headings = tuple(heading for _, heading in self._headings)
        return Position(headings, derive_id(content, length=6), form, tuple(self._markers))

    def _add(self, passage: Passage) -> None:
        passage.line = self._line
        self._page.passages.append(passage)
        self._last = passage

    def _mark_last(self, mark: Mark) -> None:
        """A mark with no words before it, as after a code block, belongs to the passage before."""
        if self._last is not None:
            self._last.mark = self._last.mark + mark if self._last.mark else mark

    def _attach(self, block: CodeBlock) -> None:
        if not block.code:
            return
        if self._last is None or self._last.position.form == "row":
            self._add(Passage([[]], self._position("paragraph", block.code), code=[block]))
        else:
            self._last.code.append(block)


def _spans(token: "Token") -> list[Span]:
    return spans_of(token.children or ())


def _passage_lines(paragraph: "Token", line: int) -> Iterator[int]:
    """Yield the line of the paragraph's first word, and that of the first word after each mark."""
    awaits_word = True
    for token in paragraph.children or ():
        if token.type in ("softbreak", "hardbreak"):
            line += 1
        elif token.type == "mark":
            awaits_word = True
        elif awaits_word and any(map(str.isalnum, token.content)):
            awaits_word = False
            yield line


def _label(token: "Token") -> str:
    """A heading, or a cell that names a row or a column. It has no evidence, and so links to no address."""
    spans = [span for span in _spans(token) if span.kind != "mark"]
    return render_inline(keep_addresses(spans, lambda _address: False))


def _runs(spans: Sequence[Span]) -> Iterator[tuple[list[Span], Mark | None]]:
    """Yield the spans up to each mark, and then the rest. Punctuation after a mark ends its run."""
    run: list[Span] = []
    mark: Mark | None = None
    for span in spans:
        if span.kind == "mark":
            mark = mark + read_mark(span.text) if mark else read_mark(span.text)
            continue
        if mark is None:
            run.append(span)
            continue
        closing = _CLOSING_PUNCTUATION.match(span.text) if span.kind == "text" else None
        rest = replace(span, text=span.text[closing.end() :]) if closing else span
        if closing and run:
            run[-1] = replace(run[-1], text=run[-1].text.rstrip())
            run.append(replace(span, text=closing[0].strip()))
        if rest.text.strip():
            yield run, mark
            run, mark = [rest], None
    yield run, mark


def _row_passage(cells: dict[int, list[Span]], position: Position, mark: Mark | None) -> Passage:
    """The cell that names the row is part of every passage in it, so it needs no mark of its own."""
    columns = sorted(cells)
    if columns[0] == 0 and len(columns) > 1 and render_inline(cells[0]) == position.row:
        columns.remove(0)
    covered = [cells.get(column, []) for column in range(columns[0], columns[-1] + 1)]
    return Passage(covered, replace(position, column=columns[0]), mark)
