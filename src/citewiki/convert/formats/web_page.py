"""A saved web page: what it shows, without the site's menus and banners."""

from collections.abc import Callable

from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Document

_SAVED_STYLE_SHEETS = "//link[@rel='stylesheet'][contains(@href, '_files/')][not(contains(@href, '//'))]"
_UNREAD_STYLE_SHEETS = "style sheets in the folder beside the page, so hidden text may show"


def read(file: File) -> list[Document]:
    return [read_page(file)]


def read_page(
    file: File, address: str = "", load: Callable[[str], str | None] = lambda address: None
) -> Document:
    """`load` gives the style sheets and the frames that were saved with the page at this address."""
    from citewiki.convert.html.page import PageSource
    from citewiki.convert.html.parsing import parse_html
    from citewiki.convert.html.properties import page_properties
    from citewiki.convert.html.reader import html_blocks

    page = parse_html(file.text, is_xhtml=file.extension == ".xhtml")
    properties = page_properties(page)
    omissions = Omissions()
    if not address:
        omissions.add(_UNREAD_STYLE_SHEETS, len(page.xpath(_SAVED_STYLE_SHEETS)))
    blocks = html_blocks(page, PageSource(omissions, address, load, has_furniture=True))
    return compose(file.stem, blocks, warnings=omissions.warnings(), **properties)


FORMAT = Format((".html", ".htm", ".xhtml"), read, isolated=True)
