"""Writing images and icons."""

import re
from urllib.parse import unquote

from lxml.html import HtmlElement

from citewiki.convert.html.appearance import Appearance
from citewiki.convert.html.icons import Icon, read_icon
from citewiki.convert.html.output import Context, Output
from citewiki.convert.html.page import Page
from citewiki.convert.html.parsing import integer_attribute, names_of
from citewiki.convert.images import image_block
from citewiki.convert.inline.styled_text import gap_mark
from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP, decode_symbols

_SAVED_IMAGE = re.compile(r"(?!data:)[^/:][^:]*$|data:.{1000}")
_LARGEST_ICON = 48
"""Pixels."""


def write_picture(
    page: Page, output: Output, element: HtmlElement, appearance: Appearance, context: Context
) -> bool:
    """Read an image, a drawing or an icon, and say whether the element was one."""
    # A dot or an emoji that the page calls an image stands for its label.
    is_labelled_sign = context.is_in_cell and element.get("role") == "img" and element.get("aria-label")
    has_text = bool(page.sizes[element].length) and not is_labelled_sign
    icon = read_icon(element, has_text=has_text, has_picture=appearance.has_picture)
    if icon is None or element in page.ticks:
        return False
    generated = page.styles.generated.get((element, "before"))
    if generated and SYMBOL_GAP not in decode_symbols(generated.text, generated.appearance.inherited.font):
        return False
    if element.tag == "img":
        _write_image(output, element, icon, context)
    else:
        _write_icon(output, icon, context)
        for image in element.iter("image"):
            target = image.get("href") or image.get("xlink:href", "")
            _add_image(output, icon.label, target, context)
    return True


def _write_icon(output: Output, icon: Icon, context: Context) -> None:
    if (icon.sign and not context.is_link) or (icon.label and context.is_in_cell and not context.is_link):
        output.write(f" {icon.text} ", context)
    else:
        output.paragraph.add_gap("words")
        output.paragraph.stand_ins.append(icon.text)


def _write_image(output: Output, image: HtmlElement, icon: Icon, context: Context) -> None:
    """An image with no words counts only if it is a file that was saved with the page, and no icon."""
    address = image.get("src", "")
    alternative = image.get("alt", "").strip()
    is_small = integer_attribute(image, "width", _LARGEST_ICON + 1) <= _LARGEST_ICON
    is_character = 0 < len(alternative) <= 2 or re.search(r"\bemo(ji|ticon)\b", names_of(image))
    if is_character:
        output.write(alternative, context)
        return
    output.paragraph.add_gap("digits")
    is_saved = _SAVED_IMAGE.match(address) and not is_small
    if context.is_in_cell:
        is_spacer = image.get("alt") == "" and integer_attribute(image, "width", 2) < 2
        if not is_spacer:
            _write_icon(output, icon, context)
    elif image.get("alt") is None and not output.paragraph.is_empty and (image.tail or "").strip():
        # Amid a sentence, a picture often stands for a sign or a formula.
        output.write(gap_mark("image"), context)
        output.report("pictures within sentences", context)
    if is_saved or (alternative and not context.is_in_cell):
        _add_image(output, alternative, address, context)


def _add_image(output: Output, alternative: str, address: str, context: Context) -> None:
    draft = image_block(alternative, target=unquote(address))
    output.paragraph.followers.append(output.page_block(draft, context))
