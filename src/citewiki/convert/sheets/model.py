"""What a spreadsheet holds, whichever format it came from. Rows and columns count from 0."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from citewiki.convert.files import SPLIT_IT, ExpansionError
from citewiki.convert.inline.styled_text import PLAIN, TextStyle, gap_mark
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Block, Image

ERROR_CODES = {
    0x00: "#NULL!",
    0x07: "#DIV/0!",
    0x0F: "#VALUE!",
    0x17: "#REF!",
    0x1D: "#NAME?",
    0x24: "#NUM!",
    0x2A: "#N/A",
    0x2B: "#GETTING_DATA",
}
"""The errors by their numbers in Excel's binary formats."""
CENTRED_ACROSS = 6
"""The number of that alignment in the binary formats."""
LOWEST_VISIBLE_TWIPS = 20
NARROWEST_VISIBLE_256THS = 26
"""A row or a column below these sizes counts as hidden. A width is in 256ths of a character."""

_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})?\$?([0-9]{1,8})?")
LAST_INDEX = 2**31
_FREE_CELLS = 500_000
_CELLS_FOR_EACH_BYTE = 20


@dataclass(frozen=True, slots=True)
class Font:
    name: str = ""
    style: TextStyle = PLAIN


@dataclass(frozen=True, slots=True)
class CellStyle:
    number_format: str = "General"
    font: Font = Font()
    is_check_box: bool = False
    is_centred_across: bool = False
    """The text is centred over the empty cells to its right, which looks like a merged cell."""
    is_white_on_white: bool = False
    """The font is white, and the cell has no fill."""


DEFAULT_STYLE = CellStyle()


@dataclass(frozen=True, slots=True)
class RichText:
    runs: tuple[tuple[str, Font | None], ...]
    """A run without a font has that of its cell."""


@dataclass(frozen=True, slots=True)
class ShownText:
    """Text to which no format applies any more, such as an error."""

    text: str
    number: float | None = None
    """The value behind the text, which conditional formats compare."""


UNCALCULATED = ShownText(gap_mark("formula"))
"""A formula that was saved without its value."""

Value = float | bool | str | RichText | ShownText | None


class StoredCell(NamedTuple):
    value: Value
    style: CellStyle = DEFAULT_STYLE


class Area(NamedTuple):
    """A rectangle of cells, with both of its ends."""

    top: int
    left: int
    bottom: int
    right: int


WHOLE_SHEET = Area(0, 0, LAST_INDEX, LAST_INDEX)


def parse_area(reference: str) -> Area | None:
    """Read a reference such as B2, $B$2:$C$9, B:C or 2:9."""
    first, _, last = reference.partition(":")
    start = _REFERENCE.fullmatch(first)
    end = _REFERENCE.fullmatch(last or first)
    if not first or not start or not end:
        return None
    return Area(
        top=int(start[2]) - 1 if start[2] else 0,
        left=column_index(start[1]) if start[1] else 0,
        bottom=int(end[2]) - 1 if end[2] else LAST_INDEX,
        right=column_index(end[1]) if end[1] else LAST_INDEX,
    )


def column_index(letters: str) -> int:
    number = 0
    for letter in letters[:3].upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


class Ranges:
    """A set of rows or columns, whose cost does not depend on how many of them a range claims."""

    def __init__(self, ranges: Iterable[range]) -> None:
        self._starts: list[int] = []
        self._stops: list[int] = []
        for indexes in sorted(filter(None, ranges), key=lambda indexes: indexes.start):
            if self._stops and indexes.start <= self._stops[-1]:
                self._stops[-1] = max(self._stops[-1], indexes.stop)
            else:
                self._starts.append(indexes.start)
                self._stops.append(indexes.stop)

    def __contains__(self, index: int) -> bool:
        return self.first_outside(index) != index

    def first_outside(self, index: int) -> int:
        """Find the first index from this one on that is not in the set."""
        position = bisect_right(self._starts, index) - 1
        return max(index, self._stops[position]) if position >= 0 else index


def indexes_between(sorted_indexes: list[int], first: int, last: int) -> list[int]:
    return sorted_indexes[bisect_left(sorted_indexes, first) : bisect_right(sorted_indexes, last)]


@dataclass(frozen=True, slots=True)
class Drawing:
    """A text box, a picture or a chart that floats over the cells."""

    area: Area
    blocks: list[Block]
    images: list[Image] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Control:
    """A check box or a similar form control, which is read as part of the cell that it lies on."""

    row: int
    column: int
    text: str


@dataclass(slots=True)
class Sheet:
    name: str
    rows: dict[int, dict[int, StoredCell]] = field(default_factory=dict)
    merged_areas: list[Area] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    shows_zeros: bool = True
    drawings: list[Drawing] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)
    page_headers: list[str] = field(default_factory=list)
    page_footers: list[str] = field(default_factory=list)
    icons: dict[tuple[int, int], str] = field(default_factory=dict)
    """What a conditional format draws before the value, by row and column."""
    restyled_areas: list[Area] = field(default_factory=list)
    """Where something other than a cell's style, such as a conditional format, may change its colours."""

    def add_cell(self, row: int, column: int, value: Value, style: CellStyle = DEFAULT_STYLE) -> None:
        """Cells come row by row, from the left. An empty one is not kept."""
        if value is not None and value != "":
            self.rows.setdefault(row, {})[column] = StoredCell(value, style)
        elif style.is_centred_across:
            self._widen_centred_text(row, column)

    def value_at(self, row: int, column: int) -> Value:
        cell = self.rows.get(row, {}).get(column)
        return cell.value if cell else None

    def _widen_centred_text(self, row: int, column: int) -> None:
        left_cell = self.rows.get(row, {}).get(column - 1)
        if left_cell and left_cell.style.is_centred_across:
            self.merged_areas.append(Area(row, column - 1, row, column))
        elif self.merged_areas and self.merged_areas[-1][2:] == (row, column - 1):
            self.merged_areas[-1] = self.merged_areas[-1]._replace(right=column)


class Workbook:
    """What the sheets of one file share."""

    def __init__(self, file_size: int) -> None:
        self.is_1904 = False
        self.omissions = Omissions()
        self._cells_left = _FREE_CELLS + _CELLS_FOR_EACH_BYTE * file_size

    def spend(self, cell_count: int) -> None:
        """Count the cells that a repeat or a range covers, so that work grows with the file's size."""
        self._cells_left -= cell_count
        if self._cells_left < 0:
            raise ExpansionError("its repeated cells make it far larger than the file", SPLIT_IT)

    def mark_gap(self, what: str) -> str:
        """Report one thing that text cannot hold, and give the mark that stands in its place."""
        self.omissions.add(f"{what}s that could not be read")
        return gap_mark(what)


class CellFinder:
    """Finds the cells of an area without walking through its empty places."""

    def __init__(self, sheet: Sheet, workbook: Workbook) -> None:
        self._workbook = workbook
        self._columns_by_row = {row: sorted(cells) for row, cells in sheet.rows.items()}
        self._rows = sorted(sheet.rows)

    def places_in(self, areas: Iterable[Area]) -> Iterator[tuple[int, int]]:
        for area in areas:
            for row in indexes_between(self._rows, area.top, area.bottom):
                columns = indexes_between(self._columns_by_row[row], area.left, area.right)
                self._workbook.spend(len(columns) or 1)
                for column in columns:
                    yield row, column
