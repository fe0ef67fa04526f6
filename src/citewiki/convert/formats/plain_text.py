"""Plain text."""

from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.metadata.frontmatter import split_frontmatter
from citewiki.convert.metadata.headers import leading_header
from citewiki.convert.prose import prose_blocks
from citewiki.core.records.documents import Document


def read(file: File) -> list[Document]:
    properties, text = split_frontmatter(file.text)
    lines = text.split("\n")
    header, header_length = leading_header(lines)
    return [
        compose(file.stem, prose_blocks(lines[header_length:], header_length + 1), [*properties, *header])
    ]


FORMAT = Format((".txt", ".text"), read, version=1)
