"""One mail message."""

from citewiki.convert.files import File, Format
from citewiki.records.documents import Document


def read(file: File) -> list[Document]:
    from citewiki.convert.mail import parse_mail, thread_document

    return [thread_document(file, [parse_mail(file, file.data)])]


FORMAT = Format((".eml",), read, isolated=True)
