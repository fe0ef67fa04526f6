"""Puts the shapes of a slide in the order in which a person reads them.

The slide is cut along the gaps between its shapes: into bands from top to bottom, and those into columns.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from citewiki.convert.blocks import text_of
from citewiki.convert.slides.shapes import Box, Shape

_MARGIN = 8
"""Points by which boxes may overlap and still count as apart, since text does not fill its box."""
_DEEPEST_CUT = 12
_MOST_COLUMNS = 12
_LONGEST_LABEL = 40

_Span = tuple[float, float]


@dataclass(frozen=True, slots=True)
class _Placed:
    shape: Shape
    across: _Span
    down: _Span

    @property
    def area(self) -> float:
        return (self.across[1] - self.across[0]) * (self.down[1] - self.down[0])


def in_reading_order(shapes: Sequence[Shape], *, is_right_to_left: bool) -> list[Shape]:
    """Titles come first and footers last. Shapes without a position keep the order of the file."""
    ordered = []
    for role in ("title", "body", "footer"):
        with_role = [shape for shape in shapes if shape.role == role]
        placed = [_place(shape, shape.box, is_right_to_left) for shape in with_role if shape.box]
        ordered += [member.shape for member in _order(placed, depth=0)]
        ordered += [shape for shape in with_role if not shape.box]
    return ordered


def _place(shape: Shape, box: Box, is_right_to_left: bool) -> _Placed:
    across = _shrunk(-box.right, -box.left) if is_right_to_left else _shrunk(box.left, box.right)
    return _Placed(shape, across, _shrunk(box.top, box.bottom))


def _shrunk(start: float, end: float) -> _Span:
    margin = min(_MARGIN, (end - start) / 4)
    return start + margin, end - margin


def _order(members: list[_Placed], depth: int) -> list[_Placed]:
    if len(members) < 2 or depth > _DEEPEST_CUT:
        return sorted(members, key=lambda member: (member.down[0], member.across[0]))
    parts = _join_bands(_cut(members, is_across=False))
    if len(parts) == 1:
        parts = _cut(members, is_across=True)
    if len(parts) == 1:
        return _order_around_largest(members, depth)
    ordered = []
    for part in parts:
        ordered += _order(part, depth + 1)
    return ordered


def _order_around_largest(members: list[_Placed], depth: int) -> list[_Placed]:
    """A backdrop or a large picture leaves no gap to cut along until it is set aside."""
    largest = max(members, key=lambda member: member.area)
    ordered = _order([member for member in members if member is not largest], depth + 1)
    position = 0
    while position < len(ordered) and ordered[position].down[0] < largest.down[0]:
        position += 1
    ordered.insert(position, largest)
    return ordered


def _cut(members: Iterable[_Placed], *, is_across: bool) -> list[list[_Placed]]:
    def span_of(member: _Placed) -> _Span:
        return member.across if is_across else member.down

    parts: list[list[_Placed]] = []
    reach = float("-inf")
    for member in sorted(members, key=span_of):
        start, end = span_of(member)
        if start > reach or not parts:
            parts.append([])
        parts[-1].append(member)
        reach = max(reach, end)
    return parts


def _join_bands(bands: list[list[_Placed]]) -> list[list[_Placed]]:
    """Join bands whose shapes stand in columns that are further apart than the bands are."""
    runs = [[bands[0]]]
    columns = _merged([member.across for member in bands[0]])
    for upper, band in pairwise(bands):
        band_columns = _merged([member.across for member in band])
        gap = min(member.down[0] for member in band) - max(member.down[1] for member in upper)
        shared_columns = _merged(columns + band_columns) if 1 < len(columns) <= _MOST_COLUMNS else []
        gutter = max((right[0] - left[1] for left, right in pairwise(shared_columns)), default=0)
        # A few tall columns are read one by one, however close together they are.
        if gutter and (gutter > gap or _has_paragraphs(band)):
            runs[-1].append(band)
            columns = shared_columns
        else:
            runs.append([band])
            columns = band_columns

    parts = []
    for run in runs:
        if len(run) > 2 and all(_is_label_and_value(band) for band in run):
            parts += run
        else:
            parts.append(list(chain.from_iterable(run)))
    return parts


def _merged(spans: list[_Span]) -> list[_Span]:
    merged: list[_Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def _has_paragraphs(band: list[_Placed]) -> bool:
    return len(band) > 1 and all(len(member.shape.blocks) > 1 for member in band)


def _is_label_and_value(band: list[_Placed]) -> bool:
    """Several such pairs below one another are read across, like the rows of a table."""
    if len(band) != 2:
        return False
    label = min(band, key=lambda member: member.across).shape.blocks
    return len(label) == 1 and (label[0].kind == "image" or len(text_of(label[0])) <= _LONGEST_LABEL)
