"""A saved web page: its article, without menus and banners."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import regex

from citewiki.convert.blocks import text_of
from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.html_blocks import html_blocks, parse_html
from citewiki.convert.page_properties import page_properties
from citewiki.core.records.documents import Block, Document

if TYPE_CHECKING:
    from lxml.html import HtmlElement

_FURNITURE = (
    "//nav | //*[@role='navigation' or @role='banner' or @role='contentinfo' or @role='search']"
    " | //*[@role='dialog']"
    " | //footer[not(ancestor::article or ancestor::blockquote or ancestor::section or ancestor::main)]"
)
_FURNITURE_CLASS = re.compile(
    r"(?i)(^|\s)((site-|main-|top-)?(nav(bar|igation|box)?|menu|footer|sidebar)|breadcrumbs?|toc|contents.topic|topic.contents|contents.local|(mw-)?editsection"
    r"|(cookies?|consent)-?(banner|bar|notice|consent|popup)|cookies|advert(isement)?|share|skip-link)(\s|$)"
)
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+")
_ASCII_WORD = re.compile(r"\w+")
_SHORT_PAGE = 1500
"""Characters. An extractor cannot tell the article of a shorter page from the rest, so all of it stays."""
_SHINGLE = 4


def read(file: File) -> list[Document]:
    page = parse_html(file.text)
    properties = page_properties(page)
    _drop_furniture(page)
    blocks = html_blocks(page)
    if sum(len(text_of(block)) for block in blocks) > _SHORT_PAGE and not _is_plain(page, blocks):
        blocks = _article(blocks, _extracted_text(page)) or blocks
    return [compose(file.stem, blocks, **properties)]


def _drop_furniture(page: HtmlElement) -> None:
    named = [
        element
        for element in page.xpath("//body//*[@class or @id]")
        if _FURNITURE_CLASS.search(f"{element.get('class', '')} {element.get('id', '')}")
    ]
    half = len(page.text_content()) / 2
    for element in [*page.xpath(_FURNITURE), *(e for e in named if len(e.text_content()) < half)]:
        holds_article = element.xpath(".//main | .//article | self::section | ancestor::pre")
        if element.getparent() is not None and not holds_article:
            element.drop_tree()


def _is_plain(page: HtmlElement, blocks: list[Block]) -> bool:
    """Written by hand or exported: its paragraphs stand in the body itself, with nothing around."""
    boxes = page.xpath("count(//div | //aside | //header | //main | //article | //table//table)")
    return bool(boxes == 0 and page.xpath("count(//body/p)") > len(blocks) / 10)


def _extracted_text(page: HtmlElement) -> str:
    import trafilatura

    return trafilatura.extract(page, include_comments=False, include_tables=True) or ""


def _article(blocks: list[Block], extracted: str) -> list[Block]:
    """trafilatura says where the article is. Its own output loses structure, so our blocks are kept."""
    worded = [_words(line) for line in extracted.split("\n")]
    words = [word for line in worded for word in line]
    known = set(zip(*(words[n:] for n in range(_SHINGLE)), strict=False))
    lines = set(map(tuple, worded))
    kept = [_is_in(_words(text_of(block)), known, lines) for block in blocks]
    sure = [n for n, block in enumerate(blocks) if kept[n] and len(text_of(block)) > 40]
    if not sure:
        return []
    start, end = sure[0], sure[-1] + 1
    while start and (kept[start - 1] or blocks[start - 1].kind == "heading"):
        start -= 1
    while end < len(blocks) and (kept[end] or blocks[end].kind in ("code", "table")):
        end += 1
    return [blocks[n] for n in range(start, end) if kept[n] or not _is_link(blocks[n])]


def _words(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text)


def _is_in(words: list[str], known: set[tuple[str, ...]], lines: set[tuple[str, ...]]) -> bool:
    shingles = list(zip(*(words[n:] for n in range(_SHINGLE)), strict=False))
    return bool(words) and (tuple(words) in lines or sum(s in known for s in shingles) > len(shingles) * 0.6)


def _is_link(block: Block) -> bool:
    return block.kind in ("paragraph", "item") and len(text_of(block)) < 60 * len(block.links)


FORMAT = Format((".html", ".htm", ".xhtml"), read, isolated=True)
