"""Jupyter notebooks: prose, code, and what the code put out."""

import base64
from dataclasses import replace
from typing import Any

from citewiki.convert.blocks import block
from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.formulas.tex_delimiters import split_formulas, tex_run
from citewiki.convert.images import image_block, kept_image
from citewiki.convert.inline.inline_code import with_runs
from citewiki.convert.inline.styled_text import gap_mark
from citewiki.convert.markdown.inline import read_html_fragment
from citewiki.convert.markdown.reader import document_blocks
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Block, Document, Image, Place

_VERSION_3_KEYS = {
    "image/png": "png",
    "image/jpeg": "jpeg",
    "image/svg+xml": "svg",
    "text/html": "html",
    "text/latex": "latex",
    "text/plain": "text",
}


def read(file: File) -> list[Document]:
    cells = []
    for sheet in file.json.get("worksheets") or [file.json]:
        cells += sheet["cells"]
    reader = _CellReader()
    blocks = []
    for number, cell in enumerate(cells, 1):
        blocks += [replace(draft, place=Place(file=f"cell {number}")) for draft in reader.read_cell(cell)]
    metadata = file.json.get("metadata", {})
    document = compose(
        file.stem,
        blocks,
        kind="notebook",
        images=reader.images,
        warnings=reader.omissions.warnings(),
        title=metadata.get("title"),
        authors=[_author_name(author) for author in metadata.get("authors", ())],
    )
    return [document]


def _author_name(author: object) -> str:
    return str(author.get("name", "") if isinstance(author, dict) else author)


class _CellReader:
    def __init__(self) -> None:
        self.images: list[Image] = []
        self.omissions = Omissions()

    def read_cell(self, cell: dict[str, Any]) -> list[Block]:
        source = "".join(cell.get("source") or cell.get("input") or "")
        match cell["cell_type"]:
            case "markdown":
                blocks = self._read_markdown(source)
            case "heading":
                blocks = [block("heading", source, level=cell.get("level", 1))]
            case _:
                blocks = [block("code", source)]
        for output in cell.get("outputs", ()):
            blocks += self._read_output(output)
        for attachment in (cell.get("attachments") or {}).values():
            blocks += self._read_output({"data": attachment})
        return blocks

    def _read_markdown(self, text: str) -> list[Block]:
        """In a notebook, `%%` opens a cell's magic command, and no comment."""
        return document_blocks(text, self.omissions, has_percent_comments=False)

    def _read_output(self, output: dict[str, Any]) -> list[Block]:
        """An output comes in several forms. The richest one is what Jupyter shows."""
        if "ename" in output:
            return [block("code", f"{output['ename']}: {output.get('evalue', '')}")]
        html = _form(output, "text/html")
        blocks = read_html_fragment(html, self.omissions) if html else []
        if blocks:
            return blocks
        encoded_image = (
            _form(output, "image/png") or _form(output, "image/jpeg") or _form(output, "image/gif")
        )
        if markdown := _form(output, "text/markdown"):
            return self._read_markdown(markdown)
        if latex := _form(output, "text/latex"):
            return [_latex_block(latex)]
        if encoded_image and (image := kept_image(base64.b64decode(encoded_image))):
            self.images.append(image)
            return [image_block("Figure", image)]
        is_interactive = any(name.startswith("application/vnd.") for name in output.get("data", ()))
        text = _form(output, "text/plain")
        is_placeholder = not text or (text.startswith("<") and text.rstrip().endswith(">"))
        if is_placeholder and (is_interactive or "<script" in html or _form(output, "image/svg+xml")):
            self.omissions.add("interactive outputs and vector figures")
            return [block("paragraph", gap_mark("figure"))]
        return [block("code", text)]


def _form(output: dict[str, Any], media_type: str) -> str:
    lines = output.get("data", {}).get(media_type) or output.get(_VERSION_3_KEYS.get(media_type, ""))
    return "".join(lines or "")


def _latex_block(latex: str) -> Block:
    runs = list(split_formulas(latex, single_dollars=True))
    if len(runs) == 1 and "\\" in latex:
        runs = [tex_run(latex.strip().strip("$"), is_display=True)]
    return with_runs(block("paragraph", "".join(run.text for run in runs)), runs)


FORMAT = Format((".ipynb",), read)
