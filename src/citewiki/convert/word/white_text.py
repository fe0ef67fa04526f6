"""Finds text that was hidden by making it as white as the page.

White text is also set on coloured cells, boxes and pictures. Wherever one could lie behind it, it stays.
"""

from collections.abc import Iterable

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.word.markup import WordFile, value
from citewiki.convert.word.styles import Styles, is_shaded

_BACKDROPS = "//background | //anchor | //pict//*[contains(@style, 'absolute')]"
"""The page's colour, and drawings that float. A picture within a line lies behind no text."""


def hide_white_text(word_file: WordFile, margins: Iterable[Element | None]) -> None:
    """Mark the runs as hidden. The headers and footers are needed for the pictures that they can hold."""
    runs = word_file.body.xpath(
        "//r[rPr/color[@val='FFFFFF' or @val='ffffff']][not(ancestor::tc or ancestor::txbxContent)]"
    )
    if not runs or any(map(_has_backdrop, (word_file.body, *margins))):
        return
    styles = Styles(word_file.styles)
    plain_paragraphs: dict[Element, bool] = {}
    for run in runs:
        paragraph = next(run.iterancestors("p"), run)
        if paragraph not in plain_paragraphs:
            paragraph_settings = paragraph.find("pPr")
            style_id = styles.paragraph_format(paragraph_settings).style_id
            plain_paragraphs[paragraph] = not is_shaded(paragraph_settings) and not styles.is_shaded(style_id)
        settings = run.find("rPr")
        is_plain = not is_shaded(settings) and not styles.is_shaded(value(settings, "rStyle"))
        if is_plain and plain_paragraphs[paragraph]:
            settings.append(settings.makeelement("vanish"))


def _has_backdrop(root: Element | None) -> bool:
    return root is not None and bool(root.xpath(_BACKDROPS))
