"""Deciding which lines of a table make one row, where no rule says so."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import regex

from citewiki.convert.tables.merged_cells import is_figure


@dataclass(slots=True)
class TableLine:
    texts: list[str]
    """One for each column."""
    baseline: float
    lowest_baseline: float
    size: float
    has_rule_above: bool = False


def is_number(text: str) -> bool:
    return len(text) < 40 and is_figure(text)


def join_wrapped_lines(lines: list[TableLine]) -> list[list[str]]:
    """Give the rows, in which the lines of one cell are parted by line breaks."""
    lines = _with_centred_labels_shared(lines)
    steps = [upper.lowest_baseline - lower.baseline for upper, lower in pairwise(lines)]
    row_step = _usual_row_step(lines, steps)
    ruled_count = sum(line.has_rule_above for line in lines[1:])
    are_rows_ruled = ruled_count >= 3 and ruled_count >= len(lines) / 5
    rows = [list(line.texts) for line in lines[:1]]
    for step, line in zip(steps, lines[1:], strict=True):
        is_close = step < 0.8 * line.size or (step < 0.85 * row_step and step < 1.5 * line.size)
        if line.has_rule_above or not _continues(rows[-1], line.texts, is_close=is_close or are_rows_ruled):
            rows.append(list(line.texts))
            continue
        for column, text in enumerate(line.texts):
            rows[-1][column] = f"{rows[-1][column]}\n{text}".strip()
    return rows


def _with_centred_labels_shared(lines: list[TableLine]) -> list[TableLine]:
    """Cells that stand halfway between two rows of numbers are merged across both."""
    kept = lines[:1]
    for above, line, below in zip(lines, lines[1:], lines[2:], strict=False):
        filled = [column for column, text in enumerate(line.texts) if text]
        is_between = above.lowest_baseline - below.baseline < 1.9 * line.size and kept[-1] is above
        is_free = not any(above.texts[column] or below.texts[column] for column in filled)
        pairs = zip(above.texts, below.texts, strict=True)
        if is_between and is_free and any(is_number(upper) and is_number(lower) for upper, lower in pairs):
            for column in filled:
                above.texts[column] = line.texts[column]
                below.texts[column] = line.texts[column]
        else:
            kept.append(line)
    return kept + lines[1:][-1:]


def _usual_row_step(lines: list[TableLine], steps: list[float]) -> float:
    """Give the distance between rows if the table has a second, wider one than that within its cells."""
    if not steps:
        return 0
    wider_steps = [step for step in steps if step > max(1.18 * min(steps), 1.3 * lines[0].size)]
    return median(wider_steps) if len(wider_steps) >= len(steps) / 4 else 0


def _continues(row: list[str], texts: list[str], *, is_close: bool) -> bool:
    """Two numbers in one column are never one cell. Words are, if they are close or read on."""
    shared = [(upper, lower) for upper, lower in zip(row, texts, strict=True) if upper and lower]
    for upper, lower in shared:
        if is_number(lower) and is_number(upper.rpartition("\n")[2]) and not upper.endswith(("-", "–")):
            return False
    has_values = any(map(is_number, texts[1:]))
    is_complete = any(is_number(text) and not text.endswith(("-", "–")) for text in row[1:])
    if has_values and is_complete and texts[0]:
        return False
    reads_on = bool(shared) and all(_reads_on(upper, lower) for upper, lower in shared)
    is_sparse = not all(row) or not all(texts)
    if is_close and is_sparse:
        # A line with a label and values starts a row, unless its label goes on from the line above.
        return reads_on or not (row[0] and texts[0] and has_values)
    if is_close:
        return any(_reads_on(upper, lower) for upper, lower in shared)
    return reads_on and is_sparse


def _reads_on(upper: str, lower: str) -> bool:
    if upper.endswith(":"):
        return False
    if regex.search(r"\w[-–,/&]$| &$", upper):
        return True
    return " " in upper and bool(regex.match(r"\p{Ll}(?![.)] )|\(\p{L}{2}", lower))
