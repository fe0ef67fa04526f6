"""A web page that a browser saved as a single file."""

from citewiki.convert.files import SAVE_AGAIN, File, Format
from citewiki.convert.registry import read_file
from citewiki.records.documents import Document


def read(file: File) -> list[Document]:
    import email

    for part in email.message_from_bytes(file.data).walk():
        page = part.get_content_type() == "text/html" and part.get_payload(decode=True)
        if isinstance(page, bytes):
            return read_file(file.inner(f"{file.stem}.html", page, part.get_content_charset()))
    raise file.unreadable("it holds no web page", SAVE_AGAIN)


FORMAT = Format((".mhtml", ".mht"), read, isolated=True)
