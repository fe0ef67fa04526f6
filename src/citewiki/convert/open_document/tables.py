"""Reads an OpenDocument table in a text or on a slide."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from citewiki.convert.office.conversion import Conversion
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.package_parts import local_name
from citewiki.convert.open_document.names import TABLE, whole_number
from citewiki.convert.tables.block_tables import BlockCell
from citewiki.core.records.documents import Block

_MOST_COLUMNS = 1024
"""A count of repeats often only fills the row to the width of a sheet."""
_GROUPS = ("table-{}s", "table-header-{}s", "table-{}-group")


@dataclass(slots=True)
class TableContent:
    rows: list[list[BlockCell]] = field(default_factory=list)
    """A row lists only the cells that start in it."""
    cells_by_position: dict[tuple[int, int], BlockCell] = field(default_factory=dict)
    header_rows: int = 0
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)


class TableReader:
    def __init__(self, read_blocks: Callable[[Element], list[Block]], conversion: Conversion) -> None:
        self._read_blocks = read_blocks
        self._conversion = conversion

    def blocks(self, table: Element) -> list[Block]:
        content = self.content(table)
        return self._conversion.tables.blocks(
            content.rows,
            header_rows=content.header_rows,
            hidden_rows=content.hidden_rows,
            hidden_columns=content.hidden_columns,
        )

    def content(self, table: Element) -> TableContent:
        content = TableContent(hidden_columns=_hidden_columns(table))
        for row, is_hidden in lines_of(table, "row"):
            is_header = row.getparent().tag == f"{TABLE}table-header-rows"
            if is_header and content.header_rows == len(content.rows):
                content.header_rows += 1
            self._add_row(content, row, is_hidden)
        self._conversion.omissions.add("hidden rows", len(content.hidden_rows))
        self._conversion.omissions.add("hidden columns", len(content.hidden_columns))
        return content

    def _add_row(self, content: TableContent, row: Element, is_hidden: bool) -> None:
        cells = self._cells(row)
        for column, cell in cells.items():
            content.cells_by_position[len(content.rows), column] = cell
        repeats = whole_number(row, f"{TABLE}number-rows-repeated")
        if not any(cell.blocks for cell in cells.values()):
            # Empty rows are kept only as far as a merged cell is likely to reach into them.
            repeats = min(repeats, 20)
        for cell in cells.values():
            self._conversion.tables.count_repeats(cell, repeats - 1)
        for _ in range(repeats):
            if is_hidden:
                content.hidden_rows.add(len(content.rows))
            content.rows.append(list(cells.values()))

    def _cells(self, row: Element) -> dict[int, BlockCell]:
        """The cells by their columns. What a covered cell holds lies under a merged cell, and is not seen."""
        cells = {}
        column = 0
        for element in row.iterchildren("{*}table-cell", "{*}covered-table-cell"):
            repeats = whole_number(element, f"{TABLE}number-columns-repeated")
            if local_name(element) == "covered-table-cell":
                self._conversion.omissions.add("covered cells", bool("".join(element.itertext()).strip()))
                column += repeats
                continue
            cell = BlockCell(
                self._read_blocks(element),
                row_span=whole_number(element, f"{TABLE}number-rows-spanned"),
                column_span=whole_number(element, f"{TABLE}number-columns-spanned"),
            )
            if not cell.blocks:
                repeats = min(repeats, 1 if element.getnext() is None else _MOST_COLUMNS)
            self._conversion.tables.count_repeats(cell, repeats - 1)
            for _ in range(repeats):
                cells[column] = replace(cell, blocks=list(cell.blocks))
                column += 1
        return cells


def lines_of(parent: Element, line: str, is_hidden: bool = False) -> Iterator[tuple[Element, bool]]:
    """Each "row" or each "column", through any groups of them, and whether it is hidden."""
    groups = [pattern.format(line) for pattern in _GROUPS]
    for child in parent:
        name = local_name(child)
        if name == f"table-{line}":
            yield child, is_hidden or child.get(f"{TABLE}visibility", "visible") != "visible"
        elif name in groups:
            yield from lines_of(child, line, is_hidden or child.get(f"{TABLE}display") == "false")


def _hidden_columns(table: Element) -> set[int]:
    hidden: set[int] = set()
    start = 0
    for column, is_hidden in lines_of(table, "column"):
        end = start + whole_number(column, f"{TABLE}number-columns-repeated")
        if is_hidden:
            hidden.update(range(start, min(end, _MOST_COLUMNS)))
        start = end
    return hidden
