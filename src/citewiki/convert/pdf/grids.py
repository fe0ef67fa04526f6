"""Finding the grids that ruling lines make, and the cells that they enclose."""

from bisect import bisect, bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from citewiki.convert.pdf.geometry import Box, enclosing_box

_TOLERANCE = 3
"""Points by which lines may miss each other, and by which the two halves of a double line are apart."""
_MOST_RULES = 1500
_MOST_PLACES = 30_000
"""A page with more lines, or a grid with more places, is a drawing."""


class Region(NamedTuple):
    """The rows and the columns of a grid that one cell fills."""

    rows: range
    columns: range


def join_rules(rules: list[Box]) -> tuple[list[Box], list[Box]]:
    """Give the horizontal and the vertical lines, each joined from the pieces in which it is drawn."""
    horizontals = _join_horizontals([rule for rule in rules if rule.width > rule.height])
    verticals = _join_horizontals([rule.turned(1) for rule in rules if rule.width <= rule.height])
    return horizontals, [rule.turned(-1) for rule in verticals]


def _join_horizontals(rules: list[Box]) -> list[Box]:
    levels: list[list[Box]] = []
    for rule in sorted(rules, key=lambda rule: rule.centre[1]):
        if levels and rule.centre[1] - levels[-1][0].centre[1] < 1:
            levels[-1].append(rule)
        else:
            levels.append([rule])
    joined = []
    for level in levels:
        first, *others = sorted(level)
        joined.append(first)
        for rule in others:
            if rule.left <= joined[-1].right + 1.6:
                joined[-1] = joined[-1]._replace(right=max(joined[-1].right, rule.right))
            else:
                joined.append(rule)
    return joined


class RuledGrid:
    """Rows count from the top, and columns from the left."""

    def __init__(self, horizontals: list[Box], verticals: list[Box]) -> None:
        self.box = enclosing_box([*horizontals, *verticals])
        # A table may be open at its sides, its top or its bottom.
        self._xs = _distinct([self.box.left, self.box.right, *(rule.centre[0] for rule in verticals)])
        depths = [-self.box.top, -self.box.bottom, *(-rule.centre[1] for rule in horizontals)]
        # Under a heading that several columns share, their lines may start with no line across them.
        starts = Counter(round(-rule.top) for rule in verticals)
        depths += [depth for depth, count in starts.items() if count > 1]
        self._depths = _distinct(depths)
        self.row_count = len(self._depths) - 1
        self.column_count = len(self._xs) - 1
        self._horizontals = horizontals
        self._verticals = verticals

    def place_of(self, x: float, y: float) -> tuple[int, int]:
        """Give the row and the column of a point within the grid."""
        row = min(max(bisect(self._depths, -y) - 1, 0), self.row_count - 1)
        column = min(max(bisect(self._xs, x) - 1, 0), self.column_count - 1)
        return row, column

    def find_regions(self) -> list[Region]:
        """Give the cells in reading order. Each reaches right and down until it meets a line."""
        ruled_above: set[tuple[int, int]] = set()
        for rule in self._horizontals:
            row = _nearest(self._depths, -rule.centre[1])
            ruled_above.update((row, column) for column in _covered(self._xs, rule.left, rule.right))
        ruled_left: set[tuple[int, int]] = set()
        for rule in self._verticals:
            column = _nearest(self._xs, rule.centre[0])
            ruled_left.update((row, column) for row in _covered(self._depths, -rule.top, -rule.bottom))

        regions = []
        taken: set[tuple[int, int]] = set()
        for row in range(self.row_count):
            for column in range(self.column_count):
                if (row, column) not in taken:
                    region = self._grow_region(row, column, ruled_above, ruled_left, taken)
                    taken.update(product(region.rows, region.columns))
                    regions.append(region)
        return regions

    def _grow_region(
        self,
        row: int,
        column: int,
        ruled_above: set[tuple[int, int]],
        ruled_left: set[tuple[int, int]],
        taken: set[tuple[int, int]],
    ) -> Region:
        end_column = column + 1
        while end_column < self.column_count:
            if (row, end_column) in ruled_left or (row, end_column) in taken:
                break
            end_column += 1
        columns = range(column, end_column)
        end_row = row + 1
        while end_row < self.row_count:
            is_closed = any((end_row, inner) in ruled_above for inner in columns)
            if is_closed or any((end_row, inner) in ruled_left for inner in columns[1:]):
                break
            end_row += 1
        return Region(range(row, end_row), columns)


def find_grids(horizontals: list[Box], verticals: list[Box]) -> Iterator[RuledGrid]:
    """Give a grid for each set of lines that touch each other, the smaller ones first."""
    if max(len(horizontals), len(verticals)) > _MOST_RULES:
        return
    verticals = sorted(verticals)
    lefts = [rule.left for rule in verticals]
    neighbours: dict[Box, list[Box]] = {rule: [] for rule in [*horizontals, *verticals]}
    for horizontal in horizontals:
        reach = horizontal.grown(_TOLERANCE)
        for vertical in verticals[
            bisect_left(lefts, reach.left - _TOLERANCE) : bisect_right(lefts, reach.right)
        ]:
            if vertical.bottom <= reach.top and vertical.top >= reach.bottom:
                neighbours[horizontal].append(vertical)
                neighbours[vertical].append(horizontal)
    grids = []
    while neighbours:
        rules = _pop_connected(neighbours)
        grid = RuledGrid(
            [rule for rule in rules if rule.width > rule.height],
            [rule for rule in rules if rule.width <= rule.height],
        )
        if min(grid.row_count, grid.column_count) > 1 and grid.row_count * grid.column_count <= _MOST_PLACES:
            grids.append(grid)
    yield from sorted(grids, key=lambda grid: grid.box.area)


def _pop_connected(neighbours: dict[Box, list[Box]]) -> list[Box]:
    first, waiting = neighbours.popitem()
    connected = [first]
    while waiting:
        rule = waiting.pop()
        if rule in neighbours:
            connected.append(rule)
            waiting += neighbours.pop(rule)
    return connected


def _distinct(positions: list[float]) -> list[float]:
    distinct: list[float] = []
    for position in sorted(positions):
        if not distinct or position - distinct[-1] > _TOLERANCE + 1:
            distinct.append(position)
    return distinct


def _nearest(edges: list[float], position: float) -> int:
    return max(bisect(edges, position + 0.01) - 1, 0)


def _covered(edges: list[float], start: float, end: float) -> list[int]:
    """Give the rows or the columns whose middles a line passes."""
    nearby = range(_nearest(edges, start), min(bisect(edges, end), len(edges) - 1))
    return [index for index in nearby if start <= (edges[index] + edges[index + 1]) / 2 <= end]
