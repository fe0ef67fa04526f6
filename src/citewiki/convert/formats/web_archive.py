"""A web page that a browser saved as a single file, with its style sheets, frames and images."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import unquote

from citewiki.convert.files import SAVE_AGAIN, File, Format
from citewiki.convert.formats.web_page import read_page
from citewiki.convert.html.addresses import resolve_address
from citewiki.convert.images import kept_image, with_linked_images
from citewiki.core.records.documents import Document, Image
from citewiki.text.decoding import decode_text

if TYPE_CHECKING:
    from email.message import Message


def read(file: File) -> list[Document]:
    import email

    from citewiki.convert.chats.mail import mail_bytes

    parts = list(email.message_from_bytes(mail_bytes(file)).walk())
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if page is None:
        raise file.unreadable("it holds no web page", SAVE_AGAIN)
    address = _location(page).partition("#")[0]
    resources = {}
    for part in parts:
        resources[unquote(_location(part))] = part
        resources[f"cid:{str(part.get('Content-ID', '')).strip('<> ')}"] = part
    framed_pages = {id(page)}

    def load(target: str) -> str | None:
        part = resources.get(unquote(target))
        # Each frame is read once, so that frames that hold one another come to an end.
        if part is None or id(part) in framed_pages or part.get_content_maintype() != "text":
            return None
        if part.get_content_type() != "text/css":
            framed_pages.add(id(part))
        return decode_text(_content(part), part.get_content_charset(), is_html=True)

    def find_image(link: str) -> Image | None:
        part = resources.get(link) or resources.get(unquote(resolve_address(address, link)))
        return None if part is None else kept_image(_content(part))

    page_file = file.inner(f"{file.stem}.html", _content(page), page.get_content_charset())
    return [with_linked_images(read_page(page_file, address, load), find_image)]


def _location(part: Message) -> str:
    return "".join(str(part.get("Content-Location", "")).split())


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


FORMAT = Format((".mhtml", ".mht"), read, isolated=True)
