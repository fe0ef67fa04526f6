"""Tables that are typed as plain text, with bars, tabs or aligned spaces."""

from collections.abc import Sequence

from citewiki.text.patterns import lazy_compile

_RULE = lazy_compile(r"[\s|+:=-]*[-=]{3}[\s|+:=-]*")
_ALIGNED_CELL = lazy_compile(r"\S+(?: \S+)*")
_FEWEST_ALIGNED_COLUMNS = 3
"""Two aligned columns are as often a list with its numbers, or terms with their definitions."""


def typed_rows(lines: Sequence[str], separators: str = "|\t") -> list[list[str]]:
    """Return the cells of each row if all these lines form one table, and else no rows."""
    lines = [line for line in lines if line.strip() and not _RULE.fullmatch(line)]
    if len(lines) < 2:
        return []
    for separator in separators:
        rows = [_split_cells(line, separator) for line in lines]
        if len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows):
            return rows
    layouts = {_cell_starts(line) for line in lines}
    if len(layouts) == 1 and len(layouts.pop()) >= _FEWEST_ALIGNED_COLUMNS:
        return [_ALIGNED_CELL.findall(line) for line in lines]
    return []


def _split_cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split(separator)]


def _cell_starts(line: str) -> tuple[int, ...]:
    return tuple(cell.start() for cell in _ALIGNED_CELL.finditer(line))
