"""Leaving out the line numbers in the margins of drafts, bills and transcripts."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import regex

from citewiki.convert.pdf.geometry import Box, BoxIndex, enclosing_box
from citewiki.convert.pdf.glyph_rows import GlyphRow
from citewiki.convert.pdf.glyphs import Glyph
from citewiki.convert.pdf.lines import near_heights

_LONGEST_NUMBER = 5
_CLOSED = regex.compile(r"[.!?:;。！？][\"”’)\]]*$")


@dataclass(frozen=True, slots=True)
class _Number:
    value: int
    glyphs: list[Glyph]
    box: Box
    row: GlyphRow


class LineNumbers:
    """Line numbers count evenly down a margin of their own, while the sentences beside them run on."""

    def __init__(self) -> None:
        self.count = 0
        self._known_margins: list[Box] = []
        """Where earlier pages had them. A title page or a list of references gives no proof of its own."""

    def remove_from(self, rows: list[GlyphRow]) -> list[GlyphRow]:
        dropped: set[Glyph] = set()
        for column in _columns_of(rows):
            if self._are_line_numbers(column, rows):
                self.count += len(column)
                self._known_margins = [
                    *self._known_margins[-3:],
                    enclosing_box(number.box for number in column),
                ]
                dropped |= _digits_of(column)
        if not dropped:
            return rows
        for row in rows:
            row.glyphs = [glyph for glyph in row.glyphs if glyph not in dropped]
            if row.glyphs:
                row.arrange()
        return [row for row in rows if row.glyphs]

    def _are_line_numbers(self, column: list[_Number], rows: list[GlyphRow]) -> bool:
        margin = enclosing_box(number.box for number in column)
        is_known = any(known.shared_width(margin) > 0 for known in self._known_margins)
        steps = Counter(lower.value - upper.value for upper, lower in pairwise(column))
        step, step_count = steps.most_common(1)[0] if steps else (0, 0)
        if step not in (1, 2, 3, 4, 5, 10) or step_count < 0.7 * (len(column) - 1):
            return False
        if len(column) < 3 and step == 1 and not is_known:
            return False
        lines = _lines_beside(column, margin, rows)
        if lines is None:
            return False
        if is_known and all(
            row.box.shared_width(margin) < 0 or row in lines for row in rows if _is_long(row)
        ):
            return True
        return (
            _is_ruler(column, lines)
            or _count_plain_lines(column, lines)
            or _do_sentences_run_on(column, lines)
        )


def _digits_of(column: list[_Number]) -> set[Glyph]:
    digits = set()
    for number in column:
        digits.update(number.glyphs)
    return digits


def _is_long(row: GlyphRow) -> bool:
    return len(row.glyphs) > 40


def _outer_numbers(row: GlyphRow) -> list[_Number]:
    """Find the whole numbers that stand alone at the start or at the end of a row."""
    numbers = []
    for inward in (row.glyphs[: _LONGEST_NUMBER + 1], row.glyphs[: -_LONGEST_NUMBER - 2 : -1]):
        digits: list[Glyph] = []
        for glyph in inward:
            if digits and -glyph.box.shared_width(digits[-1].box) > 0.45 * glyph.size:
                break
            digits.append(glyph)
        digits.sort(key=lambda glyph: glyph.left)
        text = "".join(glyph.text for glyph in digits)
        if text.isdecimal() and len(text) <= _LONGEST_NUMBER and digits[0].source:
            numbers.append(_Number(int(text), digits, enclosing_box(glyph.box for glyph in digits), row))
        if len(digits) == len(row.glyphs):
            break
    return numbers


def _columns_of(rows: list[GlyphRow]) -> list[list[_Number]]:
    """Group the numbers that stand under each other, from the top down."""
    numbers = []
    for row in rows:
        numbers += _outer_numbers(row)
    columns: list[list[_Number]] = []
    for number in sorted(numbers, key=lambda number: number.box.left):
        if columns and number.box.left < columns[-1][0].box.right + 1:
            columns[-1].append(number)
        else:
            columns.append([number])
    return [sorted(column, key=lambda number: -number.box.top) for column in columns]


def _lines_beside(
    column: list[_Number], margin: Box, rows: list[GlyphRow]
) -> dict[GlyphRow, list[Glyph]] | None:
    """Give the rows next to the numbers with their other glyphs, or None if text enters the margin."""
    digits = _digits_of(column)
    lines = {}
    for row in sorted(rows, key=lambda row: -row.baseline):
        if row.box.shared_height(margin) <= 0 or row.box.shared_width(margin) < -12 * row.size:
            continue
        glyphs = [glyph for glyph in row.glyphs if glyph not in digits]
        if any(glyph.right > margin.left and glyph.left < margin.right for glyph in glyphs):
            return None
        if glyphs:
            lines[row] = glyphs
    return lines


def _is_ruler(column: list[_Number], lines: dict[GlyphRow, list[Glyph]]) -> bool:
    """A ruler counts on in even steps where there is no text, which the rows of a table or a list do not."""
    if len(column) < 20:
        return False
    distances = [upper.box.top - lower.box.top for upper, lower in pairwise(column)]
    if max(distances) > 1.2 * min(distances):
        return False
    index = BoxIndex((row.box, row) for row in lines)
    alone_count = 0
    for number in column:
        baseline = number.glyphs[0].baseline
        nearby = index.overlapping(Box(-1e5, baseline, 1e5, baseline))
        alone_count += not any(abs(row.baseline - baseline) < 0.25 * row.size for row in nearby)
    return alone_count >= 0.15 * len(column)


def _count_plain_lines(column: list[_Number], lines: dict[GlyphRow, list[Glyph]]) -> bool:
    """Tell whether the numbers count lines of text, and are smaller than it or mark only every few."""
    long_lines = [glyphs for glyphs in lines.values() if len(glyphs) >= 20 and not _has_cells(glyphs)]
    if len(long_lines) < max(0.7 * len(lines), 3) or len(lines) != column[-1].value - column[0].value + 1:
        return False
    digit = column[0].glyphs[0]
    first_letter = long_lines[0][0]
    is_set_apart = (
        digit.size < 0.9 * first_letter.size and column[0].box.shared_width(first_letter.box) < -digit.size
    )
    return is_set_apart or len(column) < len(lines) / 2


def _has_cells(glyphs: list[Glyph]) -> bool:
    """A wide gap after the first few glyphs may only follow a label."""
    return any(right.left - left.right > 1.5 * right.size for left, right in pairwise(glyphs[3:]))


def _do_sentences_run_on(column: list[_Number], lines: dict[GlyphRow, list[Glyph]]) -> bool:
    """In a list or a table, each number starts something new."""
    if not lines:
        return False
    widest = max(glyphs[-1].right - glyphs[0].left for glyphs in lines.values())
    baselines = near_heights(number.glyphs[0].baseline for number in column)
    run_on_count = 0
    for (_upper_row, upper), (row, lower) in pairwise(lines.items()):
        is_full = len(upper) >= 20 and upper[-1].right - upper[0].left > 0.7 * widest
        is_open = not _CLOSED.search("".join(glyph.text for glyph in upper[-4:]))
        starts_anew = lower[0].text.isupper() or not lower[0].text.isalpha()
        if (
            round(row.baseline) in baselines
            and is_full
            and is_open
            and not (starts_anew or _has_cells(upper))
        ):
            run_on_count += 1
    needed_share = 0.1 if len(column) >= 15 else 0.25
    return run_on_count >= max(needed_share * (len(column) - 1), 1)
