"""Assembles RTF's flat run of paragraphs, cell ends and row ends into paragraphs and nested tables."""

from bisect import bisect_left
from dataclasses import dataclass, field

from lxml import etree

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.rtf.elements import add_element
from citewiki.convert.rtf.formatting import Formatting
from citewiki.convert.rtf.old_lists import OldList

_DEEPEST_TABLE = 30
_CELL_SETTINGS = {
    "clmgf": ("hMerge", "restart"),
    "clmrg": ("hMerge", "continue"),
    "clvmgf": ("vMerge", "restart"),
    "clvmrg": ("vMerge", "continue"),
    "cldel": ("cellDel", "1"),
}
ROW_CONTROLS = {"cellx", "trleft", "trhdr", *_CELL_SETTINGS}


@dataclass
class RowLayout:
    """The description of a row, which holds for the following rows until it is given anew."""

    left_edge: int = 0
    right_edges: list[int] = field(default_factory=list)
    cell_settings: list[dict[str, str]] = field(default_factory=lambda: [{}])
    is_header: bool = False

    def follow(self, name: str, number: int) -> None:
        if name == "cellx":
            self.right_edges.append(number)
            self.cell_settings.append({})
        elif name == "trleft":
            self.left_edge = number
        elif name == "trhdr":
            self.is_header = True
        else:
            tag, setting = _CELL_SETTINGS[name]
            self.cell_settings[-1][tag] = setting


@dataclass
class _Row:
    element: Element
    edges: list[int]


@dataclass
class _OpenTable:
    rows: list[_Row] = field(default_factory=list)
    cells: list[Element] = field(default_factory=list)
    content: list[Element] = field(default_factory=list)


class Story:
    """The main text, a note, a text box, a header or a footer, while it is being read."""

    def __init__(self, container: Element) -> None:
        self.container = container
        self.paragraph = etree.Element("p")
        self.layout = RowLayout()
        self.nested_layout = RowLayout()
        self.last_formatting = Formatting()
        """It holds for a last paragraph that has no end of its own."""
        self.stored_label: str | None = None
        self.last_old_list: OldList | None = None
        self.field_start: Element | None = None
        self.has_automatic_mark = False
        self._tables: list[_OpenTable] = []

    def end_paragraph(self, depth: int) -> None:
        """`depth` counts the tables that the paragraph stands in."""
        # Some programs do not mark the paragraphs of a row that has begun as part of its table.
        is_in_row = bool(self._tables and self._tables[0].cells)
        self._go_to_depth(max(depth, is_in_row))
        self._add(self.paragraph)
        self.paragraph = etree.Element("p")

    def end_cell(self, depth: int) -> None:
        self.end_paragraph(depth)
        self._close_cell()

    def end_row(self, depth: int) -> None:
        self._go_to_depth(depth)
        self._close_row()

    def close(self) -> None:
        self._go_to_depth(0)

    def _add(self, element: Element) -> None:
        (self._tables[-1].content if self._tables else self.container).append(element)

    def _go_to_depth(self, depth: int) -> None:
        while len(self._tables) < min(depth, _DEEPEST_TABLE):
            self._tables.append(_OpenTable())
        while len(self._tables) > max(depth, 0):
            if self._tables[-1].cells:
                self._close_row()
            table = self._tables.pop()
            if table.rows:
                self._add(_table_element(table.rows))
            # Paragraphs that no cell's end follows are ordinary text.
            for element in table.content:
                self._add(element)

    def _close_cell(self) -> None:
        table = self._tables[-1]
        table.cells.append(etree.Element("tc"))
        table.cells[-1].extend(table.content)
        table.content = []

    def _close_row(self) -> None:
        table = self._tables[-1]
        layout = self.layout if len(self._tables) == 1 else self.nested_layout
        row = etree.Element("tr")
        add_element(row, "trPr/tblHeader", int(layout.is_header))
        for cell, settings in zip(table.cells, layout.cell_settings, strict=False):
            for tag, setting in settings.items():
                add_element(cell, f"tcPr/{tag}", setting)
        edges = [layout.left_edge]
        for index in range(len(table.cells)):
            stated_edge = layout.right_edges[index] if index < len(layout.right_edges) else edges[-1]
            edges.append(max(stated_edge, edges[-1] + 1))
        row.extend(table.cells)
        table.rows.append(_Row(row, edges))
        table.cells = []


def _table_element(rows: list[_Row]) -> Element:
    """RTF has no grid. A cell spans as many columns as other rows have borders within it."""
    all_edges: set[int] = set()
    for row in rows:
        all_edges.update(row.edges)
    grid = sorted(all_edges)
    table = etree.Element("tbl")
    for row in rows:
        columns = [bisect_left(grid, edge) for edge in row.edges]
        add_element(row.element.find("trPr"), "gridBefore", columns[0])
        for index, cell in enumerate(row.element.iterfind("tc")):
            add_element(cell, "tcPr/gridSpan", columns[index + 1] - columns[index])
        table.append(row.element)
    return table
