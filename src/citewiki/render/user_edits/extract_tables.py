"""Telling a person's cells and rows from the generated ones in a saved table."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from citewiki.core.records.pages import Note, Page
from citewiki.render.page_layout import Piece
from citewiki.render.user_edits.baseline import Baseline
from citewiki.render.user_edits.fingerprints import cell_digest, digest, row_fragments
from citewiki.render.user_edits.markup import has_citation, plain
from citewiki.render.user_edits.merge_tables import (
    HEADER,
    LABELS,
    Row,
    Table,
    find_tables,
    join_cells,
    notes_by_table,
)


def take_cells(
    rows: list[str], pieces: list[Piece], page: Page, baseline: Baseline, noted: Container[str]
) -> tuple[list[str], list[Note]]:
    """Return the rows with each generated table as it is generated, and what a person changed in those.

    `noted` holds the lines of the recorded notes, among which may be a person's own tables.
    """
    saved = list(find_tables([Piece(("",), row) for row in rows]))
    saved = [table for table in saved if not all(rows[number].strip() in noted for number in table.span)]
    generated = list(find_tables(pieces))
    recorded = notes_by_table(generated, [note for note in page.personal.notes if note.columns])
    pairs = _pair_tables(saved, generated, baseline)
    current = {fragment for table in generated for row in table.rows for fragment in row_fragments(row)}
    result = list(rows)
    notes: list[Note] = []
    for number, table in reversed(list(enumerate(saved))):
        known = {fragment for row in table.rows for fragment in row_fragments(row)} & baseline.possible
        if number in pairs:
            comparison = _Comparison(table, generated[pairs[number]], recorded[pairs[number]], page, baseline)
        elif known - current and len(known) > 1:
            comparison = _Comparison(table, None, [], page, baseline)
        else:
            continue
        notes[:0] = comparison.notes()
        result[table.span.start : table.span.stop] = comparison.generated_rows()
    return result, notes


def _pair_tables(saved: list[Table], generated: list[Table], baseline: Baseline) -> dict[int, int]:
    """For the number of each saved table, that of the generated table of which it is a version."""
    candidates = []
    for number, table in enumerate(saved):
        fragments = {fragment for row in (table.header, *table.rows) for fragment in row_fragments(row)}
        for other_number, other in enumerate(generated):
            others = {fragment for row in (other.header, *other.rows) for fragment in row_fragments(row)}
            has_a_row = any(not fragments.isdisjoint(row_fragments(row)) for row in other.rows)
            known = fragments & (baseline.possible | others)
            has_the_header = table.columns == other.columns and known >= set(row_fragments(table.header))
            if (has_a_row and len(known) > len(table.rows)) or (has_the_header and known & baseline.possible):
                candidates.append((-len(fragments & others), number, other_number))
    pairs: dict[int, int] = {}
    for _, number, other_number in sorted(candidates):
        if number not in pairs and other_number not in pairs.values():
            pairs[number] = other_number
    return pairs


class _Comparison:
    """A saved table beside today's version of it, if there still is one."""

    def __init__(
        self, saved: Table, generated: Table | None, recorded: Sequence[Note], page: Page, baseline: Baseline
    ) -> None:
        self._saved, self._generated, self._recorded = saved, generated, recorded
        self._page, self._baseline = page, baseline
        self._columns = self._match_columns()
        self._rows = [self._renamed(row) for row in saved.rows]
        self._originals = self._match_rows()

    def generated_rows(self) -> list[str]:
        if self._generated is None:
            return []
        body = [row.piece.text for row in self._originals.values()]
        return [self._generated.header.piece.text, self._generated.rule.text, *body]

    def notes(self) -> Iterator[Note]:
        header = self._generated.header if self._generated else None
        yield from self._changed_cells(self._renamed(self._saved.header), header)
        after = header.piece.keys[-1] if header else ""
        for number, row in enumerate(self._rows):
            original = self._originals.get(number)
            after = original.piece.keys[-1] if original else after
            is_former = any(self._was_generated(row.label, *cell) for cell in row.cells.items() if cell[1])
            if original or is_former or any(note.row and note.row == row.label for note in self._recorded):
                yield from self._changed_cells(row, original)
            elif any(row.cells.values()):
                text = join_cells(row.cells.values())
                yield Note(text, after, columns=tuple(row.cells))

    def _match_columns(self) -> dict[str, str]:
        """The generated name of each saved column. A person may have retitled one, or added one."""
        ours = self._generated.columns if self._generated else []
        retitled = {plain(note.text): note.columns[0] for note in self._recorded if note.row == HEADER}
        names = {}
        for place, name in enumerate(self._saved.columns):
            is_known = name in ours or self._was_generated(HEADER, name, self._saved.header.cells[name])
            is_free = place < len(ours) and ours[place] not in self._saved.columns
            if is_known or name == LABELS:
                names[name] = name
            elif name in retitled and retitled[name] not in self._saved.columns:
                names[name] = retitled[name]
            elif is_free and self._holds_cells_of(name, ours[place]):
                names[name] = ours[place]
            else:
                names[name] = name
        return names

    def _holds_cells_of(self, saved_name: str, name: str) -> bool:
        cells = ((row.label, row.cells[saved_name]) for row in self._saved.rows)
        return any(self._was_generated(label, name, text) for label, text in cells if text)

    def _renamed(self, row: Row) -> Row:
        return replace(row, cells={self._columns[name]: text for name, text in row.cells.items()})

    def _match_rows(self) -> dict[int, Row]:
        """Today's version of each saved row, by its label or else by the rest of its cells."""
        left = list(self._generated.rows) if self._generated else []
        originals = {}
        for by_label in (True, False):
            for number, row in enumerate(self._rows):
                fitting = [other for other in left if self._is_version_of(row, other, by_label=by_label)]
                if fitting and number not in originals:
                    originals[number] = max(fitting, key=lambda other: _equal_cells(row, other))
                    left.remove(originals[number])
        return dict(sorted(originals.items()))

    def _is_version_of(self, row: Row, other: Row, *, by_label: bool) -> bool:
        if by_label:
            return row.label == other.label
        was_there = set(row_fragments(other)) & self._baseline.possible
        return bool(was_there) and 2 * _equal_cells(row, other) >= sum(map(bool, other.cells.values()))

    def _changed_cells(self, row: Row, original: Row | None) -> Iterator[Note]:
        label = original.label if original else row.label
        for column, text in row.cells.items():
            generated = original.cells.get(column, "") if original else ""
            if text == generated or self._was_generated(label, column, text):
                continue
            recorded = [note for note in self._recorded if (note.row, note.columns) == (label, (column,))]
            was_there = cell_digest(label, column, generated) in self._baseline.certain
            if " ".join(note.text for note in recorded) == text and recorded:
                yield from recorded
            elif (text or was_there) and not self._only_names_a_place(label, column, text):
                if original:
                    keys = self._statements_in(column, original) or original.piece.keys
                else:
                    keys = recorded[0].replaces if recorded else (f"quote:{digest(label, column)}",)
                yield Note(text, keys[-1], replaces=keys, columns=(column,), row=label)

    def _only_names_a_place(self, label: str, column: str, text: str) -> bool:
        """Whether it is the header or the label that was put back for the sake of a person's cell."""
        if label == HEADER:
            return text == column.strip() and any(column in note.columns for note in self._recorded)
        return column == LABELS and text == label and any(note.row == label for note in self._recorded)

    def _was_generated(self, label: str, column: str, text: str) -> bool:
        fragment = cell_digest(label, column, text)
        return fragment in (self._baseline.ever if has_citation(text) else self._baseline.possible)

    def _statements_in(self, column: str, row: Row) -> tuple[str, ...]:
        """Each statement of a row covers the cells from its first column on."""
        if column not in row.cells:
            return ()
        place = list(row.cells).index(column)
        covering = []
        for statement in self._page.statements:
            first = statement.position.column
            if statement.id in row.piece.keys and first <= place < first + len(statement.cells):
                covering.append(statement.id)
        return tuple(covering)


def _equal_cells(row: Row, other: Row) -> int:
    return sum(bool(text) and other.cells.get(column) == text for column, text in row.cells.items())
