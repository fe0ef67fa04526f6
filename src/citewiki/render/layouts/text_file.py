"""A source's file in `text/`: its words, with an id on each block for citations to open."""

from collections.abc import Sequence
from dataclasses import replace

from citewiki.core.records.documents import UNNAMED_IMAGE, Block
from citewiki.core.records.sources import Source
from citewiki.core.records.statements import CodeBlock
from citewiki.grounding.markdown.code import block_lines, spaced_apart
from citewiki.grounding.markdown.inline import source_markdown
from citewiki.grounding.markdown.layout import table_line
from citewiki.render.image_files import embed
from citewiki.render.links import full_title, original_page, page_link, source_link
from citewiki.store.schema.wording import words_in
from citewiki.text.code_spans import is_display_formula, join_spans, latex_of, split_cells, split_runs
from citewiki.text.escaping import escape, fenced
from citewiki.text.sentences import join_sentences


def render_text(source: Source, blocks: Sequence[Block]) -> str:
    original = page_link(source.versions[-1].path, source.versions[-1].path.rpartition("/")[2])
    chunks = [
        f"---\ntype: text\ncitewiki: {source.id}\n---\n\n# {escape(full_title(source))}",
        f"\n\n{source_link(source)} · {original}",
    ]
    depth, shown = 0, ""
    for block in blocks:
        mark = _mark(source, block)
        if mark != shown:
            chunks.append(f"\n\n*{mark}*" if mark else "\n\n---")
            depth, shown = 0, mark
        in_list = block.kind in ("item", "field")
        joint = "\n" if in_list and depth else "\n\n"
        depth = min(max(block.level, 1), depth + 1) if in_list else 0
        chunks.append(joint + (_image(source, block) or _markdown(block, depth)))
    return "".join(chunks) + "\n"


def _mark(source: Source, block: Block) -> str:
    """Where the block stands and whose words it holds. It is shown where either changes."""
    place = block.place if source.metadata.kind == "code" else replace(block.place, line=0)
    if source.origin.endswith(f"/{place.file}"):
        place = replace(place, file="")
    voice = "description" if block.kind == "description" else block.voice
    words = "" if voice == "author" else words_in(source.metadata.language or "en")[voice]
    where = original_page(source, place, str(place)) or escape(str(place))
    return " · ".join(filter(None, (where, escape(words))))


def _image(source: Source, block: Block) -> str:
    if block.kind != "image" or not block.image:
        return ""
    label = "" if block.sentences == (UNNAMED_IMAGE,) else f"\n\n{escape(block.sentences[0])}"
    return f"{embed(source, block.image)}{label} ^{block.id}"


def _markdown(block: Block, depth: int) -> str:
    if block.kind == "code":
        return f"{fenced(block.sentences[0])}\n\n^{block.id}"
    if block.kind == "table":
        return f"{_table(block)}\n\n^{block.id}"
    if formula := _display_formula(block):
        return f"{formula}\n\n^{block.id}"
    code = join_spans(list(zip(block.sentences, block.code, strict=False)))
    text = source_markdown(join_sentences(block.sentences), code)
    if block.kind == "heading":
        return f"{'#' * min(max(block.level, 2), 6)} {text} ^{block.id}"
    if block.kind == "quote":
        return f"> {text}\n\n^{block.id}"
    marker = f"{block.number}." if block.number else "-"
    return f"{'    ' * (depth - 1)}{marker} {text} ^{block.id}" if depth else f"{text} ^{block.id}"


def _display_formula(block: Block) -> str:
    """Return the lines of a paragraph that is one display formula. Any other formula stands in its line."""
    if not block.code or len(block.sentences) > 1 or block.kind not in ("paragraph", "description"):
        return ""
    first, *others = split_runs(block.sentences[0], block.code_of(0))
    if others or not is_display_formula(first):
        return ""
    return "\n".join(block_lines(CodeBlock(spaced_apart(latex_of(first)), is_math=True)))


def _table(block: Block) -> str:
    cells = []
    for number, row in enumerate(block.sentences):
        row_cells = split_cells(row, block.code_of(number))
        cells.append([source_markdown(cell, code, is_cell=True) for cell, code in row_cells])
    width = max(map(len, cells))
    lines = [table_line(row + [""] * (width - len(row))) for row in cells]
    return "\n".join([lines[0], "|" + "---|" * width, *lines[1:]])
