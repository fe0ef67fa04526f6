"""Presentations, with the speaker's notes."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from zipfile import ZipFile

import regex

from citewiki.convert.archives import read_entry
from citewiki.convert.blocks import text_of
from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.packages import package_properties
from citewiki.core.records.documents import Block, Document, Place

_END = "\ue000end of slide\ue000"
_END_SHAPE = (
    '<sp xmlns="http://schemas.openxmlformats.org/presentationml/2006/main"><txBody>'
    f'<p xmlns="http://schemas.openxmlformats.org/drawingml/2006/main"><r><t>{_END}</t></r></p></txBody></sp>'
).encode()
_END_FRAME = f"<draw:frame><draw:text-box><text:p>{_END}</text:p></draw:text-box></draw:frame>".encode()
_PAGE_END = regex.compile(rb"(?s)(<presentation:notes\b.*?)?</draw:page>")
_NUMBER_FIELD = "<number>"


def read(file: File) -> list[Document]:
    from citewiki.convert.office import Office

    properties = package_properties(file)
    office = Office(file, _with_ends_marked(file.data) if file.data.startswith(b"PK") else file.data)
    blocks = [own for own in office.blocks(office.document.blocks) if text_of(own) != _NUMBER_FIELD]
    blocks = list(_on_slides(blocks)) if any(text_of(block) == _END for block in blocks) else blocks
    return [compose(file.stem, blocks, kind="slides", images=office.images, **properties)]


def _with_ends_marked(data: bytes) -> bytes:
    """anydoc does not say where a slide ends, so each gets a last shape that does."""
    marked = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as original, ZipFile(marked, "w") as copy:
        for name in original.namelist():
            content = read_entry(original, name)
            if regex.fullmatch(r"ppt/slides/[^/]+\.xml", name):
                content = regex.sub(rb"(?=</(\w+:)?spTree>)", _END_SHAPE, content, count=1)
            elif name == "content.xml":
                content = _PAGE_END.sub(lambda end: _END_FRAME + end[0], content)
            copy.writestr(name, content)
    return marked.getvalue()


def _on_slides(blocks: Iterable[Block]) -> Iterator[Block]:
    """A slide's notes follow its last shape, as a quotation."""
    ended, in_notes = 0, False
    for block in blocks:
        if text_of(block) == _END:
            ended, in_notes = ended + 1, True
            continue
        in_notes = in_notes and block.kind == "quote"
        yield replace(block, place=Place(slide=ended, file="notes") if in_notes else Place(slide=ended + 1))


FORMAT = Format((".pptx", ".pptm", ".ppsx", ".ppt", ".odp"), read, isolated=True)
