"""A web page that a browser saved as a single file."""

from urllib.parse import unquote

from citewiki.convert.files import SAVE_AGAIN, File, Format
from citewiki.convert.images import kept_image, with_linked_images
from citewiki.convert.registry import read_file
from citewiki.core.records.documents import Document, Image


def read(file: File) -> list[Document]:
    import email

    from citewiki.convert.mail import mail_bytes

    parts = list(email.message_from_bytes(mail_bytes(file)).walk())
    saved = {unquote(str(part.get("Content-Location", ""))): part.get_payload(decode=True) for part in parts}
    for part in parts:
        page = part.get_content_type() == "text/html" and part.get_payload(decode=True)
        if isinstance(page, bytes):
            documents = read_file(file.inner(f"{file.stem}.html", page, part.get_content_charset()))
            return [with_linked_images(own, lambda link: _image(saved.get(link))) for own in documents]
    raise file.unreadable("it holds no web page", SAVE_AGAIN)


def _image(data: object) -> Image | None:
    return kept_image(data) if isinstance(data, bytes) else None


FORMAT = Format((".mhtml", ".mht"), read, isolated=True)
