"""A page of Confluence's HTML export."""

import regex

from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Document


def read(file: File) -> list[Document]:
    from citewiki.convert.html.page import PageSource
    from citewiki.convert.html.parsing import parse_html
    from citewiki.convert.html.reader import html_blocks

    page = parse_html(file.text)
    space, _, title = page.findtext("head/title", "").partition(" : ")
    byline = " ".join(page.xpath("string(//*[@class='page-metadata'])").split())
    date = regex.match(r".* on (.+)", byline)
    author = page.xpath("string(//*[@class='page-metadata']/*[@class='author'])")
    for contents in page.find_class("toc-macro"):
        contents.drop_tree()
    omissions = Omissions()
    omissions.add("comments", len(page.xpath("//td/a[starts-with(@name, 'comment-')]")))
    content = page.get_element_by_id("main-content")
    content.tail = None
    body = page.find("body")
    body.text = None
    body[:] = [content]
    document = compose(
        file.stem,
        html_blocks(page, PageSource(omissions)),
        warnings=omissions.warnings(),
        title=title or space,
        authors=[author],
        date=date[1] if date else "",
    )
    return [document]


def _recognises(file: File) -> bool:
    return '<div id="main-content" class="wiki-content' in file.text


FORMAT = Format((".html",), read, _recognises, isolated=True)
