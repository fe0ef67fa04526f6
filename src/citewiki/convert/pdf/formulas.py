"""Finding display formulas. Their meaning lies in where their signs stand, so they are kept as images."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import regex

from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP
from citewiki.convert.pdf.geometry import Box, BoxIndex, enclosing_box
from citewiki.convert.pdf.glyph_rows import GlyphRow
from citewiki.convert.pdf.glyphs import Glyph

_RELATION = regex.compile(r"[=<>≤≥≈≠≡≅≃∼∝→←⇒⇔↦⟶⟹∈∉⊂⊆⊃⊇≪≫≺≻⩽⩾≔⊢⊨∑∏∫∮⋃⋂]")
_MATH_SIGN = regex.compile(r"[[\p{Sm}\p{Greek}\U0001d400-\U0001d7ff]--[=<>+|~±×]]", regex.VERSION1)
_TALL_SIGN = regex.compile(r"[∑∏∫∮⋃⋂√⌠⌡⎛-⎳]")
_EQUATION_NUMBER = regex.compile(r"\((?:[A-Z][.-]?)?\d{1,3}(?:[.-]\d{1,3}){0,2}[a-z]?\)")
_WORD = regex.compile(
    r"(?<!\p{L})(?:[[\p{L}]--[\p{Han}\U0001d400-\U0001d7ff]]{2,}+(?![(\[])|\p{Han}{2})", regex.VERSION1
)
_OPERATOR_NAME = regex.compile(
    r"(?i)(?:arc)?(?:sin|cos|tan|cot)h?|log|ln|exp|lim|(?:arg)?(?:max|min)|arg|sup|inf|det|dim|mod|var|cov|d."
)
_LIST_LABEL = regex.compile(r"[•‣◦▪●■–]|\(?(?:\d{1,2}|[A-Za-z]|[ivx]{2,4})\) |\d{1,2}[.:] ")
_RESULTS = regex.compile(r"(?:\p{L}\w? ?[=<>≤≥] ?[-−]?\d[\d.]*%?[,;]? ?)+")
"""A line such as "n = 40, p < 0.05" loses nothing as text."""
_NUMBER = regex.compile(r"[-−+(]?[\d.,]+[%)*]*(?: ?± ?[\d.]+)?")


@dataclass(frozen=True, slots=True)
class Formula:
    rows: list[GlyphRow]
    box: Box
    """The ink of the formula, without its numbers."""
    numbers: list[str]


class _RowFacts:
    """What tells a row of a formula from a line of prose or a table's row."""

    def __init__(self, row: GlyphRow, bars: BoxIndex[Box]) -> None:
        self.row = row
        self.segments: list[list[Glyph]] = [[row.glyphs[0]]]
        for last, glyph in pairwise(row.glyphs):
            if glyph.left - last.right > 0.9 * row.size:
                self.segments.append([])
            self.segments[-1].append(glyph)
        self.number = ""
        for end in (-1, 0):
            if not self.number and _EQUATION_NUMBER.fullmatch(_spaced_text(self.segments[end])):
                self.number = _spaced_text(self.segments.pop(end))
        self.glyphs = list(chain.from_iterable(self.segments))
        self.text = _spaced_text(self.glyphs)
        self._bars = bars

    @cached_property
    def words(self) -> list[str]:
        return self._words_in(self.glyphs)

    def _words_in(self, all_glyphs: list[Glyph]) -> list[str]:
        """Find the words of ordinary text. A few italic letters are a product of variables."""
        words = []
        for is_italic, shortest in ((False, 2), (True, 4)):
            glyphs = [glyph for glyph in all_glyphs if self._is_text(glyph, is_italic=is_italic)]
            words += [word for word in _WORD.findall(_spaced_text(glyphs)) if len(word) >= shortest]
        return [word for word in words if not _OPERATOR_NAME.fullmatch(word)]

    def _is_text(self, glyph: Glyph, *, is_italic: bool) -> bool:
        if not glyph.text.isalpha():
            return glyph.text != SYMBOL_GAP
        is_index = glyph.size < 0.85 * self.row.size
        if not glyph.source or glyph.source.font.is_math or is_index:
            return False
        return glyph.source.font.is_italic == is_italic

    @cached_property
    def has_relation(self) -> bool:
        return bool(_RELATION.search(self.text))

    @cached_property
    def has_math_type(self) -> bool:
        for glyph in self.glyphs:
            font = glyph.source.font if glyph.source else None
            if font and (font.is_math or font.is_italic) and glyph.text.isalpha():
                return True
        return bool(_MATH_SIGN.search(self.text))

    @cached_property
    def is_in_fraction(self) -> bool:
        return any(self._bars.overlapping(self.row.box.grown(0.45 * self.row.size)))

    @cached_property
    def is_tall(self) -> bool:
        is_hanging = any(glyph.source and glyph.source.font.has_hanging_glyphs for glyph in self.glyphs)
        smallest_size = min(
            (glyph.size for glyph in self.glyphs if glyph.text.isalnum()), default=self.row.size
        )
        has_large_bracket = any(
            glyph.text in "()[]{}|" and glyph.size > 2.1 * smallest_size for glyph in self.glyphs
        )
        return is_hanging or has_large_bracket or self.is_in_fraction or bool(_TALL_SIGN.search(self.text))

    @cached_property
    def is_prose(self) -> bool:
        if not all(glyph.source for glyph in self.glyphs):
            return True
        if self.number and self.has_relation:
            return len(self.words) > 7
        if self.is_in_fraction:
            beside = self.glyphs
            for bar in self._bars.overlapping(self.row.box.grown(0.45 * self.row.size)):
                beside = [glyph for glyph in beside if bar.shared_width(glyph.box) < 0]
            return len(self._words_in(beside)) > 3
        if _LIST_LABEL.match(self.text) and (self.words or not self.has_relation):
            return True
        if not self.words:
            return False
        word_share = sum(map(len, self.words)) / len(self.glyphs)
        opens_with_word = bool(regex.match(rf"{self.words[0]}:? \P{{Sm}}", self.text))
        is_sentence = opens_with_word and (self.words[0].istitle() or len(self.words) > 1)
        return len(self.words) > 4 or word_share > 0.5 or (is_sentence and not self.is_tall)

    @cached_property
    def number_cell_count(self) -> int:
        return sum(bool(_NUMBER.fullmatch(_spaced_text(segment))) for segment in self.segments)


def _spaced_text(glyphs: list[Glyph]) -> str:
    texts = [glyph.text for glyph in glyphs[:1]]
    for last, glyph in pairwise(glyphs):
        texts.append(f" {glyph.text}" if glyph.left - last.right > 0.15 * glyph.size else glyph.text)
    return "".join(texts)


def find_formulas(rows: list[GlyphRow], rules: list[Box]) -> list[Formula]:
    if not any(_RELATION.search(row.text) or _EQUATION_NUMBER.search(row.text) for row in rows):
        return []
    bars = _find_fraction_bars(rows, rules)
    facts = [_RowFacts(row, bars) for row in rows]
    prose = BoxIndex((fact.row.box, fact) for fact in facts if fact.is_prose)
    formulas = []
    for group in _groups_without_prose(facts, prose):
        if _is_formula(group, prose):
            formulas.append(_as_formula(group, rules))
    return formulas


def _find_fraction_bars(rows: list[GlyphRow], rules: list[Box]) -> BoxIndex[Box]:
    """A fraction's bar has text just above and below it, of which the longer is as long as the bar."""
    index = BoxIndex((row.box, row) for row in rows)
    bars: BoxIndex[Box] = BoxIndex()
    for rule in rules:
        if rule.width <= rule.height:
            continue
        height = rule.centre[1]
        above: list[Glyph] = []
        below: list[Glyph] = []
        for row in index.overlapping(rule.grown(8)):
            for glyph in row.glyphs:
                if rule.left <= (glyph.left + glyph.right) / 2 <= rule.right:
                    shift = (glyph.baseline - height) / glyph.size
                    if 0.15 < shift < 0.95:
                        above.append(glyph)
                    elif -1.4 < shift < -0.6:
                        below.append(glyph)
        if above and below and _spans_bar(above, below, rule):
            bars.add(rule, rule)
    return bars


def _spans_bar(above: list[Glyph], below: list[Glyph], rule: Box) -> bool:
    size = above[0].size
    boxes = [enclosing_box(glyph.box for glyph in above), enclosing_box(glyph.box for glyph in below)]
    is_centred = all(abs(box.centre[0] - rule.centre[0]) < 0.7 * size for box in boxes)
    return is_centred and rule.width - max(box.width for box in boxes) < 1.5 * size


def _groups_without_prose(facts: list[_RowFacts], prose: BoxIndex[_RowFacts]) -> list[list[_RowFacts]]:
    """Group the neighbouring rows that are neither prose nor a part of a line of prose."""
    groups: list[list[_RowFacts]] = [[]]
    box = Box(0, 0, 0, 0)
    for fact in facts:
        row = fact.row
        if fact.is_prose:
            groups.append([])
        elif _belongs_to_prose(fact, prose):
            groups.append([])
            if len(fact.glyphs) > 10:
                prose.add(row.box, fact)
        elif groups[-1] and box.shared_height(row.box) > -max(row.size, groups[-1][0].row.size):
            groups[-1].append(fact)
            box = enclosing_box([box, row.box])
        else:
            groups.append([fact])
            box = row.box
    return [group for group in groups if group]


def _belongs_to_prose(fact: _RowFacts, prose: BoxIndex[_RowFacts]) -> bool:
    """Tell whether the row lies within a line of prose, or is a paragraph's line that has only symbols."""
    row = fact.row
    if fact.number:
        return False
    for other in prose.overlapping(row.box.grown(0.6 * row.size)):
        is_level = abs(other.row.baseline - row.baseline) < 0.6 * other.row.size
        is_aligned = -2 * row.size < row.left - other.row.left < 0.3 * row.size
        # A display has some room above it, or else stands well in from the margin.
        is_next_line = 0 < other.row.baseline - row.baseline < 1.3 * row.size and not fact.is_tall
        if is_next_line and len(fact.glyphs) > 5 and abs(row.left - other.row.left) < 3.5 * row.size:
            return True
        if is_level or (is_aligned and len(other.words) > 2 and not fact.is_in_fraction):
            return True
    return False


def _is_formula(group: list[_RowFacts], prose: BoxIndex[_RowFacts]) -> bool:
    glyph_count = sum(len(fact.glyphs) for fact in group)
    is_numbered = any(fact.number for fact in group)
    is_tall = any(fact.is_tall for fact in group)
    has_relation = any(fact.has_relation for fact in group)
    has_math_type = any(fact.has_math_type for fact in group)
    if glyph_count < 3 or (_is_in_table(group, prose) and not (is_tall and has_relation)):
        return False
    if is_numbered:
        # A number at the left may also be the label of a list's item.
        is_at_right = any(fact.number and fact.row.text.endswith(fact.number) for fact in group)
        return (has_relation and is_at_right) or (has_math_type and (has_relation or is_at_right))
    text = " ".join(fact.text for fact in group)
    is_plain = _LIST_LABEL.match(text) or _RESULTS.fullmatch(text) or not any(map(str.isalpha, text))
    if is_plain or not has_relation:
        return False
    return is_tall or (has_math_type and _is_set_off(group, prose))


def _is_in_table(group: list[_RowFacts], prose: BoxIndex[_RowFacts]) -> bool:
    box = enclosing_box(fact.row.box for fact in group)
    neighbours = list(prose.overlapping(box.grown(0.8 * group[0].row.size)))
    return any(len(fact.segments) > 1 and fact.number_cell_count for fact in [*group, *neighbours])


def _is_set_off(group: list[_RowFacts], prose: BoxIndex[_RowFacts]) -> bool:
    """A display is indented from the text around it, in type of that size. The labels of a figure are not."""
    box = enclosing_box(fact.row.box for fact in group)
    size = max(fact.row.size for fact in group)
    surroundings = Box(box.left - 20 * size, box.bottom - 5 * size, box.right, box.top + 5 * size)
    neighbours = [fact.row for fact in prose.overlapping(surroundings) if len(fact.words) > 2]
    if not neighbours or size < 0.8 * min(row.size for row in neighbours):
        return False
    in_column = [row for row in neighbours if row.box.shared_width(box) > 0] or neighbours
    is_indented = box.left - min(row.left for row in in_column) > 1.8 * size
    return is_indented or all(row.box.shared_height(box) < -0.7 * size for row in in_column)


def _as_formula(group: list[_RowFacts], rules: list[Box]) -> Formula:
    boxes = []
    for fact in group:
        for glyph in fact.glyphs:
            ink = glyph.source.box if glyph.source else glyph.box
            boxes.append(Box(glyph.left, ink.bottom, glyph.right, ink.top))
    box = enclosing_box(boxes)
    surroundings = box.grown(group[0].row.size / 2)
    box = enclosing_box([box, *(rule for rule in rules if surroundings.encloses(rule))])
    numbers = [fact.number for fact in group if fact.number]
    return Formula([fact.row for fact in group], box, numbers)
