"""Building tables of a binary Word file's paragraphs, which only say how deep they lie and what they end."""

import struct
from dataclasses import dataclass

from citewiki.convert.legacy_word.properties import Properties, Property, number_of
from citewiki.convert.legacy_word.streams import number_at
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.rtf.elements import add_element

CELL_MARK = "\x07"

_DEEPEST_TABLE = 30
_CELL_SETTINGS_SIZE = 20
_LEFTMOST_EDGE = -32768
_VERTICAL_MERGES = {1: "continue", 3: "restart"}


@dataclass(slots=True)
class _OpenTable:
    element: Element
    row: Element | None = None
    cell: Element | None = None

    def open_cell(self) -> Element:
        if self.row is None:
            self.row = add_element(self.element, "tr")
        if self.cell is None:
            self.cell = add_element(self.row, "tc")
        return self.cell


class TableBuilder:
    def __init__(self, container: Element) -> None:
        self._container = container
        self._tables: list[_OpenTable] = []

    def end_row(self, properties: Properties, *, is_deleted: bool) -> None:
        """The mark that ends a row is no paragraph, and holds the row's layout."""
        del self._tables[_depth(properties) :]
        if not self._tables or self._tables[-1].row is None:
            return
        table = self._tables[-1]
        _add_layout(table.row, properties, is_deleted)
        table.row = None
        table.cell = None

    def add_paragraph(self, properties: Properties, mark: str) -> Element:
        depth = _depth(properties)
        del self._tables[depth:]
        while len(self._tables) < depth:
            self._tables.append(_OpenTable(add_element(self._innermost_container(), "tbl")))
        paragraph = add_element(self._innermost_container(), "p")
        if self._tables and (mark == CELL_MARK or number_of(properties, Property.ENDS_INNER_CELL)):
            self._tables[-1].cell = None
        return paragraph

    def _innermost_container(self) -> Element:
        return self._tables[-1].open_cell() if self._tables else self._container


def ends_row(properties: Properties) -> bool:
    return bool(number_of(properties, Property.ENDS_ROW) or number_of(properties, Property.ENDS_INNER_ROW))


def _depth(properties: Properties) -> int:
    depth = number_of(properties, Property.TABLE_DEPTH) or number_of(properties, Property.IS_IN_TABLE)
    return min(depth, _DEEPEST_TABLE)


def _add_layout(row: Element, properties: Properties, is_deleted: bool) -> None:
    """Each twip counts as a column of the grid, and the reader of the markup joins those that nobody sees."""
    cells = list(row)
    row_settings = add_element(row, "trPr")
    if is_deleted:
        add_element(row_settings, "del")
    if number_of(properties, Property.IS_HEADER_ROW):
        add_element(row_settings, "tblHeader")
    layout = properties.get(Property.ROW_LAYOUT, b"")
    count = number_at(layout, 0, 1)
    settings_offset = 3 + 2 * count
    if len(layout) < settings_offset:
        return
    edges = struct.unpack_from(f"<{count + 1}h", layout, 1)
    add_element(row_settings, "gridBefore", edges[0] - _LEFTMOST_EDGE)
    follows_merged_cell = False
    for index, cell in enumerate(cells[:count]):
        flags = number_at(layout, settings_offset + _CELL_SETTINGS_SIZE * index, 2)
        settings = add_element(cell, "tcPr")
        add_element(settings, "gridSpan", edges[index + 1] - edges[index])
        if flags >> 5 & 3 in _VERTICAL_MERGES:
            add_element(settings, "vMerge", _VERTICAL_MERGES[flags >> 5 & 3])
        # Versions of Word differ in which bit marks the first of merged cells. The others are empty.
        if flags & 3 and follows_merged_cell and cell.find(".//t") is None:
            add_element(settings, "hMerge", "continue")
        follows_merged_cell = bool(flags & 3)
