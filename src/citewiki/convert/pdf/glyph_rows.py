"""Gathering glyphs into rows: those that were set one after another on one baseline."""

from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

from citewiki.convert.pdf.drawn_marks import BULLET, TICKED, UNTICKED
from citewiki.convert.pdf.geometry import Box, BoxIndex
from citewiki.convert.pdf.glyphs import Glyph
from citewiki.convert.pdf.right_to_left import RIGHT_TO_LEFT_LETTER

_UNSPACED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\u30fc\uff01-\uff60]")
_ACCENTS = frozenset("ˆ˜¯ˉ˙¨´˘ˇ˚\u20d7")
_LONGEST_INDEX = 12
_LONGEST_LABEL = 60
"""Glyphs, in the label of a form's field and in its value."""


@dataclass(slots=True, eq=False)
class GlyphRow:
    glyphs: list[Glyph]
    """From left to right, once the row is complete."""
    baseline: float
    size: float
    left: float = 0
    right: float = 0
    is_filled_in: bool = False
    """A value has been written on a blank in it."""

    @property
    def box(self) -> Box:
        return Box(self.left, self.baseline - 0.2 * self.size, self.right, self.baseline + 0.8 * self.size)

    @property
    def text(self) -> str:
        """The glyphs' own text, without spaces."""
        return "".join(glyph.text for glyph in self.glyphs)

    def arrange(self) -> None:
        """Put the glyphs in order from left to right, and measure the row."""
        glyphs = _without_filled_blanks(self.glyphs)
        self.is_filled_in = self.is_filled_in or len(glyphs) < len(self.glyphs)
        self.glyphs = _from_left_to_right(glyphs, self.text)
        self.left = min(glyph.left for glyph in self.glyphs)
        self.right = max(glyph.right for glyph in self.glyphs)


def gather_rows(glyphs: list[Glyph]) -> list[GlyphRow]:
    """Give the rows in the order in which they were set, which in nearly all files is the reading order."""
    rows: list[GlyphRow] = []
    for glyph in glyphs:
        if glyph.source and not (rows and _extend(rows[-1], glyph)):
            rows.append(GlyphRow([glyph], glyph.baseline, glyph.size))
    rows = _join_same_baselines(_join_vertical_writing(rows))
    for row in rows:
        row.arrange()
    row_count = len(rows)
    rows = _attach_strays(rows)
    if len(rows) < row_count:
        # A stray may have cut its own line in two.
        rows = _join_same_baselines(rows)
        for row in rows:
            row.arrange()
    return _with_stand_ins(rows, [glyph for glyph in glyphs if not glyph.source])


def _extend(row: GlyphRow, glyph: Glyph) -> bool:
    """Add the glyph to the row if it is on the baseline, or raised or lowered next to the last glyph."""
    last = row.glyphs[-1]
    if glyph.baseline == row.baseline and glyph.size == row.size:
        row.glyphs.append(glyph)
        return True
    smaller, larger = sorted((glyph.size, row.size))
    shift = glyph.baseline - row.baseline
    gap = glyph.left - last.right
    is_drop_capital = len(row.glyphs) == 1 and last.text.isupper() and last.size > 1.8 * glyph.size
    if is_drop_capital and 0.8 * glyph.size < shift < last.size and abs(gap) < glyph.size:
        last.baseline = glyph.baseline
        last.size = glyph.size
        last.right = glyph.left if glyph.text.islower() or not glyph.follows_space else last.right
        row.size = 0
    elif abs(shift) > 0.3 * smaller:
        is_adjacent = -4 * larger < gap < 0.8 * larger and (larger > 1.05 * smaller or gap > -larger)
        widest_shift = (
            1.3 * larger if glyph.text in _ACCENTS and shift > 0 else 0.65 * min(larger, 2 * smaller)
        )
        if not is_adjacent or abs(shift) > widest_shift:
            return False
    row.glyphs.append(glyph)
    if glyph.size > 0.95 * row.size and glyph.text.isalnum():
        is_larger = glyph.size > 1.05 * row.size
        if is_larger or abs(shift) <= 0.15 * smaller or not last.text.isalnum():
            row.baseline = glyph.baseline
            row.size = glyph.size
    return True


def _join_vertical_writing(rows: list[GlyphRow]) -> list[GlyphRow]:
    """Lay each column of Chinese or Japanese that runs from top to bottom on its side."""
    columns: list[list[GlyphRow]] = []
    for row in rows:
        above = columns[-1][-1] if columns else None
        if above and len(above.glyphs) == len(row.glyphs) == 1 and _is_below(row.glyphs[0], above.glyphs[0]):
            columns[-1].append(row)
        else:
            columns.append([row])
    joined = []
    for column in columns:
        glyphs = [row.glyphs[0] for row in column]
        if len(column) < 4 or sum(bool(_UNSPACED_SCRIPT.match(glyph.text)) for glyph in glyphs) < 4:
            joined += column
            continue
        glyphs[0].text = "".join(glyph.text for glyph in glyphs)
        joined.append(column[0])
    return joined


def _is_below(glyph: Glyph, above: Glyph) -> bool:
    return (
        abs(glyph.left - above.left) < glyph.size / 2
        and 0 < above.baseline - glyph.baseline < 1.2 * glyph.size
    )


def _join_same_baselines(rows: list[GlyphRow]) -> list[GlyphRow]:
    """A raised character at the start of a cell begins a new row, which then returns to the baseline."""
    joined: list[GlyphRow] = []
    for row in rows:
        if joined and abs(row.baseline - joined[-1].baseline) <= 0.3 * min(row.size, joined[-1].size):
            joined[-1].glyphs += row.glyphs
        else:
            joined.append(row)
    return joined


def _without_filled_blanks(glyphs: list[Glyph]) -> list[Glyph]:
    """Drop each line of underscores or dots on which a value is written."""
    runs = [(text, list(run)) for text, run in groupby(glyphs, lambda glyph: glyph.text)]
    blanks = [run for text, run in runs if text in ("_", ".", "…") and len(run) > 3]
    dropped: set[Glyph] = set()
    for blank in blanks[:20]:
        left = blank[0].left + blank[0].size / 4
        right = blank[-1].right - blank[0].size / 4
        if any(glyph.text != blank[0].text and glyph.left < right and glyph.right > left for glyph in glyphs):
            dropped.update(blank)
    return [glyph for glyph in glyphs if glyph not in dropped] or glyphs


def _from_left_to_right(glyphs: list[Glyph], text: str) -> list[Glyph]:
    """Where glyphs overlap, sort whole strings, so that their letters do not mix."""
    if not text.isascii() and RIGHT_TO_LEFT_LETTER.search(text):
        return sorted(glyphs, key=lambda glyph: glyph.left)
    strings: list[list[Glyph]] = []
    last = None
    for glyph in glyphs:
        if last is None or not _follows(last, glyph):
            strings.append([])
        strings[-1].append(glyph)
        last = glyph
    if len(strings) == 1:
        return glyphs
    by_place = sorted(glyphs, key=lambda glyph: glyph.left)
    if all(right.left > left.right - 0.15 * left.size for left, right in pairwise(by_place)):
        return by_place
    ordered: list[Glyph] = []
    for string in sorted(strings, key=lambda string: string[0].left):
        position = _place_for(string, ordered) if len(string) <= _LONGEST_INDEX else len(ordered)
        ordered[position:position] = string
    return ordered


def _follows(last: Glyph, glyph: Glyph) -> bool:
    """An accent, or the vowel sign of an Indic script, may stand a little before the last glyph."""
    step_back = 0.2 if glyph.text.isascii() and last.text.isascii() else 0.6
    return last.left - step_back * last.size <= glyph.left <= last.right + 0.8 * last.size


def _place_for(string: list[Glyph], ordered: list[Glyph]) -> int:
    """A short string, such as an index, may have been set later into a gap within another."""
    end = string[-1].right - string[0].size / 4
    position = len(ordered)
    while position and ordered[position - 1].left > end:
        position -= 1
    # An index may stand under a longer exponent, which must stay whole.
    while 0 < position < len(ordered) and _are_one_string(ordered[position - 1], ordered[position]):
        position += 1
    return position


def _are_one_string(last: Glyph, glyph: Glyph) -> bool:
    return last.baseline == glyph.baseline and glyph.left - last.right < 0.1 * glyph.size


def _attach_strays(rows: list[GlyphRow]) -> list[GlyphRow]:
    """Move what was set apart from its line, such as a bullet, an exponent or a typed value, into it."""
    index = BoxIndex((row.box, row) for row in rows)
    attached: set[GlyphRow] = set()
    hosts: set[GlyphRow] = set()
    for position, row in enumerate(rows):
        if len(row.glyphs) > _LONGEST_LABEL or row in hosts:
            continue
        neighbours = [other for other in rows[max(position - 1, 0) : position + 2] if other not in attached]
        is_in_column = any(other is not row and _are_stacked(row, other) for other in neighbours)
        on_line = index.overlapping(
            Box(row.left - 30 * row.size, row.baseline, row.right + 3 * row.size, row.baseline + row.size / 2)
        )
        candidates = [other for other in on_line if other is not row and other not in attached]
        host = max(candidates, key=lambda other: other.box.shared_width(row.box), default=None)
        if host and _belongs_in(row, host, is_in_column=is_in_column):
            host.glyphs += row.glyphs
            host.arrange()
            attached.add(row)
            hosts.add(host)
    return [row for row in rows if row not in attached]


def _are_stacked(row: GlyphRow, other: GlyphRow) -> bool:
    """Tell whether the other row is a line of prose just above or below this one."""
    is_close = 0.8 * row.size < abs(row.baseline - other.baseline) < 3 * row.size
    return is_close and len(other.glyphs) > 25 and abs(row.left - other.left) < 3 * row.size


def _belongs_in(row: GlyphRow, host: GlyphRow, *, is_in_column: bool) -> bool:
    shift = abs(row.baseline - host.baseline)
    gap = -host.box.shared_width(row.box)
    if shift > 0.6 * host.size or host.size > 2.5 * row.size:
        return False
    is_sign = len(row.glyphs) == 1 and not row.text.isalnum()
    if is_sign and row.left < host.left and shift < 0.3 * host.size:
        return gap < 3 * host.size
    if gap < 0.3 * host.size:
        is_level = shift < 0.45 * host.size or row.size < 0.9 * host.size
        return is_level and len(row.glyphs) <= len(host.glyphs) and not _collides(row, host)
    is_label = host.glyphs[-1].text in (":", "：") and len(host.glyphs) <= _LONGEST_LABEL
    return is_label and row.left > host.right and shift < 0.45 * host.size and not is_in_column


def _collides(row: GlyphRow, host: GlyphRow) -> bool:
    left = row.left + row.size / 4
    right = row.right - row.size / 4
    return any(glyph.left < right and glyph.right > left and glyph.text not in "_.…" for glyph in host.glyphs)


def _with_stand_ins(rows: list[GlyphRow], stand_ins: list[Glyph]) -> list[GlyphRow]:
    """Put each form value and tick box on the line of its label, or else under the nearest text above it."""
    if not stand_ins:
        return rows
    index = BoxIndex((row.box, row) for row in rows)
    followers: dict[GlyphRow | None, list[GlyphRow]] = {}
    for glyph in sorted(stand_ins, key=lambda glyph: (-round(glyph.baseline), glyph.left)):
        line = Box(-1e5, glyph.baseline, 1e5, glyph.baseline + 0.6 * glyph.size)
        host = min(index.overlapping(line), key=lambda row: _distance(glyph, row), default=None)
        if host:
            glyph.baseline = host.baseline
            glyph.size = host.size
            host.glyphs.append(glyph)
            host.arrange()
            continue
        row = GlyphRow([glyph], glyph.baseline, glyph.size, glyph.left, glyph.right)
        index.add(row.box, row)
        above = [other for other in rows if other.baseline > glyph.baseline]
        leader = min(above, key=lambda other: _distance(glyph, other), default=None)
        followers.setdefault(leader, []).append(row)
    placed = followers.get(None, [])
    for row in rows:
        placed += [row, *followers.get(row, ())]
    return placed


def _distance(glyph: Glyph, row: GlyphRow) -> float:
    """A value's label is mostly on its left, and the text of a tick box or a bullet on its right."""
    gap = max(-row.box.shared_width(glyph.box), 0)
    if row.left > glyph.left and glyph.text not in (BULLET, TICKED, UNTICKED):
        gap *= 4
    return gap + 4 * abs(row.baseline - glyph.baseline)
