"""Turns anydoc's model of an office file or a book into blocks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import cast

import anydoc

from citewiki.convert.blocks import block, table, text_of
from citewiki.convert.files import SPLIT_IT, File, PastLimitError
from citewiki.convert.images import image_block, kept_image
from citewiki.core.records.documents import Block, Image


class Office:
    def __init__(self, file: File, data: bytes) -> None:
        try:
            kind = anydoc.format_from_bytes(data) or anydoc.format_from_extension(file.extension)
            self.document = anydoc.to_document(data, kind)
        except anydoc.EncryptedError as error:
            raise file.unreadable(
                "it is locked", "Save a copy without the password or protection."
            ) from error
        except anydoc.ResourceLimitError as error:
            raise PastLimitError(file.name, f"it is past a limit ({error})", SPLIT_IT) from error
        self.images: list[Image] = []
        self._assets = self.document.assets
        self._note_numbers = {note.id: number for number, note in enumerate(self.document.notes, 1)}

    def blocks(self, parts: Iterable[anydoc.Block], depth: int = 0) -> Iterator[Block]:
        for part in parts:
            match part.kind:
                case "heading" | "paragraph":
                    yield from self._text(part)
                case "list":
                    yield from self._list(cast("anydoc.List", part.list), depth + 1)
                case "table":
                    yield from self._table(cast("anydoc.Table", part.table))
                case "block_quote":
                    inner = self.blocks(part.blocks or (), depth)
                    yield from (replace(b, kind="quote") if b.kind == "paragraph" else b for b in inner)
                case "code_block" | "math":
                    yield block("code", part.text or "")

    def notes(self) -> Iterator[Block]:
        for number, note in enumerate(self.document.notes, 1):
            for position, inner in enumerate(self.blocks(note.blocks)):
                is_first = position == 0 and inner.kind == "paragraph"
                yield replace(inner, sentences=(f"[{number}] {text_of(inner)}",)) if is_first else inner

    def _text(self, part: anydoc.Block) -> Iterator[Block]:
        links: list[str] = []
        pictures: list[Block] = []
        text = self._inline(part.content or (), links, pictures)
        if text.strip():
            yield block("heading" if part.level else "paragraph", text, level=part.level or 0, links=links)
        yield from pictures

    def _inline(self, content: Iterable[anydoc.Inline], links: list[str], pictures: list[Block]) -> str:
        words = []
        for inline in content:
            match inline.kind:
                case "text" | "math":
                    text, style = inline.text or "", inline.style
                    words.append(f"~~{text}~~" if style and style.strike and text.strip() else text)
                case "link":
                    if inline.target and inline.target.kind != "anchor":
                        links.append(inline.target.value)
                    words.append(self._inline(inline.content or (), links, pictures))
                case "image":
                    pictures += self._picture(inline)
                case "note_ref":
                    words.append(f"[{self._note_numbers.get(inline.note_id or '', '?')}]")
                case "line_break":
                    words.append("\n")
                case "checkbox":
                    words.append("[x] " if inline.checked else "[ ] ")
        return "".join(words)

    def _picture(self, inline: anydoc.Inline) -> list[Block]:
        asset = inline.source.asset_id if inline.source else None
        if asset is not None and (image := kept_image(self._assets[asset].data)):
            self.images.append(image)
            return [image_block(inline.alt or "", image)]
        return [image_block(inline.alt)] if inline.alt else []

    def _list(self, listing: anydoc.List, depth: int) -> Iterator[Block]:
        for number, item in enumerate(listing.items, listing.start):
            for position, inner in enumerate(self.blocks(item.blocks, depth)):
                if position == 0 and inner.kind == "paragraph":
                    inner = replace(
                        inner, kind="item", level=depth, number=number * (listing.marker != "bullet")
                    )
                yield inner

    def _table(self, grid: anydoc.Table) -> Iterator[Block]:
        slots = grid.grid
        cells = [[list(self.blocks(slot.cell.blocks if slot.cell else ())) for slot in row] for row in slots]
        inner = [found for row in cells for cell in row for found in cell]
        if grid.kind == "layout" or all(len(row) == 1 for row in cells):
            yield from inner
            return
        rows = [[" ".join(text_of(b) for b in cell if b.kind != "image") for cell in row] for row in cells]
        for row, texts in zip(slots, rows, strict=True):
            for column, slot in enumerate(row):
                # A row is read alone, so it repeats a cell that hangs down into it.
                if slot.origin_col == column and slot.origin_row is not None:
                    texts[column] = rows[slot.origin_row][column]
        yield table(rows, links=[link for found in inner for link in found.links])
        yield from (found for found in inner if found.kind == "image")
