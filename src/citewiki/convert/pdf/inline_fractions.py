"""Writes a fraction in full-size type within a line of prose as one sign, such as 3/16.

Its halves stand too far from the baseline to count as raised and lowered, and would make lines of their own.
"""

from dataclasses import replace

import regex

from citewiki.convert.pdf.drawn_marks import GlyphIndex
from citewiki.convert.pdf.geometry import Box
from citewiki.convert.pdf.glyphs import Glyph

_WIDEST_BAR = 60
"""Points."""
_MOST_BARS = 200
"""A page with more short lines shows a drawing or a form."""
_FEWEST_LETTERS_OF_PROSE = 8
_WORD = regex.compile(r"\p{Ll}{3}")


def with_inline_fractions(glyphs: list[Glyph], horizontal_rules: list[Box]) -> list[Glyph]:
    bars = [rule for rule in horizontal_rules if rule.width < _WIDEST_BAR]
    if not bars or len(bars) > _MOST_BARS:
        return glyphs
    index = GlyphIndex([glyph for glyph in glyphs if glyph.source and not glyph.turn])
    replacements: dict[Glyph, Glyph | None] = {}
    for bar in bars:
        nearby = index.between(bar.bottom - 25, bar.top + 20)
        numerator = _half_of_fraction(nearby, bar, lowest=0.15, highest=0.7)
        denominator = _half_of_fraction(nearby, bar, lowest=-1.4, highest=-0.6)
        if not numerator or not denominator or not _are_as_wide_as(bar, [numerator, denominator]):
            continue
        neighbour = _neighbour_in_prose(nearby, bar, numerator[0].size)
        if neighbour:
            replacements.update(dict.fromkeys([*numerator, *denominator]))
            replacements[numerator[0]] = replace(
                numerator[0],
                text=f" {operand_text(numerator)}/{operand_text(denominator)} ",
                left=bar.left,
                right=bar.right,
                baseline=neighbour.baseline,
                size=neighbour.size,
            )
    return list(filter(None, (replacements.get(glyph, glyph) for glyph in glyphs)))


def _half_of_fraction(glyphs: list[Glyph], bar: Box, *, lowest: float, highest: float) -> list[Glyph]:
    """Find the glyphs over or under the bar. A half with an exponent or an index is not read here."""
    half = []
    for glyph in glyphs:
        x, y = glyph.box.centre
        is_close = abs(y - bar.centre[1]) < 1.1 * glyph.size and (y > bar.centre[1]) == (lowest > 0)
        if is_close and bar.left <= x <= bar.right:
            if not lowest < (glyph.baseline - bar.centre[1]) / glyph.size < highest:
                return []
            half.append(glyph)
    if any(abs(glyph.baseline - half[0].baseline) > 0.1 * glyph.size for glyph in half):
        return []
    return sorted(half, key=lambda glyph: glyph.left)


def _are_as_wide_as(bar: Box, halves: list[list[Glyph]]) -> bool:
    return bar.width - max(half[-1].right - half[0].left for half in halves) < halves[0][0].size


def _neighbour_in_prose(glyphs: list[Glyph], bar: Box, size: float) -> Glyph | None:
    """Find the glyph next to the bar, if the bar lies within a line of words in type of this size."""
    line = []
    for glyph in glyphs:
        is_level = 0.1 < (bar.centre[1] - glyph.baseline) / glyph.size < 0.5
        if is_level and -bar.shared_width(glyph.box) < 12 * size and size > 0.85 * glyph.size:
            line.append(glyph)
    line.sort(key=lambda glyph: glyph.left)
    upright_text = ""
    for glyph in line:
        if glyph.source and not (glyph.source.font.is_math or glyph.source.font.is_italic):
            upright_text += glyph.text
    if sum(map(str.isalpha, upright_text)) < _FEWEST_LETTERS_OF_PROSE or not _WORD.search(upright_text):
        return None
    neighbour = max(line, key=lambda glyph: bar.shared_width(glyph.box))
    return neighbour if -1.2 * size < bar.shared_width(neighbour.box) < 0.2 * size else None


def operand_text(glyphs: list[Glyph]) -> str:
    """Write a numerator or a denominator, in brackets unless it is one number or one sign."""
    text = "".join(glyph.text for glyph in glyphs)
    return text if text.isdigit() or len(text) == 1 else f"({text})"
