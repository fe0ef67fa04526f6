"""Laying statements out as headings, paragraphs, lists and tables, for a draft or for a page."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from citewiki.core.records.statements import Position, Statement, heading_key
from citewiki.grounding.markdown.code import block_lines

SPACE, LINE, BLOCK = " ", "\n", "\n\n"


@dataclass(frozen=True, slots=True)
class Fragment:
    """A line, or one passage in a line. Its keys stay the same from one layout to the next."""

    keys: tuple[str, ...]
    text: str
    joint: str
    """What stands between it and the fragment before."""
    statements: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class Style:
    """What differs between a draft and a page."""

    inline: Callable[[str], str]
    """Renders stored inline Markdown."""
    heading: Callable[[str], str]
    mark: Callable[[Statement], str]
    """The text that ends a passage."""


def lay_out(statements: Iterable[Statement], style: Style) -> Iterator[Fragment]:
    writer = _Writer(style)
    for _, block in groupby(statements, key=_block_of):
        yield from writer.block(list(block))


def join(fragments: Iterable[Fragment]) -> str:
    return "".join(fragment.joint + fragment.text for fragment in fragments).strip()


def _block_of(statement: Statement) -> tuple[object, ...]:
    position = statement.position
    return position.headings, position.block or statement.id, position.form


class _Writer:
    def __init__(self, style: Style) -> None:
        self._style = style
        self._headings: tuple[str, ...] = ()
        self._header: tuple[str, ...] = ()
        self._lists: list[tuple[str, int]] = []
        """The marker of each open list, and the number of its latest item."""
        self._is_tight = False
        """Whether a list item may follow on the next line."""

    def block(self, statements: list[Statement]) -> Iterator[Fragment]:
        position = statements[0].position
        yield from self._open_headings(position.headings)
        if position.form == "row":
            yield from self._row(statements)
        else:
            self._header = ()
            yield from self._paragraph(statements)

    def _open_headings(self, headings: tuple[str, ...]) -> Iterator[Fragment]:
        for depth, heading in enumerate(headings, 1):
            if headings[:depth] != self._headings[:depth]:
                text = f"{'#' * (depth + 1)} {self._style.heading(heading)}"
                yield Fragment((heading_key(headings[:depth]),), text, BLOCK)
        if headings != self._headings:
            self._header, self._lists, self._is_tight = (), [], False
        self._headings = headings

    def _paragraph(self, statements: list[Statement]) -> Iterator[Fragment]:
        prefix, joint = self._open_paragraph(statements[0].position)
        indent = self._indent(len(self._lists))
        for statement in statements:
            text = self._style.inline(statement.markdown) + self._style.mark(statement)
            yield Fragment((statement.id,), prefix + text, joint, (statement,))
            prefix, joint = "", SPACE
            if statement.code:
                yield from _code(statement, indent)
                prefix, joint = indent, BLOCK
                self._is_tight = False

    def _open_paragraph(self, position: Position) -> tuple[str, str]:
        """An item whose parent has gone moves up, or it would be read as code."""
        if position.form != "item" or not position.markers:
            del self._lists[len(position.markers) :]
            self._is_tight = False
            return self._indent(len(self._lists)), BLOCK
        depth = min(len(position.markers) - 1, len(self._lists))
        marker = position.markers[-1]
        previous_marker, number = self._lists[depth] if depth < len(self._lists) else ("", 0)
        number = number + 1 if previous_marker == marker else 1
        self._lists[depth:] = [(marker, number)]
        joint = LINE if self._is_tight and (depth or previous_marker == marker) else BLOCK
        self._is_tight = True
        return f"{self._indent(depth)}{_bullet(marker, number)} ", joint

    def _indent(self, depth: int) -> str:
        return " " * sum(len(_bullet(*entry)) + 1 for entry in self._lists[:depth])

    def _row(self, statements: list[Statement]) -> Iterator[Fragment]:
        first = statements[0]
        header = first.position.header
        self._lists, self._is_tight = [], False
        if header != self._header:
            yield Fragment((f"header:{first.id}",), table_line(map(self._style.heading, header)), BLOCK)
            yield Fragment((f"rule:{first.id}",), "|" + "---|" * len(header), LINE)
            self._header = header
        cells: list[list[str]] = [[] for _ in header]
        if all(statement.position.column for statement in statements):
            cells[0].append(self._style.inline(first.position.row))
        for statement in statements:
            texts = [self._style.inline(cell) for cell in statement.cells]
            texts[-1] += self._style.mark(statement)
            for cell, text in zip(cells[statement.position.column :], texts, strict=False):
                cell.append(text)
        line = table_line(" ".join(cell) for cell in cells)
        yield Fragment(tuple(statement.id for statement in statements), line, LINE, tuple(statements))


def _code(statement: Statement, indent: str) -> Iterator[Fragment]:
    for block_number, block in enumerate(statement.code):
        for line_number, line in enumerate(block_lines(block)):
            key = f"code:{statement.id}:{block_number}:{line_number}"
            yield Fragment((key,), indent + line if line else "", LINE if line_number else BLOCK)


def _bullet(marker: str, number: int) -> str:
    return "-" if marker == "-" else f"{number}."


def table_line(cells: Iterable[str]) -> str:
    """The pipes of text are escaped already. Here those of links and code are."""
    return "| " + " | ".join(cell.replace("\\|", "|").replace("|", "\\|") for cell in cells) + " |"
