"""PDF files. The package `convert.pdf` reads them."""

from citewiki.convert.files import File, Format
from citewiki.core.records.documents import Document


def read(file: File) -> list[Document]:
    from citewiki.convert.pdf.document import read_document

    return [read_document(file)]


FORMAT = Format((".pdf",), read, isolated=True)
