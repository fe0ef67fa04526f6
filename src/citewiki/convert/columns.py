"""Puts the cells of a typeset table under their columns, so that an empty one shifts no other."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import pairwise

from citewiki.convert.lines import CELL_GAP, Line, Span


def aligned_rows(lines: Sequence[Line]) -> list[list[str]]:
    rows = [line.text.split(CELL_GAP) for line in lines]
    widest = max(map(len, rows))
    if min(map(len, rows)) == widest or any(
        len(row) != len(line.spans) for row, line in zip(rows, lines, strict=True)
    ):
        return rows
    spans = [span for line in lines for span in line.spans]
    first_full = list(next(line.spans for line in lines if len(line.spans) == widest))
    # Where no row is full, only the stretches that any row covers give each cell a column of its own.
    layouts = ([_placed(line, columns) for line in lines] for columns in (first_full, _covered(spans)))
    best = max(layouts, key=lambda layout: sum(map(bool, layout)))
    return [placed or row for placed, row in zip(best, rows, strict=True)]


def _covered(spans: Iterable[Span]) -> list[Span]:
    """The stretches of the page that have text in any row."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = (found[-1][0], max(found[-1][1], end))
        else:
            found.append((start, end))
    return found


def _placed(line: Line, columns: list[Span]) -> list[str]:
    """The row, or nothing if two of its cells would share a column."""
    places = [_nearest(span, columns) for span in line.spans]
    if any(left >= right for left, right in pairwise(places)):
        return []
    row = [""] * len(columns)
    for place, cell in zip(places, line.text.split(CELL_GAP), strict=True):
        row[place] = cell
    return row


def _nearest(span: Span, columns: list[Span]) -> int:
    """Of the columns on either side of the cell's middle, the one that it overlaps more."""
    after = bisect(columns, ((span[0] + span[1]) / 2,))
    sides = range(max(after - 1, 0), min(after + 1, len(columns)))
    return max(sides, key=lambda own: min(span[1], columns[own][1]) - max(span[0], columns[own][0]))
