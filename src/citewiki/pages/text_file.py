"""A source's file in `text/`: its words, with an id on each block for citations to open."""

from collections.abc import Sequence

from citewiki.pages.links import full_title, page_link, source_link
from citewiki.records.documents import CELL_SEPARATOR, Block
from citewiki.records.sources import Source
from citewiki.text.escaping import escape, fenced
from citewiki.text.sentences import join_sentences


def render_text(source: Source, blocks: Sequence[Block]) -> str:
    original = page_link(source.versions[-1].path, source.versions[-1].path.rpartition("/")[2])
    chunks = [
        f"---\ntype: text\ncitewiki: {source.id}\n---\n\n# {escape(full_title(source))}",
        f"\n\n{source_link(source)} · {original}",
    ]
    depth = 0
    for block in blocks:
        in_list = block.kind in ("item", "field")
        joint = "\n" if in_list and depth else "\n\n"
        depth = min(max(block.level, 1), depth + 1) if in_list else 0
        chunks.append(joint + _markdown(block, depth))
    return "".join(chunks) + "\n"


def _markdown(block: Block, depth: int) -> str:
    if block.kind == "code":
        return f"{fenced(block.sentences[0])}\n\n^{block.id}"
    if block.kind == "table":
        return f"{_table(block.sentences)}\n\n^{block.id}"
    text = escape(join_sentences(block.sentences))
    if block.kind == "heading":
        return f"{'#' * min(max(block.level, 2), 6)} {text} ^{block.id}"
    if block.kind == "quote":
        return f"> {text}\n\n^{block.id}"
    marker = f"{block.number}." if block.number else "-"
    return f"{'    ' * (depth - 1)}{marker} {text} ^{block.id}" if depth else f"{text} ^{block.id}"


def _table(rows: Sequence[str]) -> str:
    cells = [[escape(cell) for cell in f" {row} ".split(CELL_SEPARATOR)] for row in rows]
    width = max(map(len, cells))
    lines = ["| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in cells]
    return "\n".join([lines[0], "|" + "---|" * width, *lines[1:]])
