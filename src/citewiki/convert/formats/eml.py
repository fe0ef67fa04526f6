"""One mail message."""

from citewiki.convert.files import File, Format
from citewiki.core.records.documents import Document


def read(file: File) -> list[Document]:
    from citewiki.convert.chats.mail import mail_bytes, parse_mails, thread_document

    return [thread_document(file, parse_mails(file, [mail_bytes(file)]))]


FORMAT = Format((".eml",), read, isolated=True)
