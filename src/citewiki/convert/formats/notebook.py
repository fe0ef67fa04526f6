"""Jupyter notebooks: prose, code, and what the code put out."""

import base64
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from citewiki.convert.blocks import block
from citewiki.convert.commonmark import markdown_blocks
from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.images import image_block, kept_image
from citewiki.core.records.documents import Block, Document, Image, Place


def read(file: File) -> list[Document]:
    sheets = file.json.get("worksheets") or [file.json]
    images: list[Image] = []
    blocks = [
        replace(found, place=Place(file=f"cell {number}"))
        for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1)
        for found in _cell(cell, images)
    ]
    stated = file.json.get("metadata", {})
    authors = [a.get("name", "") if isinstance(a, dict) else str(a) for a in stated.get("authors", ())]
    return [
        compose(file.stem, blocks, kind="notebook", images=images, title=stated.get("title"), authors=authors)
    ]


def _cell(cell: dict[str, Any], images: list[Image]) -> Iterator[Block]:
    source = "".join(cell.get("source") or cell.get("input") or "")
    match cell["cell_type"]:
        case "markdown":
            yield from markdown_blocks(source)
        case "heading":
            yield block("heading", source, level=cell.get("level", 1))
        case _:
            yield block("code", source)
    for output in cell.get("outputs", ()):
        yield from _output(output, images)
    for attachment in (cell.get("attachments") or {}).values():
        yield from _output({"data": attachment}, images)


def _output(output: dict[str, Any], images: list[Image]) -> Iterator[Block]:
    data = output.get("data", {})
    encoded = data.get("image/png") or data.get("image/jpeg") or output.get("png")
    if encoded and (image := kept_image(base64.b64decode("".join(encoded)))):
        images.append(image)
        yield image_block("Figure", image)
    elif "text/markdown" in data:
        yield from markdown_blocks("".join(data["text/markdown"]))
    elif "ename" in output:
        yield block("code", f"{output['ename']}: {output.get('evalue', '')}")
    else:
        yield block("code", "".join(output.get("text") or data.get("text/plain") or ""))


FORMAT = Format((".ipynb",), read)
