"""reStructuredText, with Sphinx's roles and directives."""

import regex

from citewiki.convert.blocks import text_of
from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.headers import Field, leading_header
from citewiki.core.records.documents import Document

_ESCAPED = regex.compile(r"\\([*_|<>\[\]])")


def read(file: File) -> list[Document]:
    from citewiki.convert.doctree import blocks_of, number_items
    from citewiki.convert.sphinx_markup import parse

    lines = file.text.split("\n")
    header, taken = leading_header(lines)
    tree = parse("\n" * taken + "\n".join(lines[taken:]))
    number_items(tree)
    return [compose(file.stem, blocks_of(tree), [_without_markup(field) for field in header])]


def _without_markup(field: Field) -> Field:
    from citewiki.convert.doctree import blocks_of
    from citewiki.convert.sphinx_markup import parse

    if "`" not in field.value:
        return field._replace(value=_ESCAPED.sub(r"\1", field.value))
    blocks = list(blocks_of(parse(field.value)))
    links = tuple(link for block in blocks for link in block.links)
    return field._replace(value=" ".join(map(text_of, blocks)), links=links)


FORMAT = Format((".rst", ".rest"), read)
