"""Rejoining the rows of a table that was written cell by cell or column by column."""

from dataclasses import replace
from itertools import pairwise
from statistics import median

from citewiki.convert.pdf.geometry import enclosing_box
from citewiki.convert.pdf.lines import Line, Segment, join_segments, near_heights, written_lines
from citewiki.convert.pdf.table_rows import is_number

_TALLEST_CELL = 10
_TALLEST_COLUMN = 120
"""Lines."""


def join_side_by_side(lines: list[Line]) -> list[Line]:
    """Where the order of writing climbs back up beside earlier lines, join the two stacks of lines."""
    joined: list[Line] = []
    position = 0
    while position < len(lines):
        earlier = _lines_beside(joined, lines[position])
        stack = _stack_at(lines, position, earlier) if earlier else []
        rows, used_count = _as_rows(earlier, stack) if stack else ([], 0)
        if rows:
            joined[-len(earlier) :] = rows
            position += used_count
        else:
            joined.append(lines[position])
            position += 1
    return joined


def _lines_beside(joined: list[Line], line: Line) -> list[Line]:
    """Give the last lines, as far back as they are level with this line or below it."""
    count = 0
    for other in reversed(joined[-_TALLEST_COLUMN:]):
        if other.lowest_baseline > line.baseline + 0.7 * line.size:
            break
        if other.box.shared_width(line.box) > 0:
            return []
        count += 1
    return joined[len(joined) - count :]


def _stack_at(lines: list[Line], position: int, earlier: list[Line]) -> list[Line]:
    earlier_box = enclosing_box(line.box for line in earlier)
    if earlier_box.shared_height(lines[position].box) < -2 * lines[position].size:
        return []
    stack = [lines[position]]
    for line in lines[position + 1 : position + _TALLEST_COLUMN]:
        is_below = line.baseline < stack[-1].baseline
        if (
            not is_below
            or line.box.shared_width(earlier_box) > 0
            or line.box.shared_width(stack[-1].box) < -3 * line.size
        ):
            break
        stack.append(line)
    return stack


def _as_rows(earlier: list[Line], stack: list[Line]) -> tuple[list[Line], int]:
    """Give the joined lines, and how many lines of the stack they hold."""
    parts = written_lines(earlier)
    lowest = min(part.baseline for part in parts)
    column = [line for line in stack if line.baseline > lowest - line.size]
    if _is_table_column(parts, column):
        return join_by_baseline([*parts, *column]), len(column)
    cell = stack[:1]
    for line in stack[1:]:
        if cell[-1].baseline - line.baseline > 1.5 * line.size:
            break
        cell.append(line)
    is_tight = all(
        upper.lowest_baseline - lower.baseline < 1.5 * lower.size for upper, lower in pairwise(earlier)
    )
    holds_table = _is_table(earlier) or _is_table(cell)
    if not is_tight or holds_table or max(len(earlier), len(cell)) > _TALLEST_CELL:
        return [], 0
    return [_join_cells([*parts, *cell])], len(cell)


def _is_table(lines: list[Line]) -> bool:
    return sum(len(line.segments) > 1 for line in lines) > 1


def _usual_length(lines: list[Line]) -> float:
    return median(len(line.segments[-1].text) for line in lines)


def _is_table_column(earlier: list[Line], column: list[Line]) -> bool:
    """Columns of prose also have lines on the same baselines, but theirs are long and close together."""
    baselines = near_heights(line.baseline for line in earlier)
    level_count = sum(round(line.baseline) in baselines for line in column)
    if len(column) < 2 or level_count < 0.8 * len(column):
        return False
    if sum(is_number(line.segments[0].text) for line in column) >= 0.6 * len(column):
        return True
    if sum(line.text.endswith(":") for line in earlier) >= 0.8 * len(earlier):
        return True
    step = median(upper.baseline - lower.baseline for upper, lower in pairwise(column))
    are_short = max(_usual_length(earlier), _usual_length(column)) < 25
    return len(column) > 2 and step > 1.38 * column[0].size and are_short


def join_by_baseline(lines: list[Line]) -> list[Line]:
    """Give one line for each baseline, from the top down."""
    rows: list[Line] = []
    for line in sorted(lines, key=lambda line: -line.baseline):
        if rows and rows[-1].baseline - line.baseline < 0.3 * line.size:
            segments = sorted([*rows[-1].segments, *line.segments], key=lambda segment: segment.left)
            rows[-1] = replace(rows[-1], segments=tuple(segments))
        else:
            rows.append(line)
    return rows


def _join_cells(parts: list[Line]) -> Line:
    """Make one line, in which the segments that stand under each other are one."""
    placed = []
    for line in parts:
        placed += [(segment, line.baseline) for segment in line.segments]
    cells: list[list[tuple[Segment, float]]] = []
    reach = float("-inf")
    for segment, baseline in sorted(placed, key=lambda entry: entry[0].left):
        if segment.left > reach:
            cells.append([])
        cells[-1].append((segment, baseline))
        reach = max(reach, segment.right)
    segments = []
    for cell in cells:
        from_top = [segment for segment, _baseline in sorted(cell, key=lambda entry: -entry[1])]
        segments.append(join_segments(from_top, "\n") if len(cell) > 1 else from_top[0])
    highest = max(parts, key=lambda line: line.baseline)
    return replace(highest, segments=tuple(segments), parts=tuple(parts))
