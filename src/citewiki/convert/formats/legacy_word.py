"""Word's binary format, and the other kinds of file that programs save under its extension."""

import regex

from citewiki.convert.files import File, Format
from citewiki.convert.misnamed_files import read_as
from citewiki.core.records.documents import Document

_WORD_FORMATS = regex.compile(rb"\xd0\xcf\x11\xe0|PK|(?:\xef\xbb\xbf)?\s{0,100}\{\s?\\rtf")
_WEB_ARCHIVE = regex.compile(rb"(?im)^MIME-Version:")
_WEB_PAGE = regex.compile(rb"(?i)<\0?(?:h\0?t\0?m\0?l|body|table|p|div|h1)[\0\s>]")


def read(file: File) -> list[Document]:
    from citewiki.convert.word.document import read_documents

    start = file.data[:4096]
    if _WORD_FORMATS.match(start):
        return read_documents(file)
    if _WEB_ARCHIVE.search(start):
        return read_as(file, ".mhtml")
    if _WEB_PAGE.search(start):
        return read_as(file, ".html")
    raise file.unreadable("it is no document from Word 97 or later", "Open it, and save it as DOCX.")


FORMAT = Format((".doc",), read, isolated=True)
