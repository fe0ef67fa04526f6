"""Finding the cells that the shapes and the form controls of an OpenDocument sheet lie on."""

from bisect import bisect_right

from citewiki.convert.blocks import text_of
from citewiki.convert.office.conversion import Conversion
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.open_document.drawings import DrawingReader
from citewiki.convert.open_document.lengths import to_points
from citewiki.convert.open_document.names import DRAW, SVG, TABLE
from citewiki.convert.sheets.model import LAST_INDEX, Area, Control, Drawing, Sheet, parse_area


class Axis:
    """Where the rows or the columns of a sheet lie, in points."""

    def __init__(self) -> None:
        self._first_indexes = [0]
        self._positions = [0.0]
        self._sizes: list[float] = []

    def extend(self, count: int, size: float) -> None:
        self._sizes.append(size)
        self._first_indexes.append(self._first_indexes[-1] + count)
        self._positions.append(self._positions[-1] + count * size)

    def index_at(self, anchor: int, offset: float) -> int:
        """Find the row or the column that lies at this distance from the start of another."""
        run = bisect_right(self._first_indexes, anchor) - 1
        if run == len(self._sizes) or not 0 < offset < LAST_INDEX:
            return anchor
        position = self._positions[run] + (anchor - self._first_indexes[run]) * self._sizes[run] + offset
        run = bisect_right(self._positions, position) - 1
        if run == len(self._sizes):
            return self._first_indexes[run]
        return self._first_indexes[run] + int((position - self._positions[run]) / self._sizes[run])


class SheetShapes:
    """Collects one sheet's shapes, which can be placed once all its rows are known."""

    def __init__(self, reader: DrawingReader, conversion: Conversion) -> None:
        self.rows = Axis()
        self.columns = Axis()
        self._reader = reader
        self._conversion = conversion
        self._shapes: list[tuple[Element, int, int]] = []

    def add(self, shape: Element, row: int = 0, column: int = 0) -> None:
        """A shape that is anchored to the page measures its place from the first cell."""
        self._shapes.append((shape, row, column))

    def place_on(self, sheet: Sheet) -> None:
        for shape, anchor_row, anchor_column in self._shapes:
            blocks = [block for block in self._reader.blocks(shape) if text_of(block).strip()]
            top = to_points(shape.get(f"{SVG}y"))
            if shape.tag == f"{DRAW}control":
                row = self.rows.index_at(anchor_row, top + to_points(shape.get(f"{SVG}height")) / 2)
                # The box itself lies a little to the right of the control's edge.
                column = self.columns.index_at(anchor_column, to_points(shape.get(f"{SVG}x")) + 5)
                sheet.controls += [Control(row, column, text_of(block)) for block in blocks]
            elif blocks:
                row = self.rows.index_at(anchor_row, top)
                end = parse_area(shape.get(f"{TABLE}end-cell-address", "").rpartition(".")[2])
                if end is None:
                    area = Area(row, anchor_column, LAST_INDEX, LAST_INDEX)
                else:
                    area = Area(
                        min(row, end.bottom), anchor_column, end.bottom, max(anchor_column, end.right)
                    )
                sheet.drawings.append(Drawing(area, blocks, self._conversion.images))
            self._conversion.images = []
