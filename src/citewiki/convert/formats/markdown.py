"""Markdown notes, those of Obsidian and its Web Clipper among them."""

from citewiki.convert.commonmark import markdown_blocks, without_comments
from citewiki.convert.compose import compose
from citewiki.convert.conversations import left_out
from citewiki.convert.files import File, Format
from citewiki.convert.frontmatter import split_frontmatter
from citewiki.core.records.documents import Document


def read(file: File) -> list[Document]:
    header, text = split_frontmatter(file.text)
    text, comments = without_comments(text)
    warnings = left_out(comments, "HTML comments, which a reader does not see")
    return [compose(file.stem, markdown_blocks(text), header, warnings=warnings)]


FORMAT = Format((".md", ".markdown", ".mdown", ".mdx", ".qmd", ".rmd"), read)
