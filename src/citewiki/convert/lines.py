"""Lines of type on a page, and the heads and numbers that repeat in its margins."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

CELL_GAP = "\t"
"""Stands in a line's text for a gap too wide to be a space."""
BROKEN_WORD = "\ufffe"
"""PDFium's mark for a hyphen at the end of a line."""

_MARGIN = 0.12
_PAGE_NUMBER = regex.compile(
    r"(?i)[-–\s]*(page |seite |p\. ?)?(\d{1,4}|[ivx]{1,6})( ?(/|of|von) ?\d+)?[-–\s]*"
)
_OUTER_NUMBER = regex.compile(r"^\d{1,4}(?=\s)|(?<=\s)\d{1,4}(?=( ?(?:/|of|von) ?\d+)?$)")


Span = tuple[float, float]


class Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    y: float
    """The baseline, growing upward."""
    size: float
    bold: bool = False
    is_aside: bool = False
    """It runs across the page's text, as a stamp does."""
    cells: tuple[Span, ...] = ()
    """Where each cell starts and ends, if there are several."""

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.cells or ((self.left, self.right),)


def joined_fragments(fragments: Iterable[Line]) -> list[Line]:
    """A raised or lowered character, or a table's cell, may come as a line of its own."""
    lines: list[Line] = []
    for piece in fragments:
        last = lines[-1] if lines else None
        size = max(last.size, piece.size) if last else 0
        gap = piece.left - last.right if last else 0
        if not last or abs(piece.y - last.y) > size * 0.6 or gap < -size or last.is_aside or piece.is_aside:
            lines.append(piece)
            continue
        between = CELL_GAP if gap > size else " " if gap > size * 0.15 or piece.size == last.size else ""
        main = last if len(last.text) >= len(piece.text) else piece
        before, after = last.spans, piece.spans
        seam = (before[-1], after[0]) if between == CELL_GAP else ((before[-1][0], after[0][1]),)
        text, cells = last.text + between + piece.text, (*before[:-1], *seam, *after[1:])
        lines[-1] = main._replace(text=text, left=last.left, right=piece.right, cells=cells)
    return lines


def usual_size(lines: Iterable[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=1)


def without_running_heads(pages: Sequence[list[Line]], heights: Sequence[float]) -> list[list[Line]]:
    """A head stays where it first appears, since it may be the only place that says those words."""
    largest = usual_size(line for page in pages for line in page) * 1.15
    outer = [
        line
        for page, height in zip(pages, heights, strict=True)
        for line in _in_margins(page, height)
        if line.size <= largest
    ]
    counts = Counter(mark for line in outer for mark in _marks(line))
    enough = min(max(len(pages), 2), 3)
    dropped: set[Line] = set()
    first_heads: dict[str, Line] = {}
    for line in outer:
        if _PAGE_NUMBER.fullmatch(line.text):
            dropped.add(line)
        elif any(counts[mark] >= enough for mark in _marks(line)):
            dropped.add(line)
            first_heads.setdefault(_OUTER_NUMBER.sub("", line.text).strip(), line)
    asides = {line: line._replace(is_aside=True) for line in first_heads.values()}
    dropped -= asides.keys()
    return [[asides.get(line, line) for line in page if line not in dropped] for page in pages]


def _in_margins(page: list[Line], height: float) -> list[Line]:
    """The outermost lines, where white space sets them off from the text."""
    found: list[Line] = []
    by_height = sorted((line for line in page if not line.is_aside), key=lambda line: line.y)
    for inward in (by_height[:4], by_height[::-1][:4]):
        for position, (line, after) in enumerate(pairwise(inward)):
            if _MARGIN < line.y / height < 1 - _MARGIN and not _PAGE_NUMBER.fullmatch(line.text):
                break
            if abs(after.y - line.y) > line.size * 1.7:
                found += inward[: position + 1]
                break
    return found


def _marks(line: Line) -> set[tuple[int, str | int]]:
    """What a running head shares with its kin: its height, and its words or a number that counts pages."""
    numbers = [int(found[0]) - line.page for found in _OUTER_NUMBER.finditer(line.text)]
    marks: list[str | int] = [line.text, *numbers]
    return {(round(line.y / 4), mark) for mark in marks}
