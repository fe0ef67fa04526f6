"""Turning a table with merged cells into rows that can each be read alone, under one header row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from citewiki.convert.blocks import NOWHERE, block, table
from citewiki.convert.files import SPLIT_IT, ExpansionError
from citewiki.core.records.documents import Block, Place
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import shorten

WIDEST_SPAN = 200
"""Columns. A file can claim any span, and the rows must not grow with that claim."""
_FREE_PLACES = 200_000
_PLACES_FOR_EACH_CELL = 50
_LONGEST_REPEAT = 300
"""Characters. A longer text is whole only in the row and the column where it starts."""
_TALLEST_HEADER = 6
_LONGEST_SUBHEADING = 40
_FIGURE = lazy_compile(r"(?:\p{Lu}{3} |\p{Lu}{1,2}\p{Sc})?[^\p{L}\d]*+\d\P{L}*+(?:\p{L}\P{L}*+){0,3}")
_YEAR = lazy_compile(r"(?:19|20)\d\d(?:[-/–]\d\d(?:\d\d)?)?\D{0,5}")


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """A cell as it is drawn. A merged cell is one object that fills several places of a grid."""

    text: str
    row_span: int = 1
    column_span: int = 1


Grid = list[list[Cell]]
EMPTY = Cell("")
"""What stands in a place that no cell fills."""


def is_figure(text: str) -> bool:
    """Tell a number, an amount or a date from words. A short unit or a currency's code may go with it."""
    return bool(_FIGURE.fullmatch(text.strip()))


def lay_out(rows: Iterable[Iterable[Cell]]) -> Grid:
    """Place cells as HTML does: a row lists only the cells that start in it."""
    grid: Grid = []
    hanging: dict[int, tuple[Cell, int]] = {}
    places_left = _FREE_PLACES
    for row_index, cells in enumerate(rows):
        hanging = {column: entry for column, entry in hanging.items() if entry[1] > row_index}
        placed = {column: cell for column, (cell, _end) in hanging.items()}
        column = 0
        for cell in cells:
            places_left += _PLACES_FOR_EACH_CELL
            while column in placed:
                column += 1
            for _ in range(min(max(cell.column_span, 1), WIDEST_SPAN)):
                placed[column] = cell
                hanging[column] = (cell, row_index + cell.row_span)
                column += 1
        width = max(placed, default=-1) + 1
        places_left -= width
        if places_left < 0:
            raise ExpansionError("its merged cells make a table far larger than the file", SPLIT_IT)
        grid.append([placed.get(index, EMPTY) for index in range(width)])
    return grid


def table_blocks(
    grid: Grid, header_rows: int = 0, place: Place = NOWHERE, links: Iterable[str] = ()
) -> list[Block]:
    """Give each title that is merged across the table as a paragraph, and then the table."""
    grid = _without_layout_lines(grid)
    title_count = _count_titles(grid)
    titles = [block("paragraph", row[0].text, place) for row in grid[:title_count]]
    return [*titles, table(_readable_rows(grid, header_rows)[title_count:], place, links)]


def _readable_rows(grid: Grid, header_rows: int = 0) -> list[list[str]]:
    """Give any titles, the header as one row, and the other rows with the merged cells that reach into them.

    `header_rows` is what the file itself declares. The merged cells of the first rows can extend it.
    """
    grid = _without_layout_lines(grid)
    if not grid:
        return []
    start = _count_titles(grid)
    end = start + max(count_header_rows(grid[start:]), min(header_rows, len(grid) - 1) - start)
    rows = [row_texts(row) for row in grid[:start]]
    rows.append(joined_header(grid[start:end]))
    for index in range(end, len(grid)):
        rows.append(row_texts(grid[index], grid[index - 1]))
    return rows


def count_header_rows(grid: Grid) -> int:
    """Count the rows from the top that make up one header. At least one row of data follows them."""
    count = 1
    while count < min(len(grid) - 1, _TALLEST_HEADER):
        if not _continues_header(grid[count - 1], grid[count], grid[count + 1 : count + _TALLEST_HEADER]):
            break
        count += 1
    return count


def joined_header(rows: Grid) -> list[str]:
    """Give each column the headings that stand above it, from the top down."""
    if len(rows) == 1 and _count_filled(rows[0]) == 1:
        return row_texts(rows[0])
    headings = []
    seen: set[Cell] = set()
    for column in range(max(len(row) for row in rows)):
        cells = dict.fromkeys(row[column] for row in rows if column < len(row))
        texts = [_repeated_text(cell) if cell in seen else cell.text for cell in cells]
        headings.append(", ".join(text.strip() for text in texts if text.strip()))
        seen.update(cells)
    return headings


def row_texts(row: Sequence[Cell], row_above: Sequence[Cell] = ()) -> list[str]:
    """A value holds for each column that it spans. A label that opens the row, or a note, is given once."""
    texts = []
    is_note = _count_filled(row) == 1
    for column, cell in enumerate(row):
        if column > 0 and cell is row[column - 1]:
            is_given_once = is_note or cell is row[0] or len(cell.text) > _LONGEST_REPEAT
            texts.append("" if is_given_once else cell.text)
        elif column < len(row_above) and cell is row_above[column]:
            texts.append(_repeated_text(cell))
        else:
            texts.append(cell.text)
    return texts


def _repeated_text(cell: Cell) -> str:
    if len(cell.text) <= _LONGEST_REPEAT:
        return cell.text
    return shorten(cell.text[: 2 * _LONGEST_REPEAT], _LONGEST_REPEAT)


def _is_filled(cell: Cell) -> bool:
    return bool(cell.text) and not cell.text.isspace()


def _count_filled(row: Sequence[Cell]) -> int:
    return sum(map(_is_filled, set(row)))


def _without_layout_lines(grid: Grid) -> Grid:
    """Drop the rows and the columns that only continue merged cells, since they would repeat them."""
    seen: set[Cell] = set()
    opening_columns = set()
    continuing_columns = set()
    rows = []
    for row in grid:
        opens_cell = False
        for column, cell in enumerate(row):
            if not _is_filled(cell):
                continue
            if cell in seen:
                continuing_columns.add(column)
            else:
                seen.add(cell)
                opening_columns.add(column)
                opens_cell = True
        if opens_cell:
            rows.append(row)
    dropped = continuing_columns - opening_columns
    kept_rows = []
    for row in rows:
        kept_rows.append([cell for column, cell in enumerate(row) if column not in dropped])
    return kept_rows


def _count_titles(grid: Grid) -> int:
    width = max((len(row) for row in grid), default=0)
    count = 0
    while count < len(grid) - 1 and len(grid[count]) == width > 1 and _is_one_cell(grid[count]):
        count += 1
    return count


def _is_one_cell(row: Sequence[Cell]) -> bool:
    """EMPTY may stand at both ends of a row, with other cells between."""
    return row[0] is row[-1] and row[0] is not EMPTY


def _continues_header(upper: Sequence[Cell], lower: Sequence[Cell], body: Grid) -> bool:
    """Tell whether the lower row holds more headings. In doubt it is data, which must never be lost."""
    columns = range(min(len(upper), len(lower)))
    hangs_down = any(upper[column] is lower[column] and _is_filled(upper[column]) for column in columns)
    new_columns = [column for column in columns if lower[column] is not upper[column]]
    new_columns = [column for column in new_columns if _is_filled(lower[column])]
    has_figures = any(is_figure(lower[column].text) for column in new_columns)
    differs_from_body = not has_figures and any(map(is_figure, _texts_below(body, new_columns)))

    group_headings = _divided_headings(upper, lower)
    if not group_headings:
        has_only_words = not any(is_figure(cell.text) for cell in upper)
        return hangs_down and differs_from_body and has_only_words
    if hangs_down:
        return True
    for column in new_columns:
        # Below a heading of one column stands a value, unless it is a unit above figures.
        is_single_heading = _is_filled(upper[column]) and upper[column] not in group_headings
        if is_single_heading and (has_figures or not any(map(is_figure, _texts_below(body, [column])))):
            return False
    if not has_figures:
        return differs_from_body or not _is_filled(lower[0]) or _names_columns(lower, new_columns, body)
    figure_columns = [column for column in new_columns if is_figure(lower[column].text)]
    has_years = all(_YEAR.fullmatch(lower[column].text.strip()) for column in figure_columns)
    return has_years and not all(map(_YEAR.fullmatch, _texts_below(body, figure_columns)))


def _names_columns(row: Sequence[Cell], columns: Sequence[int], body: Grid) -> bool:
    """Tell whether words are headings: they are short, are no labels of a form, and do not recur below."""
    for column in columns:
        text = row[column].text.strip()
        if len(text) > _LONGEST_SUBHEADING or text.endswith(":") or text in _texts_below(body, [column]):
            return False
    return True


def _divided_headings(upper: Sequence[Cell], lower: Sequence[Cell]) -> set[Cell]:
    """Find the cells that span several columns, which the lower row tells apart."""
    headings = set()
    for column in range(1, min(len(upper), len(lower))):
        is_shared = upper[column] is upper[column - 1] and _is_filled(upper[column])
        if is_shared and lower[column] is not lower[column - 1] and _is_filled(lower[column]):
            headings.add(upper[column])
    return headings


def _texts_below(body: Grid, columns: Sequence[int]) -> list[str]:
    texts = []
    for row in body:
        texts += [row[column].text.strip() for column in columns if column < len(row)]
    return [text for text in texts if text]
