"""Parses cited Markdown into pages and passages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from citewiki.core.records.ids import derive_id
from citewiki.core.records.statements import CodeBlock, Form, Position
from citewiki.grounding.markdown.code import code_block
from citewiki.grounding.markdown.draft import REPLACE, Draft, DraftPage, Passage
from citewiki.grounding.markdown.inline import Span, keep_addresses, plain_text, render_inline, spans_of
from citewiki.grounding.markdown.marks import Mark, read_mark
from citewiki.grounding.markdown.numbering import restore_brackets
from citewiki.grounding.markdown.syntax import parser
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import one_line

if TYPE_CHECKING:
    from markdown_it.token import Token

_VERSION_COMMENT = lazy_compile(r"<!--\s*citewiki version:\s*(?P<hash>\w+)\s*-->")
_CLOSING_PUNCTUATION = lazy_compile(r"\s*[.,;:!?)。，；：！？）]+(?!\w)")
_EMPTY_CELL = lazy_compile(r"[-–—\s]*")
_BOLD_LABEL = lazy_compile(r"\*\*[^*\n]{1,100}(?<![.!?。！？])\*\*[:：]?")
_BOLD_LABEL_LEVEL = 7
"""A bold label stands under any real heading."""
_BYTE_ORDER_MARK = "\ufeff"


def version_line(version: str) -> str:
    """Return the comment that states from which version of a page a draft was made."""
    return f"<!-- citewiki version: {version} -->"


def parse_draft(markdown: str) -> Draft:
    """Parse cited Markdown. Each first-level heading starts a page, and each mark ends a passage."""
    builder = _DraftBuilder()
    previous = None
    for token in parser().parse(restore_brackets(markdown.removeprefix(_BYTE_ORDER_MARK))):
        builder.read(token, previous)
        previous = token
    return builder.draft


@dataclass(frozen=True, slots=True)
class _Heading:
    level: int
    text: str


class _DraftBuilder:
    """Builds a draft from markdown-it's stream of block tokens."""

    def __init__(self) -> None:
        self.draft = Draft()
        self._page = self.draft.untitled
        self._headings: list[_Heading] = []
        self._list_markers: list[str] = []
        self._is_at_item_start = False
        self._table_header: tuple[str, ...] = ()
        self._row_cells: list[Token] = []
        self._last_passage: Passage | None = None
        """The latest passage under the current heading."""
        self._line = 0

    def read(self, token: "Token", previous: "Token | None") -> None:
        if token.map:
            self._line = token.map[0] + 1
        match token.type:
            case "inline" if previous is not None:
                self._read_inline(token, parent=previous)
            case "bullet_list_open" | "ordered_list_open":
                self._list_markers.append("-" if token.tag == "ul" else "1.")
            case "bullet_list_close" | "ordered_list_close":
                self._list_markers.pop()
            case "list_item_open" | "list_item_close":
                self._is_at_item_start = token.nesting > 0
            case "table_open":
                self._table_header = ()
            case "tr_close":
                self._read_row(self._row_cells)
                self._row_cells = []
            case "fence" | "code_block":
                info_words = token.info.split()
                language = info_words[0] if info_words else ""
                self._attach_code(code_block(token.content, language))
            case "math_block":
                self._attach_code(code_block(token.content, is_math=True))

    def _read_inline(self, token: "Token", parent: "Token") -> None:
        if parent.type in ("th_open", "td_open"):
            self._row_cells.append(token)
        elif parent.tag == "h1":
            self._start_page(token)
        elif parent.type == "heading_open":
            self._start_section(level=int(parent.tag[1]), heading=_render_label(token))
        elif self._is_bold_label(token):
            self._start_section(level=_BOLD_LABEL_LEVEL, heading=_render_label(token).strip("*:： "))
        else:
            self._read_paragraph(token)

    def _is_bold_label(self, paragraph: "Token") -> bool:
        """Writers put a few bold words on a line of their own, with no mark, where they mean a heading."""
        has_mark = any(child.type == "mark" for child in paragraph.children or ())
        return not self._list_markers and not has_mark and bool(_BOLD_LABEL.fullmatch(paragraph.content))

    def _start_page(self, token: "Token") -> None:
        title = one_line("".join(span.text for span in _inline_spans(token) if span.kind != "mark"))
        self._page = DraftPage(
            title=title.removesuffix(REPLACE).strip(), replaces_page=title.endswith(REPLACE), line=self._line
        )
        self.draft.pages.append(self._page)
        self._headings = []
        self._last_passage = None

    def _start_section(self, level: int, heading: str) -> None:
        self._headings = [outer for outer in self._headings if outer.level < level]
        self._last_passage = None
        if not heading:
            return
        self._headings.append(_Heading(level, heading))
        if len(self._headings) == 1 and heading not in self._page.sections:
            self._page.sections.append(heading)

    def _read_paragraph(self, token: "Token") -> None:
        spans = _inline_spans(token)
        version_comment = _VERSION_COMMENT.match(spans[0].text) if spans else None
        if version_comment:
            self._page.version = version_comment["hash"]
            spans[0] = replace(spans[0], text=spans[0].text[version_comment.end() :])

        position = self._position("item" if self._is_at_item_start else "paragraph", token.content)
        self._is_at_item_start = False
        start_lines = _passage_start_lines(token, self._line)
        for content, mark in _split_at_marks(spans):
            if plain_text(content):
                self._line = next(start_lines, self._line)
                self._add_passage(Passage([content], position, mark))
            elif mark:
                self._add_mark_to_last_passage(mark)

    def _read_row(self, cells: list["Token"]) -> None:
        """Read a table's row. A mark covers the cells that stand between it and the mark before."""
        if not self._table_header:
            self._table_header = tuple(_render_label(cell) for cell in cells)
            return
        position = self._position("row", "|".join(cell.content for cell in cells))
        row_label = _render_label(cells[0]) if len(cells) > 1 else ""
        position = replace(position, markers=(), header=self._table_header, row=row_label)

        row_has_passage = False
        unmarked_cells: dict[int, list[Span]] = {}
        for column, cell in enumerate(cells):
            for content, mark in _split_at_marks(_inline_spans(cell)):
                if not _EMPTY_CELL.fullmatch(plain_text(content)):
                    unmarked_cells[column] = content
                if mark and unmarked_cells:
                    self._add_passage(_row_passage(unmarked_cells, position, mark))
                    unmarked_cells = {}
                    row_has_passage = True
                elif mark and row_has_passage:
                    self._add_mark_to_last_passage(mark)
        if unmarked_cells:
            self._add_passage(_row_passage(unmarked_cells, position, mark=None))

    def _position(self, form: Form, block_content: str) -> Position:
        return Position(
            headings=tuple(heading.text for heading in self._headings),
            block=derive_id(block_content, length=6),
            form=form,
            markers=tuple(self._list_markers),
        )

    def _add_passage(self, passage: Passage) -> None:
        passage.line = self._line
        self._page.passages.append(passage)
        self._last_passage = passage

    def _add_mark_to_last_passage(self, mark: Mark) -> None:
        """A mark with no words before it, as after a code block, belongs to the passage before."""
        passage = self._last_passage
        if passage is not None:
            passage.mark = passage.mark + mark if passage.mark else mark

    def _attach_code(self, block: CodeBlock) -> None:
        """Add a code block to the passage before it, or else to a new passage without words."""
        if not block.code:
            return
        if self._last_passage is None or self._last_passage.position.form == "row":
            self._add_passage(Passage([[]], self._position("paragraph", block.code), code=[block]))
        else:
            self._last_passage.code.append(block)


def _inline_spans(token: "Token") -> list[Span]:
    return spans_of(token.children or ())


def _passage_start_lines(paragraph: "Token", first_line: int) -> Iterator[int]:
    """Yield the line of the paragraph's first word, and that of the first word after each mark."""
    line = first_line
    awaits_word = True
    for token in paragraph.children or ():
        if token.type in ("softbreak", "hardbreak"):
            line += 1
        elif token.type == "mark":
            awaits_word = True
        elif awaits_word and any(character.isalnum() for character in token.content):
            awaits_word = False
            yield line


def _render_label(token: "Token") -> str:
    """Render a heading, or a cell that names a row or a column.

    A label has no evidence, so it may not link to any address.
    """
    spans = [span for span in _inline_spans(token) if span.kind != "mark"]
    return render_inline(keep_addresses(spans, lambda _address: False))


def _split_at_marks(spans: Sequence[Span]) -> Iterator[tuple[list[Span], Mark | None]]:
    """Yield the spans up to each mark with that mark, and then the rest.

    Punctuation directly after a mark belongs to the text before the mark.
    """
    content: list[Span] = []
    mark: Mark | None = None
    for span in spans:
        if span.kind == "mark":
            next_mark = read_mark(span.text)
            mark = mark + next_mark if mark else next_mark
            continue
        if mark is None:
            content.append(span)
            continue

        rest = span
        punctuation = _CLOSING_PUNCTUATION.match(span.text) if span.kind == "text" else None
        if punctuation:
            rest = replace(span, text=span.text[punctuation.end() :])
            if content:
                content[-1] = replace(content[-1], text=content[-1].text.rstrip())
                content.append(replace(span, text=punctuation[0].strip()))
        if rest.text.strip():
            yield content, mark
            content = [rest]
            mark = None
    yield content, mark


def _row_passage(cells: dict[int, list[Span]], position: Position, mark: Mark | None) -> Passage:
    """Return the passage that covers these cells, which are keyed by their column."""
    columns = sorted(cells)
    # The cell that names the row is part of every passage in the row, so it needs no mark of its own.
    if columns[0] == 0 and len(columns) > 1 and render_inline(cells[0]) == position.row:
        columns.remove(0)
    covered_cells = [cells.get(column, []) for column in range(columns[0], columns[-1] + 1)]
    return Passage(covered_cells, replace(position, column=columns[0]), mark)
