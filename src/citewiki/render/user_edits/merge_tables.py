"""Generated tables with a person's cells and rows in them. Each cell is placed by its column's name."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Note
from citewiki.render.page_layout import BLOCK, LINE, Piece
from citewiki.render.user_edits.markup import FOOTNOTE_MARK, fenced_blocks, plain
from citewiki.text.wikilinks import WIKILINK_PATTERN

HEADER = "|"
"""Stands for the header in `Note.row`. No label can be a bare pipe."""
LABELS = ""
"""The name of the first column, whatever its header says."""
_RULE = regex.compile(r"\|(?: *:?-+:? *\|)+ *")
_CELL = regex.compile(rf"((?:\\.|{WIKILINK_PATTERN}|[^|])*)\|")


@dataclass
class Row:
    cells: dict[str, str]
    """By the names of their columns."""
    label: str
    piece: Piece


@dataclass
class Table:
    span: range
    """Its place among the pieces or lines that it was found in."""
    header: Row
    rule: Piece
    rows: list[Row]

    @property
    def columns(self) -> list[str]:
        return list(self.header.cells)


def split_cells(line: str) -> list[str]:
    text = line.strip().removeprefix("|")
    if not text.endswith("|") or text.endswith("\\|"):
        text += "|"
    return [cell.strip() for cell in _CELL.findall(text)]


def join_cells(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def find_tables(pieces: Sequence[Piece]) -> Iterator[Table]:
    """Each piece is one line."""
    lines = [piece.text for piece in pieces]
    rules = [number for number, line in enumerate(lines) if line[:1] == "|" and _RULE.fullmatch(line)]
    in_code = {number for block in fenced_blocks(lines) for number in block} if rules else set()
    for rule in rules:
        if rule == 0 or rule in in_code or not lines[rule - 1].startswith("|"):
            continue
        end = rule + 1
        while end < len(lines) and lines[end].startswith("|") and end + 1 not in rules:
            end += 1
        header, *body = (pieces[rule - 1], *pieces[rule + 1 : end])
        grid = [split_cells(piece.text) for piece in (header, *body)]
        columns = _column_names(grid[0], max(map(len, grid)))
        rows: list[Row] = []
        for piece, cells in zip((header, *body), grid, strict=True):
            padded = cells + [""] * (len(columns) - len(cells))
            label = plain(padded[0]) if rows else HEADER
            rows.append(Row(dict(zip(columns, padded, strict=True)), label, piece))
        yield Table(range(rule - 1, end), rows[0], pieces[rule], rows[1:])


def with_cells(pieces: list[Piece], notes: Sequence[Note]) -> list[Piece]:
    """Put these cells and rows into their tables. Those that belong to no table are left out."""
    if not notes:
        return pieces
    tables = list(find_tables(pieces))
    merged = list(pieces)
    for table, its_notes in reversed(list(zip(tables, notes_by_table(tables, notes), strict=True))):
        if its_notes:
            merged[table.span.start : table.span.stop] = _merged(table, its_notes)
    return merged


def notes_by_table(tables: Sequence[Table], notes: Iterable[Note]) -> list[list[Note]]:
    """The notes that belong to each table."""
    groups: list[list[Note]] = [[] for _ in tables]
    for note in notes:
        fits = [_fit(table, note) for table in tables]
        if any(fits):
            groups[fits.index(max(fits))].append(note)
    return groups


def as_table(notes: Sequence[Note]) -> str:
    """The Markdown of a table that holds only these cells and rows."""
    header = Row({LABELS: ""}, HEADER, Piece(("header",), ""))
    table = Table(range(0), header, Piece(("rule",), "", LINE), [])
    return "\n".join(piece.text for piece in _merged(table, notes))


def _column_names(header: list[str], count: int) -> list[str]:
    names = [LABELS]
    for number in range(1, count):
        name = plain(header[number]) if number < len(header) else ""
        while name in names:
            name += " "
        names.append(name)
    return names


def _fit(table: Table, note: Note) -> int:
    is_anchored = any(note.after in row.piece.keys for row in (table.header, *table.rows))
    has_row = bool(note.row) and any(row.label == note.row for row in table.rows)
    has_column = any(column != LABELS and column in table.header.cells for column in note.columns)
    return 4 * is_anchored + 2 * has_row + has_column


def _merged(table: Table, notes: Sequence[Note]) -> list[Piece]:
    """A column or a row that has left the table comes back for a person's cell, with that cell alone."""
    header = replace(table.header, cells=dict(table.header.cells))
    rows = [replace(row, cells=dict(row.cells)) for row in table.rows]
    edited: set[tuple[int, str]] = set()
    last_added: dict[str, Row] = {}
    for note in notes:
        if note.replaces:
            cells = {note.columns[0]: note.text}
            row = header if note.row == HEADER else _row_of(note, rows)
        else:
            cells = dict(zip(note.columns, split_cells(note.text), strict=False))
            row = None
        if row is None and any(cells.values()):
            row = Row({LABELS: note.row}, note.row, Piece((f"row:{derive_id(note.text)}",), "", LINE))
            rows.insert(_place_after(last_added.get(note.after), note.after, header, rows), row)
            last_added[note.after] = row
        for column, text in cells.items():
            if row is None or not (text or column in header.cells):
                continue
            header.cells.setdefault(column, column.strip())
            # Two clones may each have edited this cell.
            if (id(row), column) in edited:
                row.cells[column] += f" {text}"
            else:
                row.cells[column] = text + _marks_of_row(row, column, text)
            edited.add((id(row), column))
    is_as_wide = len(header.cells) == len(table.header.cells) and table.rule.text
    rule = table.rule if is_as_wide else replace(table.rule, text="|" + "---|" * len(header.cells))
    first, *body = (_as_piece(row, header.cells) for row in (header, *rows))
    return [replace(first, joint=BLOCK), rule, *body]


def _marks_of_row(row: Row, column: str, text: str) -> str:
    """The marks in a cell also cite the unmarked cell before it, so they stay when the cell is edited."""
    columns = list(row.cells)
    place = columns.index(column) if column in columns else 0
    before = row.cells[columns[place - 1]] if place > 1 else ""
    if not before or FOOTNOTE_MARK.search(before):
        return ""
    return "".join(mark[0] for mark in FOOTNOTE_MARK.finditer(row.cells[column]) if mark[0] not in text)


def _row_of(note: Note, rows: list[Row]) -> Row | None:
    """The row with the note's label. Among several, it is the one that holds the edited statement."""
    labelled = [row for row in rows if row.label == note.row]
    return max(labelled, key=lambda row: note.after in row.piece.keys, default=None)


def _place_after(sibling: Row | None, anchor: str, header: Row, rows: list[Row]) -> int:
    for place, row in enumerate((header, *rows)):
        if row is sibling or (sibling is None and anchor in row.piece.keys):
            return place
    return len(rows)


def _as_piece(row: Row, columns: Iterable[str]) -> Piece:
    text = join_cells(row.cells.get(column, "") for column in columns)
    lost = set(FOOTNOTE_MARK.findall(row.piece.text)) - set(FOOTNOTE_MARK.findall(text))
    return replace(row.piece, text=text, cites=tuple(label for label in row.piece.cites if label not in lost))
