"""Turns the shapes of each slide into blocks, whichever format they came from."""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from citewiki.convert.blocks import block, text_of
from citewiki.convert.inline.inline_code import runs_of, with_runs
from citewiki.convert.office.conversion import Conversion
from citewiki.convert.office.page_numbers import without_page_numbers
from citewiki.convert.slides.reading_order import in_reading_order
from citewiki.convert.slides.shapes import Box, Shape, Slide, SlideTable, group_of
from citewiki.convert.tables.block_tables import BlockCell
from citewiki.core.records.documents import Block, Place, Run

_TITLE_LEVEL = 2
_MOST_TABLES_WITH_ICONS = 20


class Deck:
    """Collects the blocks of a presentation, slide by slide."""

    def __init__(self, slide_box: Box | None, conversion: Conversion) -> None:
        self.blocks: list[Block] = []
        self._slide_box = slide_box
        self._conversion = conversion
        self._footers_given: set[tuple[str, ...]] = set()

    def add(self, slide: Slide) -> None:
        shapes = self._without_icons_in_cells(self._shown(slide.shapes, self._slide_box))
        for draft in self._blocks_in_order(shapes, _is_right_to_left(shapes)):
            self.blocks.append(replace(draft, place=Place(slide=slide.number)))
        for draft in self._blocks_in_order(self._shown(slide.notes, None), is_right_to_left=False):
            note = replace(draft, kind="quote") if draft.kind == "paragraph" else draft
            self.blocks.append(replace(note, place=Place(slide=slide.number, file="notes")))

    def _shown(self, shapes: Iterable[Shape], page: Box | None) -> list[Shape]:
        shown = []
        for shape in shapes:
            if shape.is_empty:
                continue
            if shape.is_hidden:
                self._conversion.omissions.add("hidden shapes")
            elif shape.children:
                shown.append(group_of(self._shown(shape.children, page)))
            elif shape.box and page and shape.box.lies_outside(page):
                self._conversion.omissions.add("shapes outside their slides")
            else:
                shown.append(shape)
        return shown

    def _without_icons_in_cells(self, shapes: list[Shape]) -> list[Shape]:
        """A slide's table cannot hold a picture, so authors lay ticks and icons over its cells."""
        tables = [shape.table for shape in shapes if shape.table][:_MOST_TABLES_WITH_ICONS]
        remaining = []
        for shape in shapes:
            cell = _cell_under(shape, tables)
            if cell:
                cell.blocks += self._blocks_in_order([shape], is_right_to_left=False)
            else:
                remaining.append(shape)
        return remaining

    def _blocks_in_order(self, shapes: Sequence[Shape], is_right_to_left: bool) -> Iterator[Block]:
        for shape in in_reading_order(shapes, is_right_to_left=is_right_to_left):
            yield from self._blocks_in_order(shape.children, is_right_to_left)
            blocks = shape.blocks
            if table := shape.table:
                blocks = self._conversion.tables.blocks(table.rows, header_rows=table.header_rows)
            if shape.role == "title":
                yield from _as_title(blocks)
            elif shape.role == "footer":
                yield from self._new_footers(blocks)
            else:
                yield from blocks

    def _new_footers(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Text that runs through the deck is given where it first shows, without the slide's number."""
        for draft in map(without_page_numbers, blocks):
            if draft.sentences not in self._footers_given:
                self._footers_given.add(draft.sentences)
                yield draft


def _as_title(blocks: Sequence[Block]) -> list[Block]:
    """All the lines of a title make one heading."""
    runs: list[Run] = []
    links: list[str] = []
    others = []
    for draft in blocks:
        if draft.kind in ("image", "table"):
            others.append(draft)
            continue
        if draft.number:
            runs.append(Run(f"{draft.number}. "))
        runs += [*runs_of(draft), Run(" ")]
        links += draft.links
    heading = block("heading", "".join(run.text for run in runs), level=_TITLE_LEVEL, links=links)
    return [with_runs(heading, runs), *others]


def _cell_under(shape: Shape, tables: Iterable[SlideTable]) -> BlockCell | None:
    if shape.table or not shape.box or shape.role != "body":
        return None
    x, y = shape.box.centre
    for table in tables:
        row = bisect_right(table.row_edges, y) - 1
        column = bisect_right(table.column_edges, x) - 1
        if not (0 <= row < len(table.row_edges) - 1 and 0 <= column < len(table.column_edges) - 1):
            continue
        width = table.column_edges[column + 1] - table.column_edges[column]
        height = table.row_edges[row + 1] - table.row_edges[row]
        if shape.box.width <= 1.2 * width and shape.box.height <= 1.5 * height:
            return table.cells_by_position.get((row, column))
    return None


def _is_right_to_left(shapes: Iterable[Shape]) -> bool:
    directions: Counter[str] = Counter()
    for shape in shapes:
        for draft in shape.blocks:
            if draft.kind != "image":
                directions.update(map(unicodedata.bidirectional, text_of(draft)))
    return directions["R"] + directions["AL"] > directions["L"]
