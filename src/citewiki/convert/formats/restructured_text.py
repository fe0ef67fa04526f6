"""reStructuredText, with Sphinx's roles and directives."""

import regex

from citewiki.convert.blocks import text_of
from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.metadata.headers import Field, leading_header
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Document

_ESCAPED = regex.compile(r"\\([*_|<>\[\]])")


def read(file: File) -> list[Document]:
    from citewiki.convert.rst.doctree import document_blocks
    from citewiki.convert.rst.sphinx_markup import parse

    lines = file.text.split("\n")
    header, header_length = leading_header(lines)
    tree = parse("\n" * header_length + "\n".join(lines[header_length:]))
    omissions = Omissions()
    blocks = document_blocks(tree, omissions)
    fields = [_without_markup(field) for field in header]
    return [compose(file.stem, blocks, fields, warnings=omissions.warnings())]


def _without_markup(field: Field) -> Field:
    from citewiki.convert.rst.doctree import document_blocks
    from citewiki.convert.rst.sphinx_markup import parse

    if "`" not in field.value:
        return field._replace(value=_ESCAPED.sub(r"\1", field.value))
    blocks = document_blocks(parse(field.value), Omissions())
    links: list[str] = []
    for block in blocks:
        links += block.links
    return field._replace(value=" ".join(map(text_of, blocks)), links=tuple(links))


FORMAT = Format((".rst", ".rest"), read)
