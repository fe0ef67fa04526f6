"""Word, OpenDocument text, RTF and EPUB, with footnotes, endnotes and comments."""

import io
from collections.abc import Iterator
from zipfile import ZipFile

import regex

from citewiki.convert.archives import entry_names, read_entry
from citewiki.convert.blocks import block, text_of
from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.headers import is_header, read_fields
from citewiki.convert.packages import package_properties
from citewiki.core.records.documents import Block, Document, Place
from citewiki.text.sentences import one_line

_COMMENTS = "word/comments.xml"
_TITLE = regex.compile(r"\p{Lu}[^\n\t]{20,150}[\p{L}\d)]")


def read(file: File) -> list[Document]:
    from citewiki.convert.office import Office

    properties = package_properties(file)
    office = Office(file, file.data)
    blocks = [*office.blocks(office.document.blocks), *office.notes(), *_comments(file)]
    kind = "book" if file.extension == ".epub" else ""
    properties["title"] = properties.get("title") or _opening_line(blocks)
    return [compose(file.stem, blocks, kind=kind, images=office.images, **properties)]


def _opening_line(blocks: list[Block]) -> str:
    """Many people make a title by setting the first paragraph large."""
    text = text_of(blocks[0]).strip() if len(blocks) > 1 and blocks[0].kind == "paragraph" else ""
    is_title = _TITLE.fullmatch(text) and not is_header(read_fields([text], 0))
    return text if is_title else ""


def _comments(file: File) -> Iterator[Block]:
    """anydoc leaves Word's comments out."""
    from lxml import etree

    if not file.data.startswith(b"PK") or _COMMENTS not in entry_names(file):
        return
    content = read_entry(ZipFile(io.BytesIO(file.data)), _COMMENTS)
    for comment in etree.fromstring(content, etree.XMLParser(resolve_entities=False)).iter("{*}comment"):
        author = next((value for key, value in comment.items() if key.endswith("}author")), "")
        for paragraph in comment.iter("{*}p"):
            text = "".join(run.text or "" for run in paragraph.iter("{*}t"))
            yield block("quote", text, Place(file="comment", speaker=one_line(author)))


FORMAT = Format((".docx", ".docm", ".doc", ".odt", ".rtf", ".epub"), read, isolated=True)
