"""Makes a table of cells that hold blocks: paragraphs, lists, icons or further tables."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from citewiki.convert.blocks import text_of
from citewiki.convert.files import SPLIT_IT, ExpansionError
from citewiki.convert.inline.inline_code import with_runs
from citewiki.convert.inline.styled_text import gap_mark
from citewiki.convert.tables.merged_cells import WIDEST_SPAN, Cell, Grid, lay_out, table_blocks
from citewiki.core.records.documents import CELL_SEPARATOR, UNNAMED_IMAGE, Block

_MOST_REPEATED = 10_000_000
"""Characters that merged and repeated cells may add to one document."""
_CELL_COST = 10
"""What an empty cell counts for, in characters."""


@dataclass(slots=True)
class BlockCell:
    blocks: list[Block] = field(default_factory=list)
    row_span: int = 1
    column_span: int = 1


class TableBuilder:
    """Builds the tables of one document, which share one limit on what their cells repeat."""

    def __init__(self) -> None:
        self._characters_left = _MOST_REPEATED

    def count_repeats(self, cell: BlockCell, repeats: int) -> None:
        """Call this before a cell is repeated."""
        if repeats > 0:
            length = sum(len(text_of(draft)) + _CELL_COST for draft in cell.blocks)
            self._characters_left -= repeats * (length + _CELL_COST)
        if self._characters_left < 0:
            cause = f"its tables repeat more than the limit of {_MOST_REPEATED:,} characters"
            raise ExpansionError(cause, SPLIT_IT)

    def blocks(
        self,
        rows: Sequence[Sequence[BlockCell]],
        *,
        header_rows: int = 0,
        hidden_rows: Collection[int] = (),
        hidden_columns: Collection[int] = (),
    ) -> list[Block]:
        """The table, followed by the images in it. A row lists only the cells that start in it."""
        contents: dict[Cell, list[Block]] = {}
        text_rows = []
        for row_index, row in enumerate(rows):
            text_row = []
            for cell in row:
                height = min(cell.row_span, len(rows) - row_index)
                self.count_repeats(cell, height * min(cell.column_span, WIDEST_SPAN) - 1)
                text_cell = Cell(_cell_text(cell.blocks), cell.row_span, cell.column_span)
                contents[text_cell] = cell.blocks
                text_row.append(text_cell)
            text_rows.append(text_row)
        grid = _shown_part(lay_out(text_rows), hidden_rows, hidden_columns)

        inner_blocks = []
        for text_row in grid:
            for text_cell in text_row:
                inner_blocks += contents.pop(text_cell, [])
        if all(len(set(text_row)) <= 1 for text_row in grid):
            # A table of one column only draws a box around ordinary text.
            return inner_blocks
        links: list[str] = []
        formulas = []
        for draft in inner_blocks:
            links += draft.links
            formulas += [run for run in draft.runs if run.is_formula]
        images = [draft for draft in inner_blocks if draft.image]
        drafts = table_blocks(grid, header_rows, links=links)
        return [*drafts[:-1], with_runs(drafts[-1], formulas), *images]


def _shown_part(grid: Grid, hidden_rows: Collection[int], hidden_columns: Collection[int]) -> Grid:
    shown_rows = []
    for row_index, row in enumerate(grid):
        if row_index not in hidden_rows:
            shown_rows.append([cell for column, cell in enumerate(row) if column not in hidden_columns])
    return shown_rows


def _cell_text(blocks: Iterable[Block]) -> str:
    texts = []
    paragraph_text = ""
    for draft in blocks:
        if draft.kind == "image":
            # A picture between words is named in its paragraph already.
            icon = icon_text(text_of(draft))
            texts.append("" if icon in paragraph_text else icon)
        elif draft.kind == "table":
            texts.append("; ".join(row.replace(CELL_SEPARATOR, ", ") for row in draft.sentences))
        elif draft.number:
            texts.append(f"{draft.number}. {text_of(draft)}")
        else:
            paragraph_text = text_of(draft)
            texts.append(paragraph_text)
    return " ".join(texts)


def icon_text(alternative: str) -> str:
    """What stands for a picture in a cell or in a sentence, where it often takes the place of a word."""
    if alternative in (UNNAMED_IMAGE, gap_mark("image")):
        return gap_mark("image")
    return f"[image: {alternative}]"
