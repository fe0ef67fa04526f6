"""Finding the columns of a table that has no grid, and putting each cell under its column."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from citewiki.convert.pdf.lines import Line, Segment, join_segments
from citewiki.convert.pdf.right_to_left import RIGHT_TO_LEFT_LETTER
from citewiki.convert.pdf.table_rows import is_number

_CURRENCIES = frozenset("$€£¥₹")


@dataclass(slots=True)
class Column:
    left: float
    right: float
    has_heading: bool = False
    has_values: bool = False

    def overlap(self, segment: Segment) -> float:
        """A negative result is the distance to the segment."""
        return min(self.right, segment.right) - max(self.left, segment.left)


def cells_of(line: Line) -> list[Segment]:
    """Give the line's segments. A currency or percent sign that stands apart goes with its number."""
    cells: list[Segment] = []
    for segment in line.segments:
        if cells and _are_one_amount(cells[-1].text, segment.text):
            cells[-1] = join_segments([cells[-1], segment])
        else:
            cells.append(segment)
    return cells


def _are_one_amount(left: str, right: str) -> bool:
    return (left in _CURRENCIES and is_number(right)) or (right in ("%", ")") and is_number(left))


def find_columns(body: Sequence[Line], header: Sequence[Line]) -> list[Column]:
    """The lines with the most cells decide, since other lines may have cells that span several columns."""
    columns: list[Column] = []
    for line in sorted(body, key=lambda line: -len(line.segments)):
        _fit_columns(columns, cells_of(line), is_header=False)
    if header:
        fullest = max(reversed(header), key=lambda line: len(line.segments))
        _fit_columns(columns, cells_of(fullest), is_header=True)
    return _with_headings_joined(columns)


def _fit_columns(columns: list[Column], cells: list[Segment], *, is_header: bool) -> None:
    for cell in cells:
        touched = [column for column in columns if column.overlap(cell) > 0]
        if not touched:
            touched = [Column(cell.left, cell.right)]
            columns += touched
            columns.sort(key=lambda column: column.left)
        elif len(touched) == 1 and not is_header and (len(cells) > 1 or touched[0] is columns[0]):
            touched[0].left = min(touched[0].left, cell.left)
            touched[0].right = max(touched[0].right, cell.right)
        for column in touched:
            column.has_heading = column.has_heading or is_header
            column.has_values = column.has_values or not is_header


def _with_headings_joined(columns: list[Column]) -> list[Column]:
    """A heading that is aligned left may not reach its numbers, which are aligned right."""
    absorbed = set()
    for position, column in enumerate(columns):
        if column.has_values:
            continue
        # The first column often has no heading.
        neighbours = columns[max(position - 1, 1) : position + 2] if position else columns[1:2]
        candidates = [other for other in neighbours if not other.has_heading]
        if candidates:
            nearest = min(
                candidates, key=lambda other: max(other.left - column.right, column.left - other.right)
            )
            nearest.left = min(nearest.left, column.left)
            nearest.right = max(nearest.right, column.right)
            nearest.has_heading = True
            absorbed.add(position)
    return [column for position, column in enumerate(columns) if position not in absorbed]


def touched_columns(cell: Segment, columns: list[Column]) -> list[int]:
    """Give the columns that the cell overlaps, or else the nearest one."""
    touched = [index for index, column in enumerate(columns) if column.overlap(cell) > 0]
    return touched or [max(range(len(columns)), key=lambda index: columns[index].overlap(cell))]


def separate_cells(line: Line, columns: list[Column]) -> list[Segment]:
    cells = []
    for segment in cells_of(line):
        cells += _split_at_columns(segment, columns)
    return cells


def _split_at_columns(cell: Segment, columns: list[Column]) -> list[Segment]:
    """Split a segment at the spaces between columns, if numbers there stand as close as words do."""
    touched = touched_columns(cell, columns)
    words = cell.text.split(" ")
    if len(touched) < 2 or len(words) != len(cell.spaces) + 1 or RIGHT_TO_LEFT_LETTER.search(cell.text):
        return [cell]
    edges = [cell.left, *chain.from_iterable(cell.spaces), cell.right]
    groups: dict[int, list[Segment]] = {}
    for word, left, right in zip(words, edges[0::2], edges[1::2], strict=True):
        segment = Segment(word, left, right)
        word_columns = touched_columns(segment, columns)
        if len(word_columns) > 1:
            return [cell]
        groups.setdefault(word_columns[0], []).append(segment)
    pieces = [join_segments(group) for group in groups.values()]
    has_numbers = all(is_number(left.text) or is_number(right.text) for left, right in pairwise(pieces))
    narrowest_space = min((end - start for start, end in cell.spaces), default=0)
    is_wide = all(right.left - left.right > 1.3 * narrowest_space for left, right in pairwise(pieces))
    is_one_word_each = len(pieces) == len(words) == len(touched) > 2
    return pieces if has_numbers or is_wide or is_one_word_each else [cell]


def place_cells(line: Line, columns: list[Column]) -> list[str]:
    """Give one text for each column. A cell that spans several columns stands in the first of them."""
    texts = [""] * len(columns)
    for cell in separate_cells(line, columns):
        touched = touched_columns(cell, columns)
        index = next((index for index in touched if not texts[index]), touched[-1])
        separator = " | " if texts[index][-1:].isdigit() and cell.text[0].isdigit() else " "
        texts[index] = f"{texts[index]}{separator}{cell.text}".strip()
    return texts
