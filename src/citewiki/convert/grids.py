"""Finds the tables, and the titles and notes around them, in a sheet's rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from citewiki.convert.blocks import block, table
from citewiki.core.records.documents import Block, Place

_LONGEST_TABLE = 50
"""Rows in one block. A citation opens a block, so a long table is cut, and repeats its header."""
_FIGURE = regex.compile(r"[^\p{L}\d]*\d[^\p{L}]*")

Row = tuple[int, Sequence[str]]


def grid_blocks(rows: Iterable[Sequence[str]], sheet: str = "") -> Iterator[Block]:
    filled = [(number, row) for number, row in enumerate(rows, 1) if "".join(row).strip()]
    for group in (side for stacked in _groups(filled) for side in _side_by_side(stacked)):
        widest = max(len(_columns(row)) for _, row in group)
        header = next(n for n, (_, row) in enumerate(group) if _is_wide(row, widest))
        for number, row in group[:header]:
            yield block("paragraph", " ".join(row), Place(sheet=sheet, row=number))
        yield from _tables(group[header:], sheet)


def _columns(row: Sequence[str]) -> list[int]:
    return [column for column, cell in enumerate(row) if cell.strip()]


def _is_wide(row: Sequence[str], widest: int) -> bool:
    """A title fills one cell, and a line such as "Exported:, today" two. A header may lack its corner."""
    filled = len(_columns(row))
    return filled == widest or filled > min(widest / 2, 2) or (widest == 2 and not row[0].strip())


def _groups(rows: list[Row]) -> Iterator[list[Row]]:
    """An empty row ends a table only if another seems to follow: words alone, in a shape of their own."""
    group: list[Row] = []
    for number, row in rows:
        if len(group) > 1 and number > group[-1][0] + 1 and _opens_table(row, group[-1][1]):
            yield group
            group = []
        group.append((number, row))
    if group:
        yield group


def _side_by_side(rows: list[Row]) -> Iterator[list[Row]]:
    """An empty column parts two tables if they start on different rows."""
    first_rows = {column: number for number, row in reversed(rows) for column in _columns(row)}
    used = sorted(first_rows)
    cuts = [b for a, b in pairwise(used) if b - a > 1 and first_rows[a] != first_rows[b]]
    for start, end in pairwise([0, *cuts, used[-1] + 1]):
        yield [(number, row[start:end]) for number, row in rows if "".join(row[start:end]).strip()]


def _opens_table(row: Sequence[str], before: Sequence[str]) -> bool:
    if any(map(_FIGURE.fullmatch, row)):
        return False
    columns, earlier = _columns(row), _columns(before)
    has_other_shape = columns[0] != earlier[0] or abs(len(columns) - len(earlier)) > len(earlier) / 2
    return has_other_shape or any(_FIGURE.fullmatch(before[c]) for c in columns if c < len(before))


def _tables(rows: list[Row], sheet: str) -> Iterator[Block]:
    used = sorted({column for _, row in rows for column in _columns(row)})
    for start in range(1, max(len(rows), 2), _LONGEST_TABLE):
        numbers, cells = zip(rows[0], *rows[start : start + _LONGEST_TABLE], strict=True)
        piece = table([row[column] if column < len(row) else "" for column in used] for row in cells)
        place = Place(sheet=sheet, row=numbers[start > 1])
        yield replace(piece, place=place, rows=numbers if len(numbers) == len(piece.sentences) else ())
