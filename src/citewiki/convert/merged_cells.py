"""Turning a table with merged cells into rows that can each be read alone, under one header row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

WIDEST_SPAN = 200
"""Columns. A file can claim any span, and the rows must not grow with that claim."""


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """A cell as it is drawn. A merged cell is one object that fills several places of a grid."""

    text: str
    row_span: int = 1
    column_span: int = 1


Grid = list[list[Cell]]


def lay_out(rows: Iterable[Iterable[Cell]]) -> Grid:
    """Place cells as HTML does: a row lists only the cells that start in it."""
    grid: Grid = []
    hanging: dict[int, tuple[Cell, int]] = {}
    for row_index, cells in enumerate(rows):
        hanging = {column: entry for column, entry in hanging.items() if entry[1] > row_index}
        placed = {column: cell for column, (cell, _end) in hanging.items()}
        column = 0
        for cell in cells:
            while column in placed:
                column += 1
            for _ in range(min(max(cell.column_span, 1), WIDEST_SPAN)):
                placed[column] = cell
                hanging[column] = (cell, row_index + cell.row_span)
                column += 1
        grid.append([placed.get(index) or Cell("") for index in range(max(placed, default=-1) + 1)])
    return grid


def readable_rows(grid: Grid, header_rows: int = 0) -> list[list[str]]:
    """Give the header as one row, and then the other rows, each with the merged cells that reach into it.

    `header_rows` is what the file itself declares. The merged cells of the first rows can extend it.
    """
    if not grid:
        return []
    header_rows = max(min(header_rows, len(grid) - 1), _merged_header_rows(grid))
    if header_rows < 2:
        return [_row_texts(row) for row in grid]
    return [_joined_header(grid[:header_rows]), *(_row_texts(row) for row in grid[header_rows:])]


def _merged_header_rows(grid: Grid) -> int:
    """A heading over several columns is followed by a row that tells those columns apart."""
    count = 1
    while count < len(grid) - 1 and _subdivides(grid[count - 1], grid[count]):
        count += 1
    return count


def _subdivides(upper: Sequence[Cell], lower: Sequence[Cell]) -> bool:
    for column in range(1, min(len(upper), len(lower))):
        is_shared_heading = upper[column] is upper[column - 1] and bool(upper[column].text.strip())
        is_divided = lower[column] is not lower[column - 1] and bool(lower[column].text.strip())
        if is_shared_heading and is_divided:
            return True
    return False


def _joined_header(rows: Grid) -> list[str]:
    headings = []
    for column in range(max(len(row) for row in rows)):
        cells = dict.fromkeys(row[column] for row in rows if column < len(row))
        headings.append(", ".join(cell.text.strip() for cell in cells if cell.text.strip()))
    return headings


def _row_texts(row: Sequence[Cell]) -> list[str]:
    """A value holds for each column that it spans. A label that opens the row is given once."""
    texts = []
    for column, cell in enumerate(row):
        is_repeated_label = column > 0 and cell is row[0]
        texts.append("" if is_repeated_label else cell.text)
    return texts
