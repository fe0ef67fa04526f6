"""Lays statements out as headings, paragraphs, lists and tables, for a draft or for a page."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from citewiki.core.records.statements import Position, Statement, heading_key
from citewiki.grounding.markdown.code import block_lines

SPACE = " "
LINE = "\n"
BLOCK = "\n\n"


@dataclass(frozen=True, slots=True)
class Fragment:
    """A line, or one passage in a line. Its keys stay the same from one layout to the next."""

    keys: tuple[str, ...]
    text: str
    joint: str
    """The separator between it and the fragment before: `SPACE`, `LINE` or `BLOCK`."""
    statements: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class Style:
    """The parts of the layout that differ between a draft and a page."""

    inline: Callable[[str], str]
    """Renders stored inline Markdown."""
    heading: Callable[[str], str]
    """Renders a heading, or a cell of a table's header."""
    mark: Callable[[Statement], str]
    """Renders the citation that ends a passage."""


def lay_out(statements: Iterable[Statement], style: Style) -> Iterator[Fragment]:
    """Yield the fragments that show these statements in their order."""
    writer = _BlockWriter(style)
    for _, block in groupby(statements, key=_block_key):
        yield from writer.write_block(list(block))


def join(fragments: Iterable[Fragment]) -> str:
    """Return the Markdown that the fragments make together."""
    return "".join(fragment.joint + fragment.text for fragment in fragments).strip()


def table_line(cells: Iterable[str]) -> str:
    """Return a table's row. The pipes in text are escaped already, and this escapes those in markup."""
    escaped_cells = [cell.replace("\\|", "|").replace("|", "\\|") for cell in cells]
    return "| " + " | ".join(escaped_cells) + " |"


def _block_key(statement: Statement) -> tuple[object, ...]:
    """Return a key that the statements of one paragraph, list item or row share."""
    position = statement.position
    return position.headings, position.block or statement.id, position.form


@dataclass(frozen=True, slots=True)
class _OpenList:
    """A list that may get further items, with the number of its latest item."""

    marker: str
    item_number: int

    @property
    def item_prefix(self) -> str:
        return "- " if self.marker == "-" else f"{self.item_number}. "


class _BlockWriter:
    """Writes one block after another, and remembers which headings, lists and table are open."""

    def __init__(self, style: Style) -> None:
        self._style = style
        self._headings: tuple[str, ...] = ()
        self._table_header: tuple[str, ...] = ()
        self._open_lists: list[_OpenList] = []
        self._is_tight = False
        """Whether a list item may follow without a blank line."""

    def write_block(self, statements: list[Statement]) -> Iterator[Fragment]:
        position = statements[0].position
        yield from self._write_headings(position.headings)
        if position.form == "row":
            yield from self._write_row(statements)
        else:
            self._table_header = ()
            yield from self._write_paragraph(statements)

    def _write_headings(self, headings: tuple[str, ...]) -> Iterator[Fragment]:
        """Yield those of the headings that are not open yet."""
        for depth, heading in enumerate(headings, 1):
            if headings[:depth] != self._headings[:depth]:
                text = f"{'#' * (depth + 1)} {self._style.heading(heading)}"
                yield Fragment(keys=(heading_key(headings[:depth]),), text=text, joint=BLOCK)
        if headings != self._headings:
            self._table_header = ()
            self._close_lists()
        self._headings = headings

    def _write_paragraph(self, statements: list[Statement]) -> Iterator[Fragment]:
        prefix, joint = self._open_paragraph(statements[0].position)
        indent = self._indent(len(self._open_lists))
        for statement in statements:
            text = prefix + self._style.inline(statement.markdown) + self._style.mark(statement)
            yield Fragment(keys=(statement.id,), text=text, joint=joint, statements=(statement,))
            if statement.code:
                yield from _code_fragments(statement, indent)
                prefix = indent
                joint = BLOCK
                self._is_tight = False
            else:
                prefix = ""
                joint = SPACE

    def _open_paragraph(self, position: Position) -> tuple[str, str]:
        """Update the open lists for a paragraph or an item. Return its line's prefix, and its joint."""
        if position.form != "item" or not position.markers:
            del self._open_lists[len(position.markers) :]
            self._is_tight = False
            return self._indent(len(self._open_lists)), BLOCK

        # An item whose parent is gone moves up, or its indentation would make it a code block.
        depth = min(len(position.markers) - 1, len(self._open_lists))
        marker = position.markers[-1]
        continues_list = depth < len(self._open_lists) and self._open_lists[depth].marker == marker
        item_number = self._open_lists[depth].item_number + 1 if continues_list else 1
        current_list = _OpenList(marker, item_number)
        self._open_lists[depth:] = [current_list]
        joint = LINE if self._is_tight and (depth > 0 or continues_list) else BLOCK
        self._is_tight = True
        return self._indent(depth) + current_list.item_prefix, joint

    def _indent(self, depth: int) -> str:
        return " " * sum(len(open_list.item_prefix) for open_list in self._open_lists[:depth])

    def _close_lists(self) -> None:
        self._open_lists = []
        self._is_tight = False

    def _write_row(self, statements: list[Statement]) -> Iterator[Fragment]:
        first = statements[0]
        header = first.position.header
        self._close_lists()
        if header != self._table_header:
            header_line = table_line(self._style.heading(cell) for cell in header)
            yield Fragment(keys=(f"header:{first.id}",), text=header_line, joint=BLOCK)
            yield Fragment(keys=(f"rule:{first.id}",), text="|" + "---|" * len(header), joint=LINE)
            self._table_header = header

        cells: list[list[str]] = [[] for _ in header]
        if all(statement.position.column > 0 for statement in statements):
            cells[0].append(self._style.inline(first.position.row))
        for statement in statements:
            texts = [self._style.inline(cell) for cell in statement.cells]
            texts[-1] += self._style.mark(statement)
            for cell, text in zip(cells[statement.position.column :], texts, strict=False):
                cell.append(text)
        yield Fragment(
            keys=tuple(statement.id for statement in statements),
            text=table_line(" ".join(cell) for cell in cells),
            joint=LINE,
            statements=tuple(statements),
        )


def _code_fragments(statement: Statement, indent: str) -> Iterator[Fragment]:
    for block_number, block in enumerate(statement.code):
        for line_number, line in enumerate(block_lines(block)):
            yield Fragment(
                keys=(f"code:{statement.id}:{block_number}:{line_number}",),
                text=indent + line if line else "",
                joint=BLOCK if line_number == 0 else LINE,
            )
