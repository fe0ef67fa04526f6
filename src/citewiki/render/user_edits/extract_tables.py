"""Telling a person's cells and rows from the generated ones in the tables of a saved file."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from citewiki.core.records.pages import Note, Page
from citewiki.render.page_layout import Fragment
from citewiki.render.user_edits.baseline import Baseline
from citewiki.render.user_edits.fingerprints import cell_digest, cell_hashes, digest
from citewiki.render.user_edits.markup import has_citation, plain_text
from citewiki.render.user_edits.merge_tables import notes_by_table
from citewiki.render.user_edits.tables import (
    HEADER_LABEL,
    LABEL_COLUMN,
    Row,
    Table,
    find_tables,
    find_tables_in_lines,
    join_cells,
)


def extract_table_edits(
    saved_lines: list[str],
    fragments: list[Fragment],
    *,
    page: Page,
    baseline: Baseline,
    noted_lines: Container[str],
) -> tuple[list[str], list[Note]]:
    """Return the lines with each generated table as it is generated, and what a person changed in those.

    `noted_lines` holds the lines of the recorded notes, among which may be a person's own tables.
    """
    saved_tables = []
    for table in find_tables_in_lines(saved_lines):
        if not all(saved_lines[number].strip() in noted_lines for number in table.span):
            saved_tables.append(table)
    generated_tables = list(find_tables(fragments))
    recorded = notes_by_table(generated_tables, [note for note in page.personal.notes if note.columns])
    pairs = _pair_tables(saved_tables, generated_tables, baseline)
    current_hashes: set[str] = set()
    for table in generated_tables:
        current_hashes |= cell_hashes(table.rows)

    restored_lines = list(saved_lines)
    notes: list[Note] = []
    # A table may change its length, so the last one is replaced first.
    for number, table in reversed(list(enumerate(saved_tables))):
        if number in pairs:
            generated = generated_tables[pairs[number]]
            comparison = _TableComparison(table, generated, recorded[pairs[number]], page, baseline)
        elif _is_former_table(table, current_hashes, baseline):
            comparison = _TableComparison(table, generated=None, recorded=[], page=page, baseline=baseline)
        else:
            continue
        notes = [*comparison.notes(), *notes]
        restored_lines[table.span.start : table.span.stop] = comparison.generated_lines()
    return restored_lines, notes


def _is_former_table(table: Table, current_hashes: set[str], baseline: Baseline) -> bool:
    """Return whether the table was generated in the version that the person had open, and has gone since."""
    once_generated = cell_hashes(table.rows) & baseline.possible
    return len(once_generated) > 1 and not once_generated <= current_hashes


def _pair_tables(
    saved_tables: list[Table], generated_tables: list[Table], baseline: Baseline
) -> dict[int, int]:
    """Return, by the number of each saved table, that of the generated table of which it is a version."""
    candidates = []
    for saved_number, saved in enumerate(saved_tables):
        saved_hashes = cell_hashes(saved.header_and_rows)
        for generated_number, generated in enumerate(generated_tables):
            common = saved_hashes & cell_hashes(generated.header_and_rows)
            known = common | (saved_hashes & baseline.possible)
            shares_a_cell = not saved_hashes.isdisjoint(cell_hashes(generated.rows))
            shares_the_header = saved.columns == generated.columns and known >= cell_hashes([saved.header])
            matches_by_cells = shares_a_cell and len(known) > len(saved.rows)
            matches_by_header = shares_the_header and not known.isdisjoint(baseline.possible)
            if matches_by_cells or matches_by_header:
                candidates.append((-len(common), saved_number, generated_number))
    pairs: dict[int, int] = {}
    for _, saved_number, generated_number in sorted(candidates):
        if saved_number not in pairs and generated_number not in pairs.values():
            pairs[saved_number] = generated_number
    return pairs


class _TableComparison:
    """Compares a saved table with the current version of it, if there still is one."""

    def __init__(
        self, saved: Table, generated: Table | None, recorded: Sequence[Note], page: Page, baseline: Baseline
    ) -> None:
        self._saved = saved
        self._generated = generated
        self._recorded = recorded
        self._page = page
        self._baseline = baseline
        self._column_names = self._match_columns()
        self._rows = [self._with_generated_column_names(row) for row in saved.rows]
        self._originals = self._match_rows()

    def generated_lines(self) -> list[str]:
        """Return the table as it is generated, but with only the rows that the person kept."""
        if self._generated is None:
            return []
        body = [row.fragment.text for row in self._originals.values()]
        return [self._generated.header.fragment.text, self._generated.rule.text, *body]

    def notes(self) -> Iterator[Note]:
        """Yield a note for each cell that the person changed, and for each row that they added."""
        header = self._generated.header if self._generated else None
        yield from self._changed_cells(self._with_generated_column_names(self._saved.header), header)
        anchor = header.fragment.keys[-1] if header else ""
        for number, row in enumerate(self._rows):
            original = self._originals.get(number)
            if original:
                anchor = original.fragment.keys[-1]
            if original or self._is_former_row(row):
                yield from self._changed_cells(row, original)
            elif any(row.cells.values()):
                yield Note(join_cells(row.cells.values()), after=anchor, columns=tuple(row.cells))

    def _is_former_row(self, row: Row) -> bool:
        """Return whether the row was once generated, or has been put back for a person's cell."""
        for column, text in row.cells.items():
            if text and self._was_generated(row.label, column, text):
                return True
        return any(note.row and note.row == row.label for note in self._recorded)

    def _match_columns(self) -> dict[str, str]:
        """Return the generated name of each saved column. A person may have retitled one, or added one."""
        saved_names = self._saved.columns
        generated_names = self._generated.columns if self._generated else []
        retitled = {}
        for note in self._recorded:
            if note.row == HEADER_LABEL:
                retitled[plain_text(note.text)] = note.columns[0]
        names = {name: name for name in saved_names}
        for index, name in enumerate(saved_names):
            title = self._saved.header.cells[name]
            if (
                name == LABEL_COLUMN
                or name in generated_names
                or self._was_generated(HEADER_LABEL, name, title)
            ):
                continue
            takes_a_place = index < len(generated_names) and generated_names[index] not in saved_names
            if name in retitled and retitled[name] not in saved_names:
                names[name] = retitled[name]
            elif takes_a_place and self._holds_cells_of(name, generated_names[index]):
                names[name] = generated_names[index]
        return names

    def _holds_cells_of(self, saved_name: str, generated_name: str) -> bool:
        for row in self._saved.rows:
            text = row.cells[saved_name]
            if text and self._was_generated(row.label, generated_name, text):
                return True
        return False

    def _with_generated_column_names(self, row: Row) -> Row:
        return replace(row, cells={self._column_names[name]: text for name, text in row.cells.items()})

    def _match_rows(self) -> dict[int, Row]:
        """Return the current version of each saved row, found by its label or else by its other cells."""
        unmatched = list(self._generated.rows) if self._generated else []
        originals = {}
        for is_version_of in (_has_same_label, self._has_mostly_same_cells):
            for number, row in enumerate(self._rows):
                candidates = [other for other in unmatched if is_version_of(row, other)]
                if candidates and number not in originals:
                    originals[number] = max(candidates, key=lambda other: _count_equal_cells(row, other))
                    unmatched.remove(originals[number])
        return dict(sorted(originals.items()))

    def _has_mostly_same_cells(self, row: Row, generated: Row) -> bool:
        was_in_opened_version = not cell_hashes([generated]).isdisjoint(self._baseline.possible)
        filled_count = sum(1 for text in generated.cells.values() if text)
        return was_in_opened_version and 2 * _count_equal_cells(row, generated) >= filled_count

    def _changed_cells(self, row: Row, original: Row | None) -> Iterator[Note]:
        label = original.label if original else row.label
        for column, text in row.cells.items():
            generated_text = original.cells.get(column, "") if original else ""
            if text == generated_text or self._was_generated(label, column, text):
                continue
            recorded = [note for note in self._recorded if note.row == label and note.columns == (column,)]
            if recorded and " ".join(note.text for note in recorded) == text:
                yield from recorded
                continue
            # An empty cell is an edit only if the person saw the text that it lacks.
            is_edit = text or cell_digest(label, column, generated_text) in self._baseline.certain
            if not is_edit or self._only_names_a_place(label, column, text):
                continue
            if original:
                keys = self._statements_in_cell(original, column) or original.fragment.keys
            elif recorded:
                keys = recorded[0].replaces
            else:
                keys = (f"quote:{digest(label, column)}",)
            yield Note(text, after=keys[-1], replaces=keys, columns=(column,), row=label)

    def _only_names_a_place(self, label: str, column: str, text: str) -> bool:
        """Return whether the cell is a title or a label that was put back for the sake of a person's cell."""
        if label == HEADER_LABEL:
            return text == column.strip() and any(column in note.columns for note in self._recorded)
        return column == LABEL_COLUMN and text == label and any(note.row == label for note in self._recorded)

    def _was_generated(self, label: str, column: str, text: str) -> bool:
        """A person may type a plain cell again. Nobody types a citation again, so any version counts."""
        hashes = self._baseline.ever if has_citation(text) else self._baseline.possible
        return cell_digest(label, column, text) in hashes

    def _statements_in_cell(self, row: Row, column: str) -> tuple[str, ...]:
        """Return the ids of the statements in a cell. Each covers some cells from its first column on."""
        if column not in row.cells:
            return ()
        index = list(row.cells).index(column)
        statement_ids = []
        for statement in self._page.statements:
            first = statement.position.column
            if statement.id in row.fragment.keys and first <= index < first + len(statement.cells):
                statement_ids.append(statement.id)
        return tuple(statement_ids)


def _has_same_label(row: Row, generated: Row) -> bool:
    return row.label == generated.label


def _count_equal_cells(row: Row, other: Row) -> int:
    return sum(1 for column, text in row.cells.items() if text and other.cells.get(column) == text)
