"""Placing dots for a picture. Each gets a cell of a staggered grid, so no two labels can overlap."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from citewiki.operations.graph.results import Tie

Point = tuple[float, float]
Strengths = dict[tuple[str, str], float]

_CELL_WIDTH = 164
_LINE_HEIGHT, _LABEL_ROWS = 16, 3
_LABEL_EMS = 11.2
"""At the style sheet's 13 pixels this leaves a margin inside the cell."""
_SWEEPS = 5
_LINES_A_DOT = 2


@dataclass(frozen=True)
class Dot:
    key: str
    label: str
    radius: float
    kind: str
    address: str
    note: str = ""


@dataclass(frozen=True)
class Line:
    path: str
    width: float


@dataclass(frozen=True)
class Spot:
    dot: Dot
    x: float
    y: float
    rows: list[tuple[float, str]]
    """Each row of the label, with its height in the picture."""
    lines: list[Line]
    """All of its ties."""


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    spots: list[Spot]
    lines: list[Line]
    """Each dot's strongest ties. All of them at once would be a tangle."""


def draw(dots: Sequence[Dot], ties: Sequence[Tie], columns: int, centre: str = "") -> Picture:
    keys = [dot.key for dot in dots]
    strengths = _strengths([tie for tie in ties if set(keys).issuperset(tie.ends)])
    shown = {ends: own for ends, own in strengths.items() if centre in ends} or _strongest(strengths)
    pulls = {ends: own * (1 if ends in shown else 0.3) for ends, own in strengths.items()}
    places = _arranged(keys, _cells(dots, columns), pulls, centre)
    most = max(strengths.values(), default=1)
    lines = {
        (one, other): Line(_arc(places[one], places[other]), round(1 + 2 * own / most, 1))
        for (one, other), own in strengths.items()
    }
    spots = [
        Spot(
            dot,
            *places[dot.key],
            _rows(dot, places[dot.key][1]),
            [lines[own] for own in lines if dot.key in own],
        )
        for dot in dots
    ]
    width = max(spot.x for spot in spots) + _CELL_WIDTH / 2
    height = max(spot.rows[-1][0] for spot in spots) + 2 * _LINE_HEIGHT
    return Picture(round(width), round(height), spots, [lines[ends] for ends in shown])


def _strengths(ties: Sequence[Tie]) -> Strengths:
    """A tie counts for more between dots that have few others."""
    total: dict[str, int] = {}
    for tie in ties:
        total |= {end: total.get(end, 0) + tie.links for end in tie.ends}
    return {tie.ends: tie.links / math.sqrt(total[tie.ends[0]] * total[tie.ends[1]]) for tie in ties}


def _strongest(strengths: Strengths) -> Strengths:
    ranked = sorted(strengths, key=strengths.__getitem__, reverse=True)
    keys = {key for ends in ranked for key in ends}
    best = {ends for key in keys for ends in [own for own in ranked if key in own][:_LINES_A_DOT]}
    return {ends: strengths[ends] for ends in ranked if ends in best}


def _cells(dots: Sequence[Dot], most_columns: int) -> list[Point]:
    """Nearest to the middle first. Few dots get more room."""
    radius = max(dot.radius for dot in dots)
    height = 2 * radius + _LINE_HEIGHT * (_LABEL_ROWS + 1) + 8
    columns = min(most_columns, math.ceil(math.sqrt(len(dots)) + 0.3))
    width = _CELL_WIDTH * min((most_columns - 1) / (columns - 1), 1.7)
    combs = (_honeycomb(len(dots), columns, first_row) for first_row in (0, 1))
    cells = min(combs, key=lambda comb: sum(math.hypot(*cell) for cell in comb))
    left, top = map(min, zip(*cells, strict=True))
    return [
        (round((x - left) * width + _CELL_WIDTH / 2), round((y - top) * height + radius + 12))
        for x, y in cells
    ]


def _honeycomb(count: int, columns: int, first_row: int) -> list[Point]:
    """Around the origin. Every other row is one shorter."""
    lengths: list[int] = []
    while sum(lengths) < count:
        lengths.append(columns - (first_row + len(lengths)) % 2)
    cells = [
        (column - (length - 1) / 2, row - (len(lengths) - 1) / 2)
        for row, length in enumerate(lengths)
        for column in range(length)
    ]
    return sorted(cells, key=lambda cell: math.hypot(*cell))[:count]


def _arranged(keys: list[str], cells: list[Point], pulls: Strengths, centre: str) -> dict[str, Point]:
    """Two dots change places whenever that shortens their ties."""
    places = dict(zip(sorted(keys, key=lambda key: key != centre), cells, strict=True))
    tied: dict[str, list[tuple[str, float]]] = {key: [] for key in keys}
    for (one, other), pull in pulls.items():
        tied[one].append((other, pull))
        tied[other].append((one, pull))

    def tension(*moved: str) -> float:
        return sum(pull * math.dist(places[key], places[other]) for key in moved for other, pull in tied[key])

    for _ in range(_SWEEPS):
        for one, other in combinations([key for key in keys if key != centre], 2):
            before = tension(one, other)
            places[one], places[other] = places[other], places[one]
            if tension(one, other) >= before:
                places[one], places[other] = places[other], places[one]
    return places


def _arc(start: Point, end: Point) -> str:
    """It is bent, so that it misses the dots that stand in line between its ends."""
    (x1, y1), (x2, y2) = start, end
    bend = f"{(x1 + x2) / 2 + (y2 - y1) / 8:.0f} {(y1 + y2) / 2 - (x2 - x1) / 8:.0f}"
    return f"M{x1:.0f} {y1:.0f}Q{bend} {x2:.0f} {y2:.0f}"


def _rows(dot: Dot, y: float) -> list[tuple[float, str]]:
    rows: list[str] = []
    rest = dot.label
    while rest and len(rows) < _LABEL_ROWS:
        fits = max(end for end in range(1, min(len(rest), 40) + 1) if _ems(rest[:end]) <= _LABEL_EMS)
        if fits < len(rest) and len(rows) == _LABEL_ROWS - 1:
            rows.append(rest[: fits - 1].rstrip(" ,") + "…")
            break
        pause = max(rest.rfind(" ", 0, fits + 1), rest.rfind("-", 0, fits)) + 1
        end = pause if fits < len(rest) and pause > 1 else fits
        rows.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    texts = [*rows, dot.note] if dot.note else rows or [""]
    return [(round(y + dot.radius + _LINE_HEIGHT * number), text) for number, text in enumerate(texts, 1)]


def _ems(text: str) -> float:
    """A generous guess, since the font is the browser's."""
    return sum(
        1 if unicodedata.east_asian_width(own) in "WF" or own in "mwMW@" else 0.74 if own.isupper() else 0.58
        for own in text
    )
