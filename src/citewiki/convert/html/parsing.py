"""Parsing HTML, and the few facts about its elements that several steps need."""

import html
import re
from typing import NamedTuple

from lxml.html import HtmlElement, HTMLParser, document_fromstring

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
WITHOUT_TEXT = frozenset({"head", "title", "script", "style", "template", "datalist", "xml", "rp"})
"""The elements whose content is never shown, and is no hidden text either."""

_IN_HEAD = {"base", "link", "meta", "noframes", "noscript", "script", "style", "template", "title", "xml"}
_END_OF_PAGE = re.compile(r"(?i)</(body|html)\s*>")
_STRUCK_PARAGRAPH = re.compile(r"(?i)<(s|strike)>\s*<p[\s>]")
_STRIKE_TAG = re.compile(r"(?i)<(/?)(?:strike|s)(?=[\s>])")
_CDATA = re.compile(r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)")
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|_+")


class TextSize(NamedTuple):
    """The characters within an element, without white space."""

    length: int
    link_length: int

    @property
    def link_share(self) -> float:
        return self.link_length / self.length if self.length else 0


def parse_html(text: str, *, is_xhtml: bool = False) -> HtmlElement:
    # A browser reads on after the end tags of the page, and libxml2 stops there.
    text = _END_OF_PAGE.sub("", text)
    # It also ends `<s>` at a paragraph, which would then read as if it held. It leaves `<del>` open.
    if _STRUCK_PARAGRAPH.search(text):
        text = _STRIKE_TAG.sub(r"<\1del", text)
    if is_xhtml:
        text = _CDATA.sub(lambda section: html.escape(section[1]), text)
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = document_fromstring(text.encode(errors="replace") + b"<p></p>", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise RecursionError
    if is_xhtml:
        for element in page.iter("style", "script"):
            element.text = html.unescape(element.text or "")
    _end_head(page)
    return page


def _end_head(page: HtmlElement) -> None:
    """`<body>` is optional. A browser opens it at any content, and libxml2 only at the tags of HTML 4."""
    strays = [element for element in page.xpath("head/*") if element.tag not in _IN_HEAD]
    if strays:
        if page.find("body") is None:
            page.append(page.makeelement("body"))
        page.find("body")[:0] = strays


def classes_of(element: HtmlElement) -> list[str]:
    return str(element.get("class", "")).split()


def names_of(element: HtmlElement) -> str:
    """Give the classes and the id in one spelling, so that `tabPane` and `tab_pane` read `tab-pane`."""
    names = f"{element.get('class', '')} {element.get('id', '')}"
    return _WORD_BOUNDARY.sub("-", names).lower().strip()


def roles_of(element: HtmlElement) -> list[str]:
    """Give the ARIA roles, and the types that EPUB uses for the same purpose."""
    return f"{element.get('role', '')} {element.get('epub:type', '')}".lower().split()


def integer_attribute(element: HtmlElement, name: str, default: int) -> int:
    digits = re.match(r"\s*([-+]?[0-9]{1,9})(?![0-9%])", element.get(name, ""))
    return int(digits[1]) if digits else default


def count_letters(text: str | None) -> int:
    return len("".join(text.split())) if text else 0


def measure_text(page: HtmlElement) -> dict[HtmlElement, TextSize]:
    """Measure each element in one pass, from the leaves up."""
    sizes: dict[HtmlElement, TextSize] = {}
    for element in reversed(list(page.iter())):
        length = count_letters(element.text)
        link_length = 0
        for child in element:
            length += sizes[child].length + count_letters(child.tail)
            link_length += sizes[child].link_length
        if element.tag in WITHOUT_TEXT:
            length = link_length = 0
        elif element.tag == "button" or (element.tag == "a" and element.get("href") is not None):
            link_length = length
        sizes[element] = TextSize(length, link_length)
    return sizes
