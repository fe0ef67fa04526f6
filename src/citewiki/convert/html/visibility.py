"""Deciding whether an element shows, and reporting the text of one that does not."""

import re

from lxml.html import HtmlElement

from citewiki.convert.html.appearance import Appearance
from citewiki.convert.html.controls import CONTROL_TAGS
from citewiki.convert.html.furniture import (
    FURNITURE,
    Zone,
    is_worth_reporting,
)
from citewiki.convert.html.notes import is_back_link, is_page_number
from citewiki.convert.html.output import Context, Output
from citewiki.convert.html.page import Page
from citewiki.convert.html.parsing import WITHOUT_TEXT, names_of

_DRAWN_TAGS = ("img", "svg", "iframe", "object", "embed", "video", *CONTROL_TAGS)
_LINE_NUMBER_NAME = re.compile(r"\b(line-?nos?|line-?numbers?(-rows)?|ln|lnt|gutter)(\s|$)")


def is_shown(
    page: Page, output: Output, element: HtmlElement, appearance: Appearance, context: Context
) -> bool:
    """Say whether the element shows, and report it if it is hidden and has text."""
    length = page.sizes[element].length
    if page.zones.get(element) == Zone.BANNER:
        if is_worth_reporting(element.text_content(), page.sizes[element].link_share):
            output.omissions.add(FURNITURE)
        return False
    if element in page.ticks and element in page.labelled_boxes:
        return True
    is_line_number = context.is_preformatted and _is_line_number(element, appearance)
    if is_line_number or is_back_link(element) or (length < 10 and is_page_number(element)):
        return False
    if appearance.is_for_screen_readers and not appearance.is_removed and length:
        _use_screen_reader_text(output, element.text_content().strip(), context)
        return False
    if not appearance.inherited.is_visible and element.tag in _DRAWN_TAGS:
        return False
    if element.tag == "rt":
        output.report("readings above characters", context)
        return False
    is_fallback = element.tag in ("noscript", "noframes") and length < page.sizes[page.root].length / 2
    if appearance.is_removed or (is_fallback and length):
        has_content = length or element in page.formulas
        if has_content and element.tag not in WITHOUT_TEXT:
            output.report("hidden passages", context)
        return False
    return True


def _use_screen_reader_text(output: Output, text: str, context: Context) -> None:
    # Such a sign stands for what is only drawn, as the bar of a fraction.
    if text in ("/", "⁄", "+", ".", ","):
        output.write(text, context)
    elif context.is_in_cell:
        output.paragraph.stand_ins.append(text)
    else:
        output.report("passages for screen readers only", context)


def _is_line_number(element: HtmlElement, appearance: Appearance) -> bool:
    is_marked = not appearance.is_selectable or _LINE_NUMBER_NAME.search(names_of(element))
    return bool(is_marked and len(element) < 2 and element.text_content().strip().isdigit())
