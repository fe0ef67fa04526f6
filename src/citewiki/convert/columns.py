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
    columns = _covered(span for line in lines for span in line.spans)
    if not widest <= len(columns) <= 2 * widest:
        # A cell that spans several columns joins them, so only the full rows tell.
        full = (line.spans for line in lines if len(line.spans) == widest)
        columns = [(min(own)[0], max(end for _, end in own)) for own in zip(*full, strict=True)]
    return [_placed(row, line.spans, columns) for row, line in zip(rows, lines, strict=True)]


def _covered(spans: Iterable[Span]) -> list[Span]:
    """The stretches of the page that have text in any row."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = (found[-1][0], max(found[-1][1], end))
        else:
            found.append((start, end))
    return found


def _placed(cells: list[str], spans: Sequence[Span], columns: list[Span]) -> list[str]:
    if len(cells) == len(columns):
        return cells
    places = [_nearest(span, columns) for span in spans]
    if any(left >= right for left, right in pairwise(places)):
        return cells
    row = [""] * len(columns)
    for place, cell in zip(places, cells, strict=True):
        row[place] = cell
    return row


def _nearest(span: Span, columns: list[Span]) -> int:
    """Of the columns on either side of the cell's middle, the one that it overlaps more."""
    after = bisect(columns, ((span[0] + span[1]) / 2,))
    sides = range(max(after - 1, 0), min(after + 1, len(columns)))
    return max(sides, key=lambda own: min(span[1], columns[own][1]) - max(span[0], columns[own][0]))
