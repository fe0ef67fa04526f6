"""Turning a sheet into blocks: what is visible, with merged cells and drawings in their places."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP
from citewiki.convert.sheets.cell_text import shown_text
from citewiki.convert.sheets.model import (
    UNCALCULATED,
    Area,
    Drawing,
    Ranges,
    Sheet,
    StoredCell,
    Workbook,
    indexes_between,
)
from citewiki.convert.tables.grids import Row, cell_of, grid_blocks
from citewiki.convert.tables.merged_cells import EMPTY, Cell
from citewiki.core.records.documents import Block, Image, Place
from citewiki.text.sentences import one_line

_CHARACTERS_IN_A_CELL = 50
"""A long text counts as several cells, since many cells can share one stored text."""


class SheetLayout:
    def __init__(self, sheet: Sheet, workbook: Workbook) -> None:
        self.images: list[Image] = []
        self._sheet = sheet
        self._workbook = workbook
        self._omissions = workbook.omissions
        self._hidden_rows = Ranges(sheet.hidden_rows)
        self._hidden_columns = Ranges(sheet.hidden_columns)
        self._cells: dict[int, dict[int, Cell]] = {}

    def blocks(self) -> Iterator[Block]:
        """Give the cells from the top down, and each drawing before whatever starts below it."""
        name = one_line(self._sheet.name)
        drawings = deque(sorted(self._sheet.drawings, key=lambda drawing: drawing.area))
        for block in grid_blocks(self._visible_rows(), name):
            continues_table = bool(block.rows) and block.rows[0] != block.place.row
            while drawings and not continues_table and drawings[0].area.top + 1 < block.place.row:
                yield from self._drawing_blocks(drawings.popleft(), name)
            yield block
        for drawing in drawings:
            yield from self._drawing_blocks(drawing, name)

    def _drawing_blocks(self, drawing: Drawing, sheet_name: str) -> list[Block]:
        if self._visible_corner(drawing.area) is None:
            self._omissions.add("hidden shapes")
            return []
        self.images += drawing.images
        place = Place(sheet=sheet_name, row=drawing.area.top + 1)
        return [replace(block, place=place) for block in drawing.blocks]

    def _visible_corner(self, area: Area) -> tuple[int, int] | None:
        row = self._hidden_rows.first_outside(area.top)
        column = self._hidden_columns.first_outside(area.left)
        return (row, column) if row <= area.bottom and column <= area.right else None

    def _visible_rows(self) -> list[Row]:
        merged_areas = self._visible_merged_areas()
        self._read_cells()
        self._spread_merged_cells(merged_areas)
        self._add_controls()

        # A row or a column that is hidden, or that a merged cell covers, is not an empty one between tables.
        filled_areas = [area for area in merged_areas if area.left in self._cells.get(area.top, ())]
        covered_rows = [range(area.top, area.bottom + 1) for area in filled_areas]
        occupied_rows = Ranges([*self._sheet.hidden_rows, *covered_rows])
        positions = self._column_positions(filled_areas)
        rows: list[Row] = []
        for row_index, cells in sorted(self._cells.items()):
            follows_empty_row = bool(rows) and occupied_rows.first_outside(rows[-1].number) < row_index
            if cells:
                placed_cells = {positions[column]: cells[column] for column in sorted(cells)}
                rows.append(Row(row_index + 1, placed_cells, follows_empty_row))
        return rows

    def _visible_merged_areas(self) -> list[Area]:
        """A merged cell shows its value as long as any part of it is visible."""
        areas = []
        for area in self._sheet.merged_areas:
            corner = self._visible_corner(area)
            if corner is None:
                continue
            row, column = corner
            cell = self._sheet.rows.get(area.top, {}).pop(area.left, None)
            if cell is not None:
                self._sheet.rows.setdefault(row, {})[column] = cell
            areas.append(area._replace(top=row, left=column))
        return areas

    def _read_cells(self) -> None:
        hidden_columns = set()
        for row, stored_cells in self._sheet.rows.items():
            if row in self._hidden_rows:
                self._omissions.add("hidden rows", bool(stored_cells))
                continue
            cells = self._cells[row] = {}
            for column, stored_cell in stored_cells.items():
                if self._sheet.hidden_columns and column in self._hidden_columns:
                    hidden_columns.add(column)
                    continue
                text = self._cell_text(stored_cell, self._sheet.icons.get((row, column), ""))
                if text.strip():
                    cells[column] = cell_of(text)
        self._omissions.add("hidden columns", len(hidden_columns))

    def _cell_text(self, cell: StoredCell, icon: str) -> str:
        text = shown_text(cell, is_1904=self._workbook.is_1904)
        if not self._sheet.shows_zeros and cell.value == 0 and cell.value is not False:
            # A format with a section for zero overrules the sheet's setting.
            text = text if cell.style.number_format.count(";") >= 2 else ""
        if cell.value is UNCALCULATED:
            self._omissions.add("formulas that were saved without a value")
        elif not text and not icon and not (isinstance(cell.value, str) and cell.value.isspace()):
            self._omissions.add("values that their format hides")
        elif SYMBOL_GAP in text:
            self._omissions.add("unknown symbols", text.count(SYMBOL_GAP))
        if len(text) > _CHARACTERS_IN_A_CELL:
            self._workbook.spend(len(text) // _CHARACTERS_IN_A_CELL)
        return f"{icon} {text}" if icon else text

    def _used_columns(self) -> list[int]:
        columns: set[int] = set()
        for cells in self._cells.values():
            columns.update(cells)
        return sorted(columns)

    def _spread_merged_cells(self, areas: list[Area]) -> None:
        """Put each merged cell into the rows and the columns of its area that show anything."""
        filled_rows = {row for row, cells in self._cells.items() if cells}
        filled_rows.update(control.row for control in self._sheet.controls)
        used_rows = sorted(row for row in filled_rows if row not in self._hidden_rows)
        used_columns = self._used_columns()
        for area in areas:
            merged_cell = self._cells.get(area.top, {}).get(area.left)
            columns = indexes_between(used_columns, area.left, area.right)
            for row in indexes_between(used_rows, area.top, area.bottom):
                self._workbook.spend(len(columns) or 1)
                self._cover(self._cells.setdefault(row, {}), columns, merged_cell)

    def _cover(self, cells: dict[int, Cell], columns: list[int], merged_cell: Cell | None) -> None:
        for column in columns:
            covered_cell = cells.pop(column, None)
            if covered_cell is not None and covered_cell is not merged_cell:
                self._omissions.add("values behind merged cells")
            if merged_cell is not None:
                cells[column] = merged_cell

    def _add_controls(self) -> None:
        texts: dict[tuple[int, int], list[str]] = {}
        for control in self._sheet.controls:
            texts.setdefault((control.row, control.column), []).append(control.text)
        for (row, column), control_texts in texts.items():
            if row in self._hidden_rows or column in self._hidden_columns:
                self._omissions.add("hidden shapes", len(control_texts))
            else:
                cells = self._cells.setdefault(row, {})
                cells[column] = Cell(" ".join([*control_texts, cells.get(column, EMPTY).text]))

    def _column_positions(self, merged_areas: list[Area]) -> dict[int, int]:
        """Number the used columns, and skip a number wherever an empty column is seen between them."""
        covered_columns = [range(area.left, area.right + 1) for area in merged_areas]
        occupied_columns = Ranges([*self._sheet.hidden_columns, *covered_columns])
        positions = {}
        position = 0
        previous_column = -1
        for column in self._used_columns():
            position += 2 if occupied_columns.first_outside(previous_column + 1) < column else 1
            positions[column] = position
            previous_column = column
        return positions
