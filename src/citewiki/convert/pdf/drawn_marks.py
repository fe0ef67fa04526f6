"""What is drawn through text or beside it and changes its meaning: strike-throughs and tick boxes."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import Literal

from pypdfium2 import PdfPage

from citewiki.convert.inline.styled_text import tick_box
from citewiki.convert.pdf.geometry import Box, BoxIndex
from citewiki.convert.pdf.glyphs import Glyph, stand_in_glyph
from citewiki.convert.pdf.objects import PageObjects, Shape
from citewiki.convert.pdf.rendering import Rendering
from citewiki.convert.pdf.right_to_left import RIGHT_TO_LEFT_LETTER

TICKED = tick_box(True).strip()
UNTICKED = tick_box(False).strip()
BULLET = "•"

_BOX_CHARACTERS = {"☐": UNTICKED, **dict.fromkeys("☑☒⌧⊠🗹🗷🗵✅", TICKED)}
_HOLLOW_SIGNS = frozenset("○◯❍□◻❏❐❑❒")
_FILLED_SIGNS = frozenset("●◉⦿■◼▣")
_TICKS = frozenset("xX×✓✔✕✖✗✘√●•■")
_SMALLEST_BOX = 6
_LARGEST_BOX = 22
_MOST_BOXES = 600
"""A page with more small squares shows a chart."""


class GlyphIndex:
    """Finds upright glyphs by the height of their baselines."""

    def __init__(self, glyphs: list[Glyph]) -> None:
        self._glyphs = sorted(glyphs, key=lambda glyph: glyph.baseline)
        self._baselines = [glyph.baseline for glyph in self._glyphs]

    def between(self, lowest: float, highest: float) -> list[Glyph]:
        return self._glyphs[bisect_left(self._baselines, lowest) : bisect_right(self._baselines, highest)]

    def centred_in(self, box: Box) -> list[Glyph]:
        nearby = self.between(box.bottom - box.height, box.top)
        return [glyph for glyph in nearby if box.contains(*glyph.box.centre)]


def mark_struck_glyphs(glyphs: list[Glyph], rules: list[Box], strike_outs: list[Box]) -> None:
    """Mark the glyphs that a line runs through, and those that an annotation strikes out."""
    if not rules and not strike_outs:
        return
    index = GlyphIndex(glyphs)
    for box in strike_outs:
        for glyph in index.centred_in(box):
            glyph.is_struck = True
    largest_size = max((glyph.size for glyph in glyphs), default=0)
    for rule in rules:
        if rule.width > rule.height:
            height = rule.centre[1]
            _strike(rule, index.between(height - min(largest_size, 72) / 2, height - 0.5))


def _strike(rule: Box, nearby: list[Glyph]) -> None:
    height = rule.centre[1]
    crossed = []
    for glyph in nearby:
        is_through = 0.15 < (height - glyph.baseline) / glyph.size < 0.48 and rule.height < 0.5 * glyph.size
        if is_through and glyph.source and rule.left <= (glyph.left + glyph.right) / 2 <= rule.right:
            crossed.append(glyph)
    if not any(glyph.text.isalnum() for glyph in crossed):
        return
    # The line of a chart or a diagram goes on past the words that it crosses.
    reach = 1.2 * crossed[0].size
    starts_at_text = min(glyph.left for glyph in crossed) - rule.left < reach
    if starts_at_text and rule.right - max(glyph.right for glyph in crossed) < reach:
        for glyph in crossed:
            glyph.is_struck = True


def with_typed_boxes(glyphs: list[Glyph], field_boxes: list[Box]) -> list[Glyph]:
    """Write each box that is a character as a tick box, with the state that a tick on top of it gives."""
    boxes = [glyph for glyph in glyphs if glyph.text in _BOX_CHARACTERS or glyph.text in _HOLLOW_SIGNS]
    if not boxes:
        return glyphs
    index = GlyphIndex([glyph for glyph in glyphs if glyph.text in _TICKS or glyph.text in _FILLED_SIGNS])
    fields = BoxIndex((box, box) for box in field_boxes)
    dropped: set[Glyph] = set()
    for glyph in boxes:
        if any(field.contains(*glyph.box.centre) for field in fields.overlapping(glyph.box)):
            dropped.add(glyph)
        elif ticks := index.centred_in(glyph.box):
            dropped.update(ticks)
            glyph.text = TICKED
        else:
            glyph.text = _BOX_CHARACTERS.get(glyph.text, glyph.text)
    kept = [glyph for glyph in glyphs if glyph not in dropped]
    _mark_choices(kept)
    return kept


def _mark_choices(glyphs: list[Glyph]) -> None:
    """Hollow and filled signs are bullets, unless both kinds stand in one list or in one line."""
    groups: dict[tuple[str, int], list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        if glyph.text in _HOLLOW_SIGNS or glyph.text in _FILLED_SIGNS:
            groups["column", round(glyph.left / 3)].append(glyph)
            groups["row", round(glyph.baseline)].append(glyph)
    states = {}
    for group in groups.values():
        if len({glyph.text in _FILLED_SIGNS for glyph in group}) == 2:
            states.update({glyph: glyph.text in _FILLED_SIGNS for glyph in group})
    for glyph, is_filled in states.items():
        glyph.text = TICKED if is_filled else UNTICKED


def with_drawn_boxes(
    page: PdfPage, objects: PageObjects, glyphs: list[Glyph], field_boxes: list[Box]
) -> list[Glyph]:
    """Add a tick box for each small square or circle that has a label on its line."""
    outlines = _small_outlines(objects, field_boxes)
    if not outlines or len(outlines) > _MOST_BOXES:
        return glyphs
    index = GlyphIndex(glyphs)
    candidates = [shape for shape in outlines if _has_label(shape.box, index)]
    if not candidates:
        return glyphs
    states = _states_of(candidates, Rendering(page, objects.box, scale=3, with_annotations=True))
    ticks = set()
    for shape in states:
        ticks.update(index.centred_in(shape.box))
    boxes = [stand_in_glyph(state, shape.box, shape.box.height) for shape, state in states.items()]
    return [glyph for glyph in glyphs if glyph not in ticks] + boxes


def _states_of(shapes: list[Shape], picture: Rendering) -> dict[Shape, str]:
    """Give the state of each shape that is a tick box."""
    looks = {shape: _look_of(shape, picture) for shape in shapes}
    empty_shapes = [shape for shape, look in looks.items() if look == "empty"]
    circle_count = sum(shape.kind == "round" for shape in shapes)
    # Circles offer a choice only if there are several, and not all are marked. Others belong to a chart.
    has_choice = circle_count > 1 and any(shape.kind == "round" for shape in empty_shapes)
    states = {}
    for shape, look in looks.items():
        if look == "other" or (shape.kind == "round" and not has_choice):
            continue
        if look != "black" or any(_are_siblings(shape.box, empty.box) for empty in empty_shapes):
            states[shape] = UNTICKED if look == "empty" else TICKED
    return states


def _are_siblings(box: Box, other: Box) -> bool:
    is_in_line = abs(box.left - other.left) < 2 or abs(box.bottom - other.bottom) < 2
    return is_in_line and abs(box.width - other.width) < 2


def with_drawn_bullets(objects: PageObjects, glyphs: list[Glyph]) -> list[Glyph]:
    """Add a bullet for each dot or tiny square that opens a line, as browsers draw them."""
    dots = []
    for shape in objects.shapes:
        box = shape.box
        is_dot = box.width < _SMALLEST_BOX and abs(box.width - box.height) < 1
        if is_dot and shape.kind in ("round", "rectangle"):
            dots.append(box)
    if not dots or len(dots) > _MOST_BOXES:
        return glyphs
    index = GlyphIndex(glyphs)
    bullets = []
    for box in dots:
        nearby = index.between(box.bottom - 1.2 * box.height, box.bottom)
        nearby = [glyph for glyph in nearby if glyph.box.shared_width(box) > -4 * glyph.size]
        is_on_one_side = len({glyph.left > box.left for glyph in nearby}) == 1
        first = max(nearby, key=lambda glyph: glyph.box.shared_width(box), default=None)
        if first and is_on_one_side and -1.2 * first.size < first.box.shared_width(box) < 0:
            is_right_to_left = bool(RIGHT_TO_LEFT_LETTER.search(first.text))
            if (first.left < box.left) == is_right_to_left:
                bullets.append(stand_in_glyph(BULLET, box, first.size))
    return glyphs + bullets


def _small_outlines(objects: PageObjects, field_boxes: list[Box]) -> list[Shape]:
    squares = []
    for shape in objects.shapes:
        box = shape.box
        is_square = _SMALLEST_BOX <= box.width <= _LARGEST_BOX and abs(box.width - box.height) < box.width / 8
        if is_square and shape.kind in ("rectangle", "round"):
            squares.append(shape)
    if len(squares) > 3 * _MOST_BOXES:
        return []
    taken = BoxIndex((box, box) for box in field_boxes)
    rules = BoxIndex((rule, rule) for rule in objects.rules) if squares else BoxIndex[Box]()
    outlines = []
    for shape in sorted(squares, key=lambda shape: -shape.box.width):
        # The marker of a legend has a line through it, and the cell of a grid has lines that go on.
        surroundings = shape.box.grown(2)
        is_attached = any(not surroundings.encloses(rule) for rule in rules.overlapping(shape.box.grown(-1)))
        is_in_grid = sum(not surroundings.encloses(rule) for rule in rules.overlapping(shape.box)) > 1
        if not (is_attached or is_in_grid or any(taken.overlapping(shape.box.grown(-2)))):
            taken.add(shape.box, shape.box)
            outlines.append(shape)
    return outlines


def _has_label(box: Box, index: GlyphIndex) -> bool:
    """Tell whether text of a fitting size stands on the box's line, and nothing but a tick within it."""
    inside = index.centred_in(box)
    if len(inside) > 1 or any(glyph.text not in _TICKS for glyph in inside):
        return False
    letter_count = 0
    for glyph in index.between(box.bottom - 0.3 * box.height, box.centre[1]):
        fits = 0.62 * glyph.size <= box.height <= 2.2 * glyph.size
        is_near = glyph.left - box.right < 4 * glyph.size
        letter_count += fits and is_near and glyph.text.isalpha() and glyph not in inside
    return letter_count > 1


def _look_of(shape: Shape, picture: Rendering) -> Literal["empty", "marked", "black", "other"]:
    """A patch of one colour, such as the key of a legend, is no box."""
    inset = shape.box.width * (0.26 if shape.kind == "round" else 0.22)
    darkest, lightest = picture.lightness_range(shape.box.grown(-inset))
    if lightest - darkest > 60:
        return "marked"
    if darkest > 215:
        outline_darkest = picture.lightness_range(shape.box)[0]
        return "empty" if darkest - outline_darkest > 40 else "other"
    if shape.fill and shape.fill.lightness <= 215:
        return "black" if shape.fill.lightness < 50 else "other"
    # The dot of a radio button, or the square in a box, has a light ring around it.
    x, y = shape.box.centre
    ring_lightest = picture.lightness_range(Box(shape.box.left + inset / 2, y - 0.5, x, y + 0.5))[1]
    if ring_lightest - darkest > 100:
        return "marked"
    return "black" if darkest < 50 else "other"
