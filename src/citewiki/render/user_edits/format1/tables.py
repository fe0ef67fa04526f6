"""A person's cells, rows and columns in a generated table of format 1."""

from collections.abc import Container, Iterable, Iterator, Sequence

from citewiki.core.records.pages import Note
from citewiki.core.records.statements import Statement
from citewiki.render.user_edits.format1.passages import PassageFinder
from citewiki.render.user_edits.markup import FOOTNOTE_MARK, plain_text
from citewiki.render.user_edits.tables import HEADER_LABEL, LABEL_COLUMN, Row, Table, join_cells
from citewiki.text.patterns import lazy_compile

_KIND_LABEL = lazy_compile(r" \*\([^()*]+\)\*$")


def find_table_statements(table: Table, passages: PassageFinder) -> list[Statement]:
    """Return all statements of the generated table of which this is a version, if it is one."""
    for row in table.rows:
        untouched = _first_untouched_statement(row.cells.values(), passages)
        if untouched:
            return [statement for statement in passages.statements if _share_a_table(statement, untouched)]
    return []


class EditedTable:
    """Compares a saved table with the statements from which it was generated."""

    def __init__(self, table: Table, statements: Sequence[Statement], passages: PassageFinder) -> None:
        self._table = table
        self._statements = statements
        self._passages = passages
        self._generated_header = statements[0].position.header
        self._column_numbers = {name: self._find_column_number(name) for name in table.columns}
        """The number of the generated column for each saved one, or None if a person added it."""

    def notes(self, generated_lines: Container[int]) -> Iterator[Note]:
        """Yield a person's cells and rows. `generated_lines` has the numbers of the untouched lines."""
        anchor = f"header:{self._statements[0].id}"
        if self._table.span.start not in generated_lines:
            yield from self._changed_header_cells(anchor)
        for number, row in zip(self._table.span[2:], self._table.rows, strict=True):
            label = self._find_generated_label(row)
            statements = [statement for statement in self._statements if statement.position.row == label]
            if statements:
                anchor = statements[-1].id
            if number in generated_lines:
                continue
            if statements:
                yield from self._changed_cells(row, statements)
            elif any(row.cells.values()):
                columns = tuple(self._generated_name(name) for name in row.cells)
                yield Note(join_cells(row.cells.values()), after=anchor, columns=columns)

    def _find_column_number(self, saved_name: str) -> int | None:
        """A column is known by its title, or else by an untouched cell."""
        if saved_name == LABEL_COLUMN:
            return 0
        title = _KIND_LABEL.sub("", self._table.header.cells[saved_name])
        for number, generated_title in enumerate(self._generated_header[1:], 1):
            if self._is_same(title, generated_title):
                return number
        cells = [row.cells[saved_name] for row in self._table.rows]
        untouched = _first_untouched_statement(cells, self._passages)
        return untouched.position.column if untouched else None

    def _generated_name(self, saved_name: str) -> str:
        number = self._column_numbers[saved_name]
        return plain_text(self._generated_header[number]) if number else saved_name

    def _changed_header_cells(self, header_key: str) -> Iterator[Note]:
        for name, text in self._table.header.cells.items():
            number = self._column_numbers[name]
            if number is not None and self._is_same(
                _KIND_LABEL.sub("", text), self._generated_header[number]
            ):
                continue
            column = self._generated_name(name)
            yield Note(text, after=header_key, replaces=(header_key,), columns=(column,), row=HEADER_LABEL)

    def _find_generated_label(self, row: Row) -> str | None:
        """A row is known by its label, by an untouched cell, or else by its marks."""
        for statement in self._statements:
            if self._is_same(row.cells[LABEL_COLUMN], statement.position.row):
                return statement.position.row
        untouched = _first_untouched_statement(row.cells.values(), self._passages)
        if untouched:
            return untouched.position.row
        footnote_labels = set(FOOTNOTE_MARK.findall(row.fragment.text))
        saved_labels = {saved_row.label for saved_row in self._table.rows}
        for statement in self._statements:
            is_row_missing = plain_text(statement.position.row) not in saved_labels
            if is_row_missing and footnote_labels.intersection(statement.cites):
                return statement.position.row
        return None

    def _changed_cells(self, row: Row, statements: list[Statement]) -> Iterator[Note]:
        label = statements[0].position.row
        for name, text in row.cells.items():
            segments = self._passages.split(text)
            if all(segment.statement for segment in segments):
                continue
            if name == LABEL_COLUMN and self._is_same(text, label):
                continue
            number = self._column_numbers[name]
            in_cell = [statement for statement in statements if statement.position.column == number]
            keys = tuple(statement.id for statement in in_cell or statements)
            yield Note(
                " ".join(segment.text for segment in segments),
                after=keys[-1],
                replaces=keys,
                columns=(self._generated_name(name),),
                row=plain_text(label),
            )

    def _is_same(self, saved: str, generated: str) -> bool:
        return self._passages.comparable(saved) == self._passages.comparable(generated)


def _first_untouched_statement(cells: Iterable[str], passages: PassageFinder) -> Statement | None:
    for cell in cells:
        for segment in passages.split(cell):
            if segment.statement and segment.statement.position.form == "row":
                return segment.statement
    return None


def _share_a_table(statement: Statement, other: Statement) -> bool:
    position = statement.position
    return position.headings == other.position.headings and position.header == other.position.header
