"""Finding the tables in a sheet's rows, and the titles and notes around them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from citewiki.convert.blocks import block, table
from citewiki.convert.files import SPLIT_IT, ExpansionError
from citewiki.convert.tables.merged_cells import (
    EMPTY,
    Cell,
    Grid,
    count_header_rows,
    is_figure,
    joined_header,
    row_texts,
)
from citewiki.core.records.documents import Block, Place

_LONGEST_TABLE = 50
"""Rows in one block. A citation opens a block, so a long table is cut, and repeats its header."""
_HEADER_SAMPLE = 12
"""The rows that are looked at to tell a header from data."""
_BREAK_BETWEEN_NUMBERS = re.compile(r"(?<=\d)[^\S\n]*+\n\s*+(?=\d)")
_FREE_PLACES = 1_000_000
_PLACES_FOR_EACH_CELL = 200


@dataclass(frozen=True, slots=True)
class Row:
    """A row that shows something."""

    number: int
    cells: dict[int, Cell]
    """The cells that have text, by column and in order. A merged cell stands in each of its columns."""
    follows_empty_row: bool = False

    @property
    def cell_count(self) -> int:
        return len(set(self.cells.values()))

    @property
    def first_column(self) -> int:
        return next(iter(self.cells))


def cell_of(text: str) -> Cell:
    """With only a space between them, the numbers of two lines in a cell would read as one."""
    return Cell(_BREAK_BETWEEN_NUMBERS.sub("; ", text) if "\n" in text else text)


def rows_of_texts(lines: Iterable[Sequence[str]]) -> list[Row]:
    """Make the rows of a plain table, such as a CSV file."""
    rows: list[Row] = []
    for number, texts in enumerate(lines, 1):
        cells = {column: cell_of(text) for column, text in enumerate(texts) if text.strip()}
        if cells:
            rows.append(Row(number, cells, follows_empty_row=bool(rows) and rows[-1].number < number - 1))
    return rows


def grid_blocks(rows: Sequence[Row], sheet: str = "") -> Iterator[Block]:
    for stacked_rows in _split_at_empty_rows(rows):
        for group in _split_at_empty_columns(stacked_rows):
            header_index = _find_header(group)
            for row in group[:header_index]:
                yield block("paragraph", _line_of(row), Place(sheet=sheet, row=row.number))
            yield from _table_blocks(group[header_index:], sheet)


def _line_of(row: Row) -> str:
    """A comma keeps the numbers of two cells from reading as one."""
    pieces: list[str] = []
    for cell in dict.fromkeys(row.cells.values()):
        text = cell.text.strip()
        if pieces:
            pieces.append(", " if pieces[-1][-1].isdigit() and is_figure(text) else " ")
        pieces.append(text)
    return "".join(pieces)


def _split_at_empty_rows(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """An empty row ends a table only if another table seems to follow."""
    group: list[Row] = []
    for row in rows:
        if len(group) > 1 and row.follows_empty_row and _opens_table(row, group[-1]):
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def _opens_table(row: Row, previous_row: Row) -> bool:
    """A table opens with words alone, which stand below figures or in a shape of their own."""
    if any(is_figure(cell.text) for cell in row.cells.values()):
        return False
    has_group_headings = 1 < row.cell_count < len(row.cells)
    if has_group_headings and previous_row.cell_count == len(previous_row.cells):
        return True
    has_other_width = abs(row.cell_count - previous_row.cell_count) > previous_row.cell_count / 2
    if has_other_width or row.first_column != previous_row.first_column:
        return True
    return any(is_figure(previous_row.cells.get(column, EMPTY).text) for column in row.cells)


def _split_at_empty_columns(rows: list[Row]) -> list[list[Row]]:
    """An empty column separates two tables if they start on different rows."""
    rows_by_column: dict[int, list[Row]] = defaultdict(list)
    for row in rows:
        for column in row.cells:
            rows_by_column[column].append(row)
    cuts = []
    for left, right in pairwise(sorted(rows_by_column)):
        starts_apart = rows_by_column[left][0] is not rows_by_column[right][0]
        if right - left > 1 and starts_apart and not _is_spacer(left, right, rows_by_column[right]):
            cuts.append(right)
    if not cuts:
        return [rows]

    groups: list[list[Row]] = [[] for _ in range(len(cuts) + 1)]
    for row in rows:
        cells_by_group: dict[int, dict[int, Cell]] = defaultdict(dict)
        for column, cell in row.cells.items():
            cells_by_group[bisect_right(cuts, column)][column] = cell
        for index, cells in cells_by_group.items():
            groups[index].append(replace(row, cells=cells))
    return groups


def _is_spacer(left: int, right: int, right_rows: Sequence[Row]) -> bool:
    """Tell whether an empty column only spaces values from their labels, as in a balance sheet."""
    first_row = right_rows[0]
    has_data_at_left = is_figure(first_row.cells.get(left, EMPTY).text)
    if has_data_at_left and not is_figure(first_row.cells[right].text):
        # A header that starts beside the data of another table opens a table of its own.
        return False
    labelled = 0
    for row in right_rows:
        is_labelled_figure = row.first_column <= left and is_figure(row.cells[right].text)
        labelled += is_labelled_figure or row.first_column == left
    return labelled * 2 >= len(right_rows)


def _find_header(rows: Sequence[Row]) -> int:
    """A title fills one cell, and a line such as "Exported:, today" two. A header may lack its corner."""
    widest = max(row.cell_count for row in rows)
    left_edge = min(row.first_column for row in rows)
    for index, row in enumerate(rows):
        lacks_corner = row.first_column > left_edge
        if row.cell_count == widest or row.cell_count > min(widest / 2, 2):
            return index
        has_merged_cells = row.cell_count < len(row.cells)
        if widest == 2 and lacks_corner and not has_merged_cells:
            return index
        is_title = row.cell_count == 1 and not lacks_corner
        if has_merged_cells and not is_title and _header_height(rows[index : index + _HEADER_SAMPLE]) > 1:
            return index
    return 0


def _header_height(rows: Sequence[Row]) -> int:
    height = count_header_rows(_as_grid(rows, _opening_columns(rows)))
    for index in range(1, height):
        if rows[index].follows_empty_row:
            return index
    return height


def _opening_columns(rows: Sequence[Row]) -> list[int]:
    """Find the columns in which a cell starts. The others would only repeat merged cells."""
    columns = set()
    for row in rows:
        previous_cell = None
        for column, cell in row.cells.items():
            if cell is not previous_cell:
                columns.add(column)
            previous_cell = cell
    return sorted(columns)


def _as_grid(rows: Sequence[Row], columns: Sequence[int]) -> Grid:
    grid = []
    for row in rows:
        grid.append([row.cells.get(column, EMPTY) for column in columns])
    return grid


def _table_blocks(rows: Sequence[Row], sheet: str) -> Iterator[Block]:
    columns = _opening_columns(rows)
    cell_count = sum(len(row.cells) for row in rows)
    if len(rows) * len(columns) > _FREE_PLACES + _PLACES_FOR_EACH_CELL * cell_count:
        raise ExpansionError("its few cells are scattered over a very large table", SPLIT_IT)
    height = _header_height(rows[:_HEADER_SAMPLE])
    header = joined_header(_as_grid(rows[:height], columns))
    for start in range(height, max(len(rows), height + 1), _LONGEST_TABLE):
        grid = _as_grid(rows[start - 1 : start + _LONGEST_TABLE], columns)
        piece = table([header, *(row_texts(row, row_above) for row_above, row in pairwise(grid))])
        numbers = (rows[0].number, *(row.number for row in rows[start : start + _LONGEST_TABLE]))
        place = Place(sheet=sheet, row=numbers[0] if start == height else numbers[1])
        yield replace(piece, place=place, rows=numbers if len(numbers) == len(piece.sentences) else ())
