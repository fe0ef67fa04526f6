"""Recognising the marks of footnotes, the notes that they lead to, and what else interrupts a sentence."""

import re
from dataclasses import replace
from urllib.parse import unquote

from lxml.html import HtmlElement

from citewiki.convert.html.addresses import resolve_address
from citewiki.convert.html.output import Context, Output
from citewiki.convert.html.page import Page
from citewiki.convert.html.parsing import (
    classes_of,
    names_of,
    roles_of,
)
from citewiki.convert.inline.styled_text import note_mark

_LABEL = re.compile(r"\[?\s*(\d{1,4}|[A-Za-z]|[ivxl]{1,6}|[*†‡§]{1,3})\s*\]?")
_REFERENCE_NAME = re.compile(r"note-?ref|fn-?ref|footnote|endnote|ftnref")
_SIDE_NOTE_NAME = re.compile(r"(^|\s)((side|margin)-?note|footnote-(content|text)|ltx-note-outer)(\s|$)")
_ANCHOR_SIGN = re.compile(r"[¶#§^↑🔗\u200b\s]*|[↩↵⤴][\ufe0e\ufe0f]?\d*")


def note_label(link: HtmlElement, *, is_raised: bool) -> str:
    """Give the label of a link that is a note's mark, or nothing for any other link."""
    if "#" not in link.get("href", "") or "://" in link.get("href"):
        return ""
    label = _LABEL.fullmatch(link.text_content().strip())
    if not label:
        return ""
    is_named = _REFERENCE_NAME.search(" ".join([names_of(link), link.get("name", ""), *roles_of(link)]))
    # Without its style sheet, a mark shows only by standing right against the word before it.
    is_attached = label[1].isdigit() and re.search(r"[\w.,;%”\")]$", _text_before(link)[-1:])
    return label[1] if is_raised or is_named or is_attached or link.find("sup") is not None else ""


def _text_before(element: HtmlElement) -> str:
    """Give the text right before an element, also if the element is wrapped in a `span`."""
    previous = element.getprevious()
    parent = element.getparent()
    if previous is not None:
        return str(previous.tail or "")
    return _text_before(parent) if parent.tag == "span" and not parent.text else str(parent.text or "")


def is_anchor_sign(link: HtmlElement) -> bool:
    """A heading's link to itself, and a note's link back to its mark, say nothing."""
    text = link.text_content().strip()
    return bool(text and "#" in link.get("href", "") and _ANCHOR_SIGN.fullmatch(text))


def is_back_link(element: HtmlElement) -> bool:
    """MediaWiki opens a note with a letter for each place that cites it."""
    return "mw-cite-backlink" in classes_of(element)


def is_side_note(element: HtmlElement) -> bool:
    """A note in the margin is written into the sentence that it comments on."""
    return bool(element.get("class") and _SIDE_NOTE_NAME.search(names_of(element)))


def is_page_number(element: HtmlElement) -> bool:
    """A book marks where the pages of its printed edition end, often in the middle of a sentence."""
    names = [*roles_of(element), *classes_of(element)]
    return not {"pagebreak", "doc-pagebreak", "pagenum"}.isdisjoint(names)


def write_note_mark(page: Page, output: Output, link: HtmlElement, label: str, context: Context) -> None:
    source = page.source
    if output.paragraph.is_empty and not context.is_one_line:
        # This is the note's own number, which links back to its mark.
        output.waiting_note = label
        return
    source.note_labels[unquote(resolve_address(source.address, link.get("href")))] = label
    is_bracketed = _text_before(link).endswith("[")
    style = replace(context.style, position="baseline")
    output.paragraph.add_text(label if is_bracketed else note_mark(label), style, is_link=True)


def open_note(page: Page, output: Output, element: HtmlElement) -> None:
    source = page.source
    identifier = source.note_labels and (element.get("id") or element.get("name"))
    if identifier and output.paragraph.is_empty:
        label = source.note_labels.pop(f"{unquote(source.address)}#{identifier}", "")
        output.waiting_note = label or output.waiting_note
