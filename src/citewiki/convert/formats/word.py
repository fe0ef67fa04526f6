"""Word documents."""

from citewiki.convert.files import File, Format
from citewiki.core.records.documents import Document


def read(file: File) -> list[Document]:
    from citewiki.convert.word.document import read_documents

    return read_documents(file)


FORMAT = Format((".docx", ".docm"), read, isolated=True)
