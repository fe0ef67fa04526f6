"""Finding watermarks, such as a large pale DRAFT across the page."""

from collections import Counter, defaultdict
from statistics import median

from citewiki.convert.pdf.geometry import BoxIndex
from citewiki.convert.pdf.glyphs import Glyph
from citewiki.convert.pdf.objects import Colour, TextObject

_PALE = 140
"""The lightness, of 255, from which a colour is pale."""
_LARGE = 24
"""Points."""

_Style = tuple[str, int, Colour]


def find_watermarks(glyphs: list[Glyph]) -> set[TextObject]:
    """A watermark is marked as one, or slanted and large or pale, or large and pale behind other text."""
    texts: dict[TextObject, list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        if glyph.source:
            texts[glyph.source].append(glyph)
    candidates = [text for text, members in texts.items() if _stands_out(text, members[0].size)]
    candidate_set = set(candidates)
    body = [text for text in texts if text not in candidate_set]
    if not candidates or not body:
        return set()
    body_size = median(glyph.size for glyph in glyphs if glyph.source not in candidate_set)
    body_index = BoxIndex((text.box, text) for text in body)
    letter_counts: Counter[_Style] = Counter()
    for text in candidates:
        letter_counts[_style_of(text)] += sum(glyph.text.isalpha() for glyph in texts[text])
    watermarks = set()
    for text in candidates:
        size = texts[text][0].size
        is_large = size >= max(_LARGE, 2 * body_size)
        if text.is_slanted:
            is_watermark = is_large or (_is_pale(text) and size >= body_size)
        else:
            is_behind_text = any(_lies_within(other, text) for other in body_index.overlapping(text.box))
            is_faded = size >= 4 * body_size and _is_faded_word(text, texts[text])
            is_watermark = (is_large and is_behind_text) or is_faded
        if text.is_watermark or (is_watermark and letter_counts[_style_of(text)] > 2):
            watermarks.add(text)
    # A watermark may be set letter by letter, and only some of its letters lie behind the text.
    styles = {_style_of(text) for text in watermarks if not text.is_watermark}
    return watermarks | {text for text in candidates if _style_of(text) in styles}


def _style_of(text: TextObject) -> _Style:
    return text.font.name, round(text.size), text.colour


def _stands_out(text: TextObject, size: float) -> bool:
    return text.is_watermark or text.is_slanted or (size >= _LARGE and _is_pale(text))


def _is_pale(text: TextObject) -> bool:
    """White text is not pale: it stands on something dark, or else it is not seen at all."""
    return text.colour.alpha < 180 or _PALE < text.colour.lightness < 250


def _is_faded_word(text: TextObject, glyphs: list[Glyph]) -> bool:
    """Tell grey or translucent capitals from a coloured title and from the large number of a chapter."""
    red, green, blue, alpha = text.colour
    is_grey = max(red, green, blue) - min(red, green, blue) < 10
    return (is_grey or alpha < 180) and "".join(glyph.text for glyph in glyphs).isupper()


def _lies_within(other: TextObject, text: TextObject) -> bool:
    return (
        other.box.shared_height(text.box) >= 0.9 * other.box.height and other.box.shared_width(text.box) > 0
    )
