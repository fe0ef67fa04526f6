"""Finding the Markdown tables in a page, and naming their cells by row label and column."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from citewiki.render.page_layout import Fragment
from citewiki.render.user_edits.markup import fenced_line_numbers, plain_text
from citewiki.text.patterns import lazy_compile
from citewiki.text.wikilinks import WIKILINK_PATTERN

HEADER_LABEL = "|"
"""It stands for the header in `Note.row`. No row's label can be a bare pipe."""
LABEL_COLUMN = ""
"""The first column has this name, whatever its header says."""

_RULE = lazy_compile(r"\|(?: *:?-+:? *\|)+ *")
_CELL = lazy_compile(rf"((?:\\.|{WIKILINK_PATTERN}|[^|])*)\|")


@dataclass
class Row:
    """One line of a table, which may be its header."""

    cells: dict[str, str]
    """The text of each cell, by the name of its column."""
    label: str
    """The words of the first cell, by which the row is found again."""
    fragment: Fragment


@dataclass
class Table:
    """A generated table, or a table in a saved file."""

    span: range
    """Its place among the fragments or lines in which it was found."""
    header: Row
    rule: Fragment
    rows: list[Row]

    @property
    def columns(self) -> list[str]:
        return list(self.header.cells)

    @property
    def header_and_rows(self) -> list[Row]:
        return [self.header, *self.rows]


def find_tables(fragments: Sequence[Fragment]) -> Iterator[Table]:
    """Yield the tables among fragments of one line each."""
    lines = [fragment.text for fragment in fragments]
    rule_numbers = [number for number, line in enumerate(lines) if line[:1] == "|" and _RULE.fullmatch(line)]
    if not rule_numbers:
        return
    in_code = fenced_line_numbers(lines)
    for rule_number in rule_numbers:
        if rule_number == 0 or rule_number in in_code or not lines[rule_number - 1].startswith("|"):
            continue
        end = rule_number + 1
        # A line above another rule is the header of the next table.
        while end < len(lines) and lines[end].startswith("|") and end + 1 not in rule_numbers:
            end += 1
        yield _parse_table(fragments, range(rule_number - 1, end))


def find_tables_in_lines(lines: Iterable[str]) -> Iterator[Table]:
    """Yield the tables among the lines of a saved file."""
    return find_tables([Fragment(("",), line) for line in lines])


def split_cells(line: str) -> list[str]:
    text = line.strip().removeprefix("|")
    if not text.endswith("|") or text.endswith("\\|"):
        text += "|"
    return [cell.strip() for cell in _CELL.findall(text)]


def join_cells(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def _parse_table(fragments: Sequence[Fragment], span: range) -> Table:
    header, rule, *body = fragments[span.start : span.stop]
    grid = [split_cells(fragment.text) for fragment in (header, *body)]
    columns = _name_columns(grid[0], count=max(map(len, grid)))
    rows: list[Row] = []
    for fragment, cells in zip((header, *body), grid, strict=True):
        padded = cells + [""] * (len(columns) - len(cells))
        label = plain_text(padded[0]) if rows else HEADER_LABEL
        rows.append(Row(cells=dict(zip(columns, padded, strict=True)), label=label, fragment=fragment))
    return Table(span=span, header=rows[0], rule=rule, rows=rows[1:])


def _name_columns(header_cells: list[str], *, count: int) -> list[str]:
    """Name each column by the words of its header. Trailing spaces tell equal names apart."""
    names = [LABEL_COLUMN]
    for number in range(1, count):
        name = plain_text(header_cells[number]) if number < len(header_cells) else ""
        while name in names:
            name += " "
        names.append(name)
    return names
