"""A page of Confluence's HTML export."""

import regex

from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.html_blocks import html_blocks, parse_html
from citewiki.core.records.documents import Document


def read(file: File) -> list[Document]:
    page = parse_html(file.text)
    for contents in page.find_class("toc-macro"):
        contents.drop_tree()
    space, _, title = page.findtext("head/title", "").partition(" : ")
    byline = " ".join(page.xpath("string(//*[@class='page-metadata'])").split())
    date = regex.search(r".* on (.+)", byline)
    author = page.xpath("string(//*[@class='page-metadata']/*[@class='author'])")
    blocks = html_blocks(page.get_element_by_id("main-content"))
    return [compose(file.stem, blocks, title=title or space, authors=[author], date=date[1] if date else "")]


def _recognises(file: File) -> bool:
    return bool(regex.search(r'<div id="main-content" class="wiki-content', file.text))


FORMAT = Format((".html",), read, _recognises, isolated=True)
