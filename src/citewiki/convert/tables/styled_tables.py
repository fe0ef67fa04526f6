"""Making a table with merged cells, in which the cells' inline code and formulas stay marked."""

from collections.abc import Iterable, Sequence

from citewiki.convert.blocks import NOWHERE
from citewiki.convert.inline.inline_code import with_runs
from citewiki.convert.tables.merged_cells import Cell, lay_out, table_blocks
from citewiki.core.records.documents import CELL_SEPARATOR, Block, Place, Run


class TableBuilder:
    def __init__(self) -> None:
        self.links: list[str] = []
        self._rows: list[list[Cell]] = []
        self._runs_by_text: dict[str, Sequence[Run]] = {}

    def start_row(self) -> None:
        self._rows.append([])

    def add_cell(self, runs: Sequence[Run], *, row_span: int = 1, column_span: int = 1) -> None:
        text = " ".join("".join(run.text for run in runs).split())
        self._rows[-1].append(Cell(text, row_span, column_span))
        if any(run.is_code or run.is_formula for run in runs):
            self._runs_by_text[text] = runs

    def to_blocks(self, header_rows: int, place: Place = NOWHERE) -> list[Block]:
        drafts = table_blocks(lay_out(self._rows), header_rows, place, self.links)
        if not self._runs_by_text:
            return drafts
        return [with_runs(draft, self._runs_of(draft)) for draft in drafts]

    def _runs_of(self, draft: Block) -> Iterable[Run]:
        """Merged cells are repeated and headers are joined, so each cell is found again by its text."""
        for row in draft.sentences:
            for cell in row.split(CELL_SEPARATOR):
                text = " ".join(cell.split())
                for part in [text] if text in self._runs_by_text else text.split(", "):
                    yield from self._runs_by_text.get(part, [Run(part)])
