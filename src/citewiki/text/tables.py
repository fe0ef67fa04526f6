"""Tables that are typed as plain text, with bars, tabs or aligned spaces."""

from collections.abc import Sequence

import regex

_RULE = regex.compile(r"[\s|+:=-]*[-=]{3}[\s|+:=-]*")
_ALIGNED_CELL = regex.compile(r"\S+(?: \S+)*")
_FEWEST_ALIGNED_COLUMNS = 3
"""Two aligned columns are as often a list with its numbers, or terms with their definitions."""


def typed_rows(lines: Sequence[str], separators: str = "|\t") -> list[list[str]]:
    """Return the cells of each row if all these lines form one table, and else no rows."""
    lines = [line for line in lines if line.strip() and not _RULE.fullmatch(line)]
    if len(lines) < 2:
        return []
    for separator in separators:
        rows = [line.strip().strip("|").split(separator) for line in lines]
        if len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows):
            return [[cell.strip() for cell in row] for row in rows]
    aligned = [list(_ALIGNED_CELL.finditer(line)) for line in lines]
    starts = {tuple(cell.start() for cell in row) for row in aligned}
    if len(starts) == 1 and len(aligned[0]) >= _FEWEST_ALIGNED_COLUMNS:
        return [[cell[0] for cell in row] for row in aligned]
    return []
