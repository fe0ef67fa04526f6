"""A person's cells, rows and columns in a generated table of format 1."""

from collections.abc import Container, Iterable, Iterator, Sequence

import regex

from citewiki.core.records.pages import Note
from citewiki.core.records.statements import Statement
from citewiki.render.user_edits.format1.passages import Passages
from citewiki.render.user_edits.markup import FOOTNOTE_MARK, plain
from citewiki.render.user_edits.merge_tables import HEADER, LABELS, Row, Table, join_cells

_KIND_LABEL = regex.compile(r" \*\([^()*]+\)\*$")


def statements_of(table: Table, passages: Passages) -> list[Statement]:
    """Return all statements of the generated table of which this is a version, if it is one."""
    for row in table.rows:
        for statement in _untouched(row.cells.values(), passages):
            place = (statement.position.headings, statement.position.header)
            return [
                other
                for other in passages.statements
                if (other.position.headings, other.position.header) == place
            ]
    return []


class EditedTable:
    def __init__(self, table: Table, statements: Sequence[Statement], passages: Passages) -> None:
        self._table, self._statements, self._passages = table, statements, passages
        self._header = statements[0].position.header
        self._columns = {name: self._column_of(name) for name in table.columns}
        """For each saved column, the number of the generated one. A person may have added it."""

    def notes(self, generated_rows: Container[int]) -> Iterator[Note]:
        """`generated_rows` has the numbers of the file's untouched lines."""
        after = f"header:{self._statements[0].id}"
        if self._table.span.start not in generated_rows:
            yield from self._header_cells(after)
        for number, row in zip(self._table.span[2:], self._table.rows, strict=True):
            statements = self._statements_in(row)
            after = statements[-1].id if statements else after
            if number in generated_rows:
                continue
            if statements:
                yield from self._changed_cells(row, statements)
            elif any(row.cells.values()):
                yield Note(join_cells(row.cells.values()), after, columns=tuple(map(self._name, row.cells)))

    def _column_of(self, name: str) -> int | None:
        if name == LABELS:
            return 0
        title = _KIND_LABEL.sub("", self._table.header.cells[name])
        for number, generated in enumerate(self._header[1:], 1):
            if self._is_same(title, generated):
                return number
        in_column = _untouched((row.cells[name] for row in self._table.rows), self._passages)
        return next((statement.position.column for statement in in_column), None)

    def _name(self, saved_name: str) -> str:
        column = self._columns[saved_name]
        return plain(self._header[column]) if column else saved_name

    def _header_cells(self, key: str) -> Iterator[Note]:
        for name, text in self._table.header.cells.items():
            column = self._columns[name]
            if column is None or not self._is_same(_KIND_LABEL.sub("", text), self._header[column]):
                yield Note(text, key, replaces=(key,), columns=(self._name(name),), row=HEADER)

    def _statements_in(self, row: Row) -> list[Statement]:
        """A row is known by its label, by an untouched cell, or else by its marks."""
        labels = [
            statement.position.row
            for statement in self._statements
            if self._is_same(row.cells[LABELS], statement.position.row)
        ]
        labels += [statement.position.row for statement in _untouched(row.cells.values(), self._passages)]
        marks = set(FOOTNOTE_MARK.findall(row.piece.text))
        for statement in self._statements:
            is_present = any(plain(statement.position.row) == other.label for other in self._table.rows)
            if marks.intersection(statement.cites) and not is_present:
                labels.append(statement.position.row)
        return [statement for statement in self._statements if [statement.position.row] == labels[:1]]

    def _changed_cells(self, row: Row, statements: list[Statement]) -> Iterator[Note]:
        label = statements[0].position.row
        for name, text in row.cells.items():
            segments = self._passages.split(text)
            if all(segment.statement for segment in segments) or (
                name == LABELS and self._is_same(text, label)
            ):
                continue
            in_cell = [
                statement for statement in statements if statement.position.column == self._columns[name]
            ]
            keys = tuple(statement.id for statement in in_cell or statements)
            edited = " ".join(segment.text for segment in segments)
            yield Note(edited, keys[-1], replaces=keys, columns=(self._name(name),), row=plain(label))

    def _is_same(self, saved: str, generated: str) -> bool:
        return self._passages.comparable(saved) == self._passages.comparable(generated)


def _untouched(cells: Iterable[str], passages: Passages) -> Iterator[Statement]:
    for cell in cells:
        for segment in passages.split(cell):
            if segment.statement and segment.statement.position.form == "row":
                yield segment.statement
