"""Finds the pages whose words are in pictures or outlines, so that only OCR can read them."""

from citewiki.convert.pdf.geometry import Box
from citewiki.convert.pdf.glyphs import Glyph
from citewiki.convert.pdf.objects import PageObjects

_MARGIN = 0.08
"""The share of the page on each side in which page numbers and a library's stamps stand."""
_FEWEST_LETTERS = 100
"""Within the margins. Fewer are a stamp or a caption on a scan."""
_LONGEST_PAGE_NUMBER = 4
_TALLEST_LETTER = 30
"""Points."""


def needs_ocr(objects: PageObjects, glyphs: list[Glyph], *, hidden_count: int) -> bool:
    """`glyphs` are those that a reader sees, with the values of the page's form."""
    if not glyphs:
        has_text_without_characters = not hidden_count and any(
            text.box.area for text in objects.texts.values()
        )
        return bool(objects.shapes or objects.rules or has_text_without_characters)
    width = objects.box.width
    height = objects.box.height
    body = Box(_MARGIN * width, _MARGIN * height, (1 - _MARGIN) * width, (1 - _MARGIN) * height)
    letter_count = 0
    for glyph in glyphs:
        letter_count += body.overlaps(glyph.page_box)
        if letter_count >= _FEWEST_LETTERS:
            return False
    if letter_count > _LONGEST_PAGE_NUMBER:
        return image_share(objects) > 0.5
    return image_share(objects) > 0.2 or _count_outlined_letters(objects) > _FEWEST_LETTERS


def image_share(objects: PageObjects) -> float:
    """Return the share of the page that its images cover."""
    image_area = sum(shape.box.area for shape in objects.shapes if shape.kind == "image")
    return image_area / (objects.box.area or 1)


def _count_outlined_letters(objects: PageObjects) -> float:
    """Estimate how many letters were turned into filled shapes, as is done for a printer."""
    count = 0.0
    for shape in objects.shapes:
        if shape.kind == "other" and shape.fill and 0 < shape.box.height < _TALLEST_LETTER:
            count += max(shape.box.width / shape.box.height, 1)
    return count
