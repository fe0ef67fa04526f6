"""Merging a person's cells and rows into generated tables. Each cell is placed by its column's name."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Note
from citewiki.render.page_layout import BLOCK, LINE, Fragment
from citewiki.render.user_edits.markup import FOOTNOTE_MARK
from citewiki.render.user_edits.tables import (
    HEADER_LABEL,
    LABEL_COLUMN,
    Row,
    Table,
    find_tables,
    join_cells,
    split_cells,
)


def merge_table_edits(fragments: list[Fragment], notes: Sequence[Note]) -> list[Fragment]:
    """Put these cells and rows into their tables. Those that belong to no table are left out."""
    if not notes:
        return fragments
    tables = list(find_tables(fragments))
    tables_with_notes = list(zip(tables, notes_by_table(tables, notes), strict=True))
    merged = list(fragments)
    # A table may grow, so the last one is replaced first.
    for table, table_notes in reversed(tables_with_notes):
        if table_notes:
            merged[table.span.start : table.span.stop] = _TableMerger(table).merge(table_notes)
    return merged


def notes_by_table(tables: Sequence[Table], notes: Iterable[Note]) -> list[list[Note]]:
    """Return, for each table, the notes that fit it best."""
    groups: list[list[Note]] = [[] for _ in tables]
    for note in notes:
        scores = [_score_fit(table, note) for table in tables]
        if any(scores):
            groups[scores.index(max(scores))].append(note)
    return groups


def table_of_notes(notes: Sequence[Note]) -> str:
    """Return the Markdown of a table that holds only these cells and rows."""
    header = Row(cells={LABEL_COLUMN: ""}, label=HEADER_LABEL, fragment=Fragment(("header",), ""))
    empty_table = Table(span=range(0), header=header, rule=Fragment(("rule",), "", LINE), rows=[])
    return "\n".join(fragment.text for fragment in _TableMerger(empty_table).merge(notes))


def _score_fit(table: Table, note: Note) -> int:
    """Score how surely the note belongs to the table: by its anchor, then its row, then its column."""
    score = 0
    if any(note.after in row.fragment.keys for row in table.header_and_rows):
        score += 4
    if note.row and any(row.label == note.row for row in table.rows):
        score += 2
    if any(column != LABEL_COLUMN and column in table.header.cells for column in note.columns):
        score += 1
    return score


class _TableMerger:
    """Applies a person's notes to a copy of one table.

    A column or a row that has left the table comes back for a person's cell, with that cell alone.
    """

    def __init__(self, table: Table) -> None:
        self._table = table
        self._header = replace(table.header, cells=dict(table.header.cells))
        self._rows = [replace(row, cells=dict(row.cells)) for row in table.rows]
        self._edited_cells: set[tuple[int, str]] = set()
        """The identity of the row, and the column, of each cell that a note has set."""
        self._last_added_by_anchor: dict[str, Row] = {}

    def merge(self, notes: Sequence[Note]) -> list[Fragment]:
        """Return the lines of the table with the notes in it."""
        for note in notes:
            self._apply(note)
        columns = list(self._header.cells)
        rule = self._table.rule
        if len(columns) != len(self._table.columns) or not rule.text:
            rule = replace(rule, text="|" + "---|" * len(columns))
        header = replace(_row_as_fragment(self._header, columns), separator=BLOCK)
        return [header, rule, *(_row_as_fragment(row, columns) for row in self._rows)]

    def _apply(self, note: Note) -> None:
        if note.replaces:  # The note is an edited cell.
            cells = {note.columns[0]: note.text}
            row = self._find_row(note)
        else:  # The note is an added row.
            cells = dict(zip(note.columns, split_cells(note.text), strict=False))
            row = None
        if row is None:
            if not any(cells.values()):
                return
            row = self._add_row(note)
        for column, text in cells.items():
            if text or column in self._header.cells:
                self._set_cell(row, column, text)

    def _find_row(self, note: Note) -> Row | None:
        """Return the row with the note's label. Among several, it is the one with the edited statement."""
        if note.row == HEADER_LABEL:
            return self._header
        labelled = [row for row in self._rows if row.label == note.row]
        return max(labelled, key=lambda row: note.after in row.fragment.keys, default=None)

    def _add_row(self, note: Note) -> Row:
        fragment = Fragment((f"row:{derive_id(note.text)}",), "", LINE)
        row = Row(cells={LABEL_COLUMN: note.row}, label=note.row, fragment=fragment)
        self._rows.insert(self._index_after(note.after), row)
        self._last_added_by_anchor[note.after] = row
        return row

    def _index_after(self, anchor: str) -> int:
        """Return where a new row goes: after the rows that were added at this anchor, or after the anchor."""
        last_added = self._last_added_by_anchor.get(anchor)
        for index, row in enumerate([self._header, *self._rows]):
            if row is last_added or (last_added is None and anchor in row.fragment.keys):
                return index
        return len(self._rows)

    def _set_cell(self, row: Row, column: str, text: str) -> None:
        self._header.cells.setdefault(column, column.strip())
        if (id(row), column) in self._edited_cells:
            # Two clones have each edited this cell.
            row.cells[column] += f" {text}"
        else:
            row.cells[column] = text + _marks_to_keep(row, column, text)
        self._edited_cells.add((id(row), column))


def _marks_to_keep(row: Row, column: str, new_text: str) -> str:
    """The marks in a cell also cite the unmarked cell before it, so they stay when the cell is edited."""
    columns = list(row.cells)
    if column not in columns[2:]:
        return ""
    cell_before = row.cells[columns[columns.index(column) - 1]]
    if not cell_before or FOOTNOTE_MARK.search(cell_before):
        return ""
    marks = [match[0] for match in FOOTNOTE_MARK.finditer(row.cells[column])]
    return "".join(mark for mark in marks if mark not in new_text)


def _row_as_fragment(row: Row, columns: Iterable[str]) -> Fragment:
    text = join_cells(row.cells.get(column, "") for column in columns)
    lost_labels = set(FOOTNOTE_MARK.findall(row.fragment.text)) - set(FOOTNOTE_MARK.findall(text))
    cites = tuple(label for label in row.fragment.cites if label not in lost_labels)
    return replace(row.fragment, text=text, cites=cites)
