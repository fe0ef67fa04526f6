"""Lays out a picture of a graph. Each dot gets a cell of a staggered grid, so labels never overlap."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from citewiki.operations.graph.results import Tie

Strengths = dict[tuple[str, str], float]
"""The strength of each tie, by the keys of its two dots."""

_CELL_WIDTH = 164
_MAX_CELL_STRETCH = 1.7
_LINE_HEIGHT = 16
_MAX_LABEL_ROWS = 3
_MAX_ROW_CHARACTERS = 40
_MAX_ROW_EMS = 11.2
"""At the style sheet's font size of 13 pixels, this width leaves a margin inside the cell."""
_SWEEPS = 5
_LINES_PER_DOT = 2
_HIDDEN_TIE_PULL = 0.3
"""A tie that is not drawn pulls its dots together with this share of its strength."""


class Point(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True)
class Dot:
    """A page or a cluster that is to be drawn."""

    key: str
    label: str
    radius: float
    css_class: str
    address: str
    note: str = ""


@dataclass(frozen=True)
class Line:
    """A tie as an SVG path."""

    path: str
    width: float


@dataclass(frozen=True)
class LabelRow:
    """One row of the text under a dot."""

    y: float
    text: str


@dataclass(frozen=True)
class PlacedDot:
    """A dot with its position in the picture."""

    dot: Dot
    x: float
    y: float
    rows: list[LabelRow]
    lines: list[Line]
    """All ties of the dot, which appear when a person points at it."""


@dataclass(frozen=True)
class Picture:
    """Everything that a template needs to draw the graph as SVG."""

    width: int
    height: int
    placed_dots: list[PlacedDot]
    lines: list[Line]
    """The strongest ties of each dot. All ties at once would be unreadable."""


def draw(dots: Sequence[Dot], ties: Sequence[Tie], *, max_columns: int, centre: str = "") -> Picture:
    """Place the dots so that tied ones are close. The dot with the key `centre` stays in the middle."""
    keys = [dot.key for dot in dots]
    known_keys = set(keys)
    strengths = _tie_strengths([tie for tie in ties if known_keys.issuperset(tie.ends)])
    drawn_ties = [ends for ends in strengths if centre in ends] or _strongest_ties(strengths)

    pulls: Strengths = {}
    for ends, strength in strengths.items():
        pulls[ends] = strength if ends in drawn_ties else strength * _HIDDEN_TIE_PULL
    positions = _assign_cells(keys, cells=_grid_cells(dots, max_columns), pulls=pulls, centre=centre)

    max_strength = max(strengths.values(), default=1)
    lines = {}
    for (start, end), strength in strengths.items():
        path = _arc_path(positions[start], positions[end])
        lines[start, end] = Line(path, width=round(1 + 2 * strength / max_strength, 1))

    placed_dots = []
    for dot in dots:
        x, y = positions[dot.key]
        dot_lines = [line for ends, line in lines.items() if dot.key in ends]
        placed_dots.append(PlacedDot(dot, x=x, y=y, rows=_label_rows(dot, y), lines=dot_lines))

    return Picture(
        width=round(max(placed.x for placed in placed_dots) + _CELL_WIDTH / 2),
        height=round(max(placed.rows[-1].y for placed in placed_dots) + 2 * _LINE_HEIGHT),
        placed_dots=placed_dots,
        lines=[lines[ends] for ends in drawn_ties],
    )


def _tie_strengths(ties: Sequence[Tie]) -> Strengths:
    """Weigh the ties. A tie is stronger between dots that have few other links."""
    link_counts: Counter[str] = Counter()
    for tie in ties:
        for key in tie.ends:
            link_counts[key] += tie.links
    strengths = {}
    for tie in ties:
        start, end = tie.ends
        strengths[tie.ends] = tie.links / math.sqrt(link_counts[start] * link_counts[end])
    return strengths


def _strongest_ties(strengths: Strengths) -> list[tuple[str, str]]:
    """Return the ties that are among the strongest of either of their dots, the strongest first."""
    strongest = []
    ties_seen: Counter[str] = Counter()
    for ends in sorted(strengths, key=strengths.__getitem__, reverse=True):
        if any(ties_seen[key] < _LINES_PER_DOT for key in ends):
            strongest.append(ends)
        ties_seen.update(ends)
    return strongest


def _grid_cells(dots: Sequence[Dot], max_columns: int) -> list[Point]:
    """Return a position in pixels for each dot, starting from the middle. Few dots get wider cells."""
    radius = max(dot.radius for dot in dots)
    columns = min(max_columns, math.ceil(math.sqrt(len(dots)) + 0.3))
    cell_width = _CELL_WIDTH * min((max_columns - 1) / (columns - 1), _MAX_CELL_STRETCH)
    cell_height = 2 * radius + _LINE_HEIGHT * (_MAX_LABEL_ROWS + 1) + 8

    long_row_first = _staggered_grid(len(dots), columns, starts_short=False)
    short_row_first = _staggered_grid(len(dots), columns, starts_short=True)
    cells = min(long_row_first, short_row_first, key=_spread)
    left = min(cell.x for cell in cells)
    top = min(cell.y for cell in cells)

    positions = []
    for cell in cells:
        x = round((cell.x - left) * cell_width + _CELL_WIDTH / 2)
        y = round((cell.y - top) * cell_height + radius + 12)
        positions.append(Point(x, y))
    return positions


def _staggered_grid(count: int, columns: int, *, starts_short: bool) -> list[Point]:
    """Return the `count` cells nearest to the origin, in a grid whose every other row is one cell shorter."""
    row_lengths: list[int] = []
    is_short = starts_short
    while sum(row_lengths) < count:
        row_lengths.append(columns - 1 if is_short else columns)
        is_short = not is_short
    cells = []
    for row, length in enumerate(row_lengths):
        for column in range(length):
            cells.append(Point(x=column - (length - 1) / 2, y=row - (len(row_lengths) - 1) / 2))
    return sorted(cells, key=_distance_from_origin)[:count]


def _spread(cells: list[Point]) -> float:
    return sum(_distance_from_origin(cell) for cell in cells)


def _distance_from_origin(point: Point) -> float:
    return math.hypot(point.x, point.y)


def _assign_cells(keys: list[str], *, cells: list[Point], pulls: Strengths, centre: str) -> dict[str, Point]:
    """Give each dot a cell, and swap two dots whenever that shortens their ties."""
    centre_first = sorted(keys, key=lambda key: key != centre)
    positions = dict(zip(centre_first, cells, strict=True))
    pulls_by_key: dict[str, list[tuple[str, float]]] = {key: [] for key in keys}
    for (start, end), pull in pulls.items():
        pulls_by_key[start].append((end, pull))
        pulls_by_key[end].append((start, pull))

    def tension(first: str, second: str) -> float:
        lengths = []
        for key in (first, second):
            for neighbour, pull in pulls_by_key[key]:
                lengths.append(pull * math.dist(positions[key], positions[neighbour]))
        return sum(lengths)

    def swap(first: str, second: str) -> None:
        first_position = positions[first]
        positions[first] = positions[second]
        positions[second] = first_position

    movable_keys = [key for key in keys if key != centre]
    for _ in range(_SWEEPS):
        for first, second in combinations(movable_keys, 2):
            tension_before = tension(first, second)
            swap(first, second)
            if tension(first, second) >= tension_before:
                swap(first, second)
    return positions


def _arc_path(start: Point, end: Point) -> str:
    """Return an SVG path that is curved, so that it misses the dots that lie between its ends."""
    control_x = (start.x + end.x) / 2 + (end.y - start.y) / 8
    control_y = (start.y + end.y) / 2 - (end.x - start.x) / 8
    return f"M{start.x:.0f} {start.y:.0f}Q{control_x:.0f} {control_y:.0f} {end.x:.0f} {end.y:.0f}"


def _label_rows(dot: Dot, dot_y: float) -> list[LabelRow]:
    """Return the rows of a dot's label and note. There is always at least one row."""
    texts = _wrap(dot.label)
    if dot.note or not texts:
        texts.append(dot.note)
    rows = []
    for number, text in enumerate(texts, 1):
        rows.append(LabelRow(y=round(dot_y + dot.radius + _LINE_HEIGHT * number), text=text))
    return rows


def _wrap(label: str) -> list[str]:
    """Break a label into rows, at a space or a hyphen where possible, and cut it after the last row."""
    rows: list[str] = []
    rest = label
    while rest:
        end = _fitting_length(rest)
        if end < len(rest):
            if len(rows) == _MAX_LABEL_ROWS - 1:
                rows.append(rest[: end - 1].rstrip(" ,") + "…")
                break
            word_end = max(rest.rfind(" ", 0, end + 1), rest.rfind("-", 0, end)) + 1
            if word_end > 1:
                end = word_end
        rows.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return rows


def _fitting_length(text: str) -> int:
    """Return how many characters from the start of a text fit in one row."""
    length = min(len(text), _MAX_ROW_CHARACTERS)
    widths = [_width_in_ems(character) for character in text[:length]]
    while sum(widths[:length]) > _MAX_ROW_EMS:
        length -= 1
    return length


def _width_in_ems(character: str) -> float:
    """Estimate a character's width. The estimate is generous, because the browser chooses the font."""
    if unicodedata.east_asian_width(character) in ("W", "F") or character in "mwMW@":
        return 1
    if character.isupper():
        return 0.74
    return 0.58
