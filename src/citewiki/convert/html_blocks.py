"""All that an HTML element shows, as blocks."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import unquote

from citewiki.convert.blocks import block, table, text_of
from citewiki.convert.images import image_block
from citewiki.convert.inline_code import runs_of, with_runs
from citewiki.core.records.documents import UNNAMED_IMAGE, Block, Run

if TYPE_CHECKING:
    from lxml.html import HtmlElement

_IN_HEAD = {"base", "link", "meta", "noframes", "noscript", "script", "style", "template", "title", "xml"}
_UNSEEN = {
    "head",
    "script",
    "style",
    "template",
    "svg",
    "select",
    "button",
    "iframe",
    "rp",
    "rt",
    "annotation",
}
_BLOCK_TAGS = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|div|fieldset|figcaption|figure"
    "|footer|form|h[1-6r]|header|li|main|nav|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_CODE_TAGS = ("code", "kbd", "samp", "tt")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_BLANK_LINE = re.compile(r"\n\s*\n")
_SAVED = re.compile(r"[^/:][^:]*$|data:.{1000}")
_WIDEST_SPAN = 50
_ICON = 48
"""Pixels."""


def parse_html(text: str) -> HtmlElement:
    from lxml import html

    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = html.document_fromstring(text.encode(errors="replace") + b"<p></p>", parser)
    _end_head(page)
    return page


def _end_head(page: HtmlElement) -> None:
    """`<body>` is optional. A browser opens it at any content, and libxml2 only at the tags of HTML 4."""
    strays = [own for own in page.xpath("head/*") if own.tag not in _IN_HEAD]
    if strays:
        if page.find("body") is None:
            page.append(page.makeelement("body"))
        page.find("body")[:0] = strays


def html_blocks(element: HtmlElement) -> list[Block]:
    reader = _Reader()
    reader.visit(element)
    reader.end_paragraph()
    return reader.blocks


def is_hidden(element: HtmlElement) -> bool:
    return (
        element.tag in _UNSEEN
        or element.get("hidden") in ("", "hidden")
        or bool(_HIDING_STYLE.search(element.get("style", "")))
    )


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.runs: list[Run] = []
        self.links: list[str] = []
        self.pictures: list[Block] = []
        self.depth = 0
        self.code_depth = 0

    def write(self, text: str) -> None:
        self.runs.append(Run(text, is_code=self.code_depth > 0))

    def end_paragraph(self) -> None:
        remaining = deque(run for run in self.runs if run.text.strip())
        for text in _BLANK_LINE.split("".join(run.text for run in self.runs)):
            if text.strip():
                paragraph = block("paragraph", text.strip(), links=self.links)
                self.blocks.append(with_runs(paragraph, _take_runs(remaining, text)))
                self.links = []
        self.blocks += self.pictures
        self.runs, self.pictures = [], []

    def visit(self, element: HtmlElement) -> None:
        tag = str(element.tag)
        if is_hidden(element):
            return
        if tag == "br":
            self.write("\n")
        elif tag == "img":
            self.pictures += _picture(element)
        elif tag in ("s", "del", "strike") and element.text_content().strip():
            self.write("~~")
            self.visit_children(element)
            self.write("~~")
        elif _BLOCK_TAGS.fullmatch(tag):
            self.end_paragraph()
            self.visit_block(element, tag)
        elif tag == "a" and (target := element.get("href", "")):
            if not (target[0] == "#" and element.text_content().strip() in ("¶", "#", "§", "↩", "↩︎")):
                self.links.append(target if "://" in target else unquote(target))
                self.visit_children(element)
        else:
            self.code_depth += tag in _CODE_TAGS
            self.visit_children(element)
            self.code_depth -= tag in _CODE_TAGS

    def visit_children(self, element: HtmlElement) -> None:
        self.write((element.text or "").replace("\n", " "))
        if element.tag == "ol":
            for number, item in enumerate(element.iterchildren("li"), _number(element, "start", 1)):
                item.set("value", item.get("value", str(number)))
        for child in element:
            self.visit(child)
            self.write((child.tail or "").replace("\n", " "))

    def visit_block(self, element: HtmlElement, tag: str) -> None:
        if tag == "pre":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            self.blocks.append(block("code", element.text_content()))
        elif tag == "table" and _holds_data(element):
            self.visit_table(element)
        else:
            start = len(self.blocks)
            self.depth += tag == "li"
            self.visit_children(element)
            self.end_paragraph()
            self.blocks[start:] = _in_role(element, self.blocks[start:], self.depth)
            self.depth -= tag == "li"

    def visit_table(self, element: HtmlElement) -> None:
        for caption in element.iterchildren("caption"):
            self.visit(caption)
        rows: list[list[str]] = []
        links: list[str] = []
        runs: list[Run] = []
        hanging: dict[int, tuple[int, str, list[Run]]] = {}
        for number, row in enumerate(element.iter("tr")):
            cells: list[str] = []
            for cell in row.iterchildren("td", "th"):
                while hanging.get(len(cells), (0, ""))[0] > number:
                    _, text, cell_runs = hanging[len(cells)]
                    cells.append(text)
                    runs += cell_runs
                inner = _words_of(html_blocks(cell))
                links += [link for found in inner for link in found.links]
                text = " ".join(map(text_of, inner))
                cell_runs = [run for found in inner for run in runs_of(found)]
                runs += cell_runs
                hanging[len(cells)] = (number + _span(cell, "rowspan"), text, cell_runs)
                cells += [text, *[""] * (_span(cell, "colspan") - 1)]
            rows.append(cells)
        self.blocks.append(with_runs(table(rows, links=links), runs))


def _take_runs(remaining: deque[Run], text: str) -> Iterator[Run]:
    """Take the runs that make up this text. Only a `<br>` breaks a line, so no run lies in two paragraphs."""
    letters = len("".join(text.split()))
    while letters > 0 and remaining:
        run = remaining.popleft()
        letters -= len("".join(run.text.split()))
        yield run


def _picture(element: HtmlElement) -> list[Block]:
    """An image with no words counts only if it is a file that was saved with the page, and no icon."""
    alternative, source = element.get("alt", "").strip(), element.get("src", "")
    is_saved = _SAVED.match(source) and _number(element, "width", _ICON + 1) > _ICON
    return [image_block(alternative, target=unquote(source))] if alternative or is_saved else []


def _in_role(element: HtmlElement, inner: list[Block], depth: int) -> list[Block]:
    tag = str(element.tag)
    if inner and tag[0] == "h" and tag[1].isdigit():
        inner = _words_of(inner)
        links = [link for found in inner for link in found.links]
        heading = block("heading", " ".join(map(text_of, inner)), level=int(tag[1]), links=links)
        return [with_runs(heading, [run for found in inner for run in runs_of(found)])]
    if tag == "li" and inner and inner[0].kind == "paragraph":
        return [replace(inner[0], kind="item", level=depth, number=_number(element, "value", 0)), *inner[1:]]
    if tag == "blockquote":
        return [replace(found, kind="quote") if found.kind == "paragraph" else found for found in inner]
    return inner


def _words_of(blocks: list[Block]) -> list[Block]:
    """An image's alternative text serves where there is no other."""
    words = [found for found in blocks if found.kind != "image"]
    return words or [found for found in blocks if text_of(found) != UNNAMED_IMAGE]


def _holds_data(element: HtmlElement) -> bool:
    """Other tables only lay a page out."""
    is_layout = element.get("role") == "presentation" or element.xpath(".//table|.//h1|.//h2|.//h3|.//pre")
    return not is_layout and bool(element.xpath("(.//tr)[2]") and element.xpath(".//tr[count(td|th) > 1]"))


def _number(element: HtmlElement, attribute: str, default: int) -> int:
    value = element.get(attribute, "")
    return int(value) if value.isdecimal() and len(value) < 9 else default


def _span(cell: HtmlElement, attribute: str) -> int:
    return min(max(_number(cell, attribute, 1), 1), _WIDEST_SPAN)
