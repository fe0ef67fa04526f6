"""Reads a web page or plain text that is stored within a Word file, and that Word shows as part of it."""

import email

from citewiki.convert.blocks import block
from citewiki.convert.files import File
from citewiki.convert.html.page import PageSource
from citewiki.convert.html.parsing import parse_html
from citewiki.convert.html.reader import html_blocks
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Block


def inserted_text_blocks(file: File, omissions: Omissions) -> list[Block]:
    """Give no blocks for a part of any other kind."""
    if file.extension == ".txt":
        return [block("paragraph", line) for line in file.text.splitlines()]
    if file.extension == ".xml":
        return []
    for part in email.message_from_bytes(file.data).walk():
        page = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(page, bytes):
            markup = File("page.html", page, charset=part.get_content_charset()).text
            return html_blocks(parse_html(markup), PageSource(omissions))
    return html_blocks(parse_html(File(f"{file.name}.html", file.data).text), PageSource(omissions))
