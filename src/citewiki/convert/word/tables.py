"""Lays out Word's tables, with their merged cells and header rows."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from citewiki.convert.blocks import text_of
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.omissions import Omissions
from citewiki.convert.tables.merged_cells import Cell, lay_out, table_blocks
from citewiki.convert.word.markup import integer, is_on, is_true, value
from citewiki.convert.word.styles import CellStyle
from citewiki.core.records.documents import CELL_SEPARATOR, Block

_MOST_HEADER_ROWS = 4
"""Authors who mark more rows than this as the header have marked the data too."""
_LOOK_BITS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}

CellReader = Callable[[Element, CellStyle | None], list[Block]]
"""Reads a cell's content. It gets no style if the table only arranges the page."""


@dataclass
class _PlacedCell:
    start: int
    end: int
    blocks: list[Block]
    row_span: int = 1


class Tables:
    def __init__(self, read_cell: CellReader, omissions: Omissions) -> None:
        self._read_cell = read_cell
        self._omissions = omissions

    def blocks(self, element: Element) -> list[Block]:
        all_rows = element.findall("tr")
        rows = [row for row in all_rows if not is_on(row, "trPr/hidden")]
        self._omissions.add("hidden rows", len(all_rows) - len(rows))
        blocks: list[Block] = []
        if _is_layout(rows):
            for row in rows:
                for cell in row.iterfind("tc"):
                    blocks += self._read_cell(cell, None)
            return blocks
        placed_rows = self._place_cells(element, rows)
        for placed_row in placed_rows:
            for placed_cell in placed_row:
                blocks += placed_cell.blocks
        grid = lay_out(_cells_in_columns(placed_rows))
        header_rows = len(list(takewhile(lambda row: is_on(row, "trPr/tblHeader"), rows)))
        if header_rows > _MOST_HEADER_ROWS or header_rows == len(rows):
            header_rows = 1
        links: list[str] = []
        for inner in blocks:
            links += inner.links
        images = [inner for inner in blocks if inner.kind == "image"]
        return [*table_blocks(grid, header_rows, links=links), *images]

    def _place_cells(self, element: Element, rows: list[Element]) -> list[list[_PlacedCell]]:
        """Give the cells that start in each row, with their places on the table's grid."""
        style_id = value(element, "tblPr/tblStyle")
        look = _look(element.find("tblPr/tblLook"))
        placed_rows = []
        cells_above: dict[int, _PlacedCell] = {}
        for row_index, row in enumerate(rows):
            placed_row: list[_PlacedCell] = []
            cells_here = {}
            start = max(integer(value(row, "trPr/gridBefore")), 0)
            cells = row.findall("tc")
            for cell_index, cell in enumerate(cells):
                end = start + max(integer(value(cell, "tcPr/gridSpan")), 1)
                above = cells_above.get(start)
                if above and above.end >= end and _continues(cell, "vMerge"):
                    above.row_span += 1
                    cells_here[start] = above
                    self._count_covered_text(cell)
                elif _continues(cell, "hMerge") and cell_index:
                    self._count_covered_text(cell)
                    if placed_row and placed_row[-1].end == start:
                        placed_row[-1].end = end
                else:
                    regions = _regions(look, row_index, len(rows), cell_index, len(cells))
                    cells_here[start] = _PlacedCell(
                        start, end, self._read_cell(cell, CellStyle(style_id, regions))
                    )
                    placed_row.append(cells_here[start])
                start = end
            placed_rows.append(placed_row)
            cells_above = cells_here
        return placed_rows

    def _count_covered_text(self, cell: Element) -> None:
        """Word does not show what a cell holds once it is merged into its neighbour."""
        has_text = any((text.text or "").strip() for text in cell.iter("t"))
        self._omissions.add("passages of hidden text", int(has_text))


def _continues(cell: Element, merge: str) -> bool:
    return cell.find(f"tcPr/{merge}") is not None and value(cell, f"tcPr/{merge}") != "restart"


def _is_layout(rows: list[Element]) -> bool:
    """One column is a frame around text. One row of tables or of long texts is a page set in columns."""
    if all(len(row.findall("tc")) < 2 for row in rows):
        return True
    if len(rows) > 1:
        return False
    return any(cell.find("tbl") is not None or len(cell.findall("p")) > 3 for cell in rows[0].iterfind("tc"))


def _look(settings: Element | None) -> set[str]:
    """Give the options that say which regions of the table's style apply."""
    if settings is None:
        return {"firstRow", "firstColumn"}
    try:
        bits = int(settings.get("val", "0"), 16)
    except ValueError:
        bits = 0
    return {name for name, bit in _LOOK_BITS.items() if bits & bit or is_true(settings.get(name))}


def _regions(look: set[str], row: int, row_count: int, column: int, column_count: int) -> frozenset[str]:
    applies = {
        "wholeTable": True,
        "firstRow": "firstRow" in look and row == 0,
        "lastRow": "lastRow" in look and row == row_count - 1,
        "firstCol": "firstColumn" in look and column == 0,
        "lastCol": "lastColumn" in look and column == column_count - 1,
    }
    row_band = (row - ("firstRow" in look)) % 2 + 1
    column_band = (column - ("firstColumn" in look)) % 2 + 1
    applies[f"band{row_band}Horz"] = "noHBand" not in look and not applies["firstRow"]
    applies[f"band{column_band}Vert"] = "noVBand" not in look and not applies["firstCol"]
    return frozenset(region for region, is_applied in applies.items() if is_applied)


def _seen_columns(rows: list[list[_PlacedCell]]) -> list[int]:
    """Choose the fewest columns of the grid that give each cell one.

    Where the borders of two rows miss each other slightly, Word adds a sliver of a column that nobody sees.
    """
    spans: set[tuple[int, int]] = set()
    for row in rows:
        spans.update((cell.end, cell.start) for cell in row)
    columns: list[int] = []
    for end, start in sorted(spans):
        if not columns or columns[-1] < start:
            columns.append(end - 1)
    return columns


def _cells_in_columns(rows: list[list[_PlacedCell]]) -> Iterator[list[Cell]]:
    columns = _seen_columns(rows)
    hanging: list[tuple[int, int]] = []
    for row_index, row in enumerate(rows):
        hanging = [(start, last_row) for start, last_row in hanging if last_row >= row_index]
        first_start = min([cell.start for cell in row[:1]] + [start for start, _ in hanging], default=0)
        indent = bisect_left(columns, first_start)
        cells = [Cell("", column_span=indent)] if indent else []
        for cell in row:
            column_span = bisect_left(columns, cell.end) - bisect_left(columns, cell.start)
            cells.append(Cell(_cell_text(cell.blocks), cell.row_span, column_span))
            hanging.append((cell.start, row_index + cell.row_span - 1))
        yield cells


def _cell_text(blocks: list[Block]) -> str:
    pieces: list[str] = []
    for inner in blocks:
        text = "" if inner.kind == "image" else _text_in_cell(inner).strip()
        if not text:
            continue
        if pieces:
            # With only a space between them, the numbers of two lines would read as one.
            pieces.append("; " if pieces[-1][-1].isdigit() and text[0].isdigit() else " ")
        pieces.append(text)
    return "".join(pieces)


def _text_in_cell(inner: Block) -> str:
    if inner.kind == "table":
        return "; ".join(row.replace(CELL_SEPARATOR, ", ") for row in inner.sentences)
    return f"{inner.number}. {text_of(inner)}" if inner.number else text_of(inner)
