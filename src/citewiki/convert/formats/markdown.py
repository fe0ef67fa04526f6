"""Markdown notes, those of Obsidian and its Web Clipper among them."""

from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.markdown.reader import document_blocks
from citewiki.convert.metadata.frontmatter import split_frontmatter
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Document


def read(file: File) -> list[Document]:
    header, text = split_frontmatter(file.text)
    omissions = Omissions()
    blocks = document_blocks(text, omissions)
    return [compose(file.stem, blocks, header, warnings=omissions.warnings())]


FORMAT = Format((".md", ".markdown", ".mdown", ".mdx", ".qmd", ".rmd"), read)
