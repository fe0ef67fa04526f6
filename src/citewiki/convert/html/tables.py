"""The rows and cells of an HTML table, and whether it holds data or only lays a page out."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml.html import HtmlElement

from citewiki.convert.html.appearance import Appearance
from citewiki.convert.html.parsing import TextSize, integer_attribute

_TABLE_ROLES = ("table", "grid", "treegrid")
_CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")
_LONGEST_CELL = 3000
_LONGEST_CELL_IN_LAYOUT = 200
"""Characters. Mail marks all its tables as layout, also those that list items and prices."""


@dataclass
class Row:
    element: HtmlElement
    cells: list[HtmlElement] = field(default_factory=list)
    rows_left: int = 1
    """The rows from this one to the end of its group, beyond which no cell reaches."""

    @property
    def is_header(self) -> bool:
        if self.element.getparent().tag == "thead":
            return True
        filled_cells = [cell for cell in self.cells if len(cell) or (cell.text or "").strip()]
        return len(self.cells) > 1 and bool(filled_cells) and all(map(_is_heading, filled_cells))

    def spans(self, cell: HtmlElement) -> tuple[int, int]:
        """Give the rows and the columns that a cell spans. A span of 0 rows reaches the group's end."""
        row_span = integer_attribute(cell, "rowspan", integer_attribute(cell, "aria-rowspan", 1))
        column_span = integer_attribute(cell, "colspan", integer_attribute(cell, "aria-colspan", 1))
        return min(row_span or self.rows_left, self.rows_left), column_span


@dataclass
class Table:
    rows: list[Row] = field(default_factory=list)
    others: list[HtmlElement | str] = field(default_factory=list)
    """What is in no shown cell: the caption, hidden rows and cells, and stray text."""

    @property
    def header_rows(self) -> int:
        return next((index for index, row in enumerate(self.rows) if not row.is_header), 1)


def is_table(element: HtmlElement, appearance: Appearance) -> bool:
    return element.tag == "table" or element.get("role") in _TABLE_ROLES or appearance.display == "table"


def read_data_table(
    element: HtmlElement, appearances: dict[HtmlElement, Appearance], sizes: dict[HtmlElement, TextSize]
) -> Table | None:
    """Give the table's parts, or None if it only lays the page out."""
    table = Table()
    _collect(element, table, None, appearances)
    if not _holds_data(element, table, sizes):
        return None
    for index in range(len(table.rows) - 2, -1, -1):
        row, next_row = table.rows[index : index + 2]
        if row.element.getparent() is next_row.element.getparent():
            row.rows_left = next_row.rows_left + 1
    group_order = {"thead": 0, "tfoot": 2}
    table.rows.sort(key=lambda row: group_order.get(row.element.getparent().tag, 1))
    return table


def _collect(
    parent: HtmlElement, table: Table, row: Row | None, appearances: dict[HtmlElement, Appearance]
) -> None:
    for child in _text_and_children(parent):
        if isinstance(child, str) or appearances[child].is_removed or child.tag == "caption":
            table.others.append(child)
            continue
        display = appearances[child].display
        role = child.get("role")
        if row is not None and (child.tag in ("td", "th") or role in _CELL_ROLES or display == "table-cell"):
            row.cells.append(child)
        elif child.tag == "tr" or role == "row" or display == "table-row":
            table.rows.append(Row(child))
            _collect(child, table, table.rows[-1], appearances)
        elif child.tag in ("thead", "tbody", "tfoot", "form", "div", "font") and len(child):
            _collect(child, table, row, appearances)
        else:
            table.others.append(child)


def _text_and_children(parent: HtmlElement) -> Iterator[HtmlElement | str]:
    if (parent.text or "").strip():
        yield parent.text
    for child in parent:
        yield child
        if (child.tail or "").strip():
            yield child.tail


def _is_heading(cell: HtmlElement) -> bool:
    return bool(cell.tag == "th" or cell.get("role") == "columnheader")


def _holds_data(element: HtmlElement, table: Table, sizes: dict[HtmlElement, TextSize]) -> bool:
    if len(table.rows) < 2 or all(len(row.cells) < 2 for row in table.rows):
        return False
    cells = []
    full_row_count = 0
    for row in table.rows:
        cells += row.cells
        if sum(sizes[cell].length > 0 for cell in row.cells) > 1:
            full_row_count += 1
    is_marked_as_layout = element.get("role") in ("presentation", "none") or "ltx_eqn" in element.get(
        "class", ""
    )
    longest_cell = max(sizes[cell].length for cell in cells)
    if any(map(_is_heading, cells)) and not is_marked_as_layout:
        return next(element.iterdescendants("h1", "pre"), None) is None
    if next(element.iterdescendants("table", "h1", "h2", "h3", "pre"), None) is not None:
        return False
    if not is_marked_as_layout:
        return longest_cell <= _LONGEST_CELL
    return full_row_count > 1 and longest_cell <= _LONGEST_CELL_IN_LAYOUT
