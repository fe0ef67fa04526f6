"""An answer as Markdown that stands alone: running text, a table, or Marp slides."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from textwrap import indent

import regex

from citewiki.grounding.markdown.inline import Span, render_inline
from citewiki.grounding.markdown.layout import table_line
from citewiki.operations.query.results import LEAD, QUOTE, Answer, AnswerStatement, Citation
from citewiki.text.escaping import escape
from citewiki.text.sentences import shorten

INFERENCE_KEY = "A mark with ~ ends an inference from its quotes."
_SLIDE_BYTES, _SLIDE_POINTS = 720, 5
_SLIDE_ROWS = 8
_SOURCE_SLIDE_BYTES, _LONGEST_ON_SLIDE = 1_500, 700
_DECK = """\
---
marp: true
paginate: true
style: |
  section { font-size: 27px; padding: 60px 80px; align-content: start; }
  section.title { align-content: center; }
  section.notes { font-size: 18px; }
  h2 { font-size: 36px; }
  table { font-size: 21px; }
---

<!-- _class: title -->"""


class Footnotes:
    """Numbers the quotes in the order in which they are first cited."""

    def __init__(self) -> None:
        self.cited: list[Citation] = []
        self.has_inference = False

    def marks(self, citations: Iterable[Citation]) -> str:
        citations = list(citations)
        self.cited += [own for own in dict.fromkeys(citations) if own not in self.cited]
        return "[" + ", ".join(str(self.cited.index(own) + 1) for own in citations) + "]"

    def mark_of(self, statement: AnswerStatement) -> str:
        """The mark alone tells an inference and background from a fact."""
        if not statement.citations:
            return "[uncited]"
        marks = self.marks(statement.citations)
        self.has_inference |= statement.kind == "inference"
        return f"[~{marks[1:]}" if statement.kind == "inference" else marks

    def markdown(self, longest: int = 0) -> list[str]:
        lines = [
            f"{number}. {escape(cited.credit)}: {cited.as_markdown(longest)} ({escape(cited.location)})"
            for number, cited in enumerate(self.cited, 1)
        ]
        return [*lines, f"\n{escape(INFERENCE_KEY)}"] if self.has_inference else lines


def worded(statement: AnswerStatement) -> str:
    """Its plain text, in quotation marks if it is a quote."""
    return statement.citations[0].marked() if statement.kind == QUOTE else statement.text


def as_text(answer: Answer) -> str:
    notes = Footnotes()
    blocks = []
    for section, statements in groupby(answer.statements, lambda statement: statement.section):
        if section not in (LEAD, ""):
            blocks.append(f"## {_with_code(section)}")
        blocks += _blocks(statements, notes)
    blocks += _disagreements(answer, notes)
    return "\n\n".join([*blocks, "\n".join(notes.markdown())]) + "\n"


def as_table(answer: Answer) -> str:
    """A model's own table, or else a row for each statement."""
    if any(own.column for own in answer.statements):
        return as_text(answer)
    notes = Footnotes()
    rows = []
    for statement in answer.statements:
        text, _ = _text_and_code(statement)
        if statement.kind not in ("fact", QUOTE):
            text += f" {escape(notes.mark_of(statement))}"
        facts = [_joined(statement.citations, key) for key in ("title", "date", "standing", "location")]
        rows.append([text, *facts])
    table = _table(["Answer", "Source", "Date", "Standing", "Location"], rows)
    return (
        "\n\n".join(filter(None, [table, *_disagreements(answer, notes), "\n".join(notes.markdown())])) + "\n"
    )


def as_slides(answer: Answer) -> str:
    notes = Footnotes()
    slides = [f"{_DECK}\n\n# {escape(shorten(answer.question, 200))}"]
    for heading in dict.fromkeys(map(_slide_heading, answer.statements)):
        statements = [own for own in answer.statements if _slide_heading(own) == heading]
        lines = [
            _line(statement, notes, _LONGEST_ON_SLIDE) for statement in statements if not statement.column
        ]
        points = [_list_item(line, ("-",)) for line in lines]
        bodies = list(_pages(points, _SLIDE_BYTES, _SLIDE_POINTS))
        if cells := [own for own in statements if own.column]:
            header, rule, *rows = _grid(cells, notes).split("\n")
            bodies += [f"{header}\n{rule}\n{page}" for page in _pages(rows, _SLIDE_BYTES, _SLIDE_ROWS)]
        slides += [f"## {_with_code(heading)}\n\n{body}" for body in bodies]
    slides += [f"## Disagreement\n\n{block}" for block in _disagreements(answer, notes)]
    pages = _pages(notes.markdown(_LONGEST_ON_SLIDE), _SOURCE_SLIDE_BYTES, 8)
    slides += [f"<!-- _class: notes -->\n\n## Sources\n\n{page}" for page in pages]
    return "\n\n---\n\n".join(slides) + "\n"


def _slide_heading(statement: AnswerStatement) -> str:
    if statement.kind == QUOTE:
        return shorten(statement.citations[0].credit, 100)
    return "In short" if statement.section.casefold() == LEAD else statement.section


def _line(statement: AnswerStatement, notes: Footnotes, longest: int = 100_000) -> str:
    text, code = _text_and_code(statement, longest)
    return f"{text} {escape(notes.mark_of(statement))}" + (code and f"\n\n{code}")


def _text_and_code(statement: AnswerStatement, longest: int = 100_000) -> tuple[str, str]:
    """Its line of Markdown, and the code blocks that follow that line."""
    if statement.kind == QUOTE:
        return statement.citations[0].as_markdown(longest), ""
    if not statement.markdown or len(statement.markdown) > longest:
        return _with_code(shorten(statement.text, longest)), ""
    line, _, code = statement.markdown.partition("\n\n")
    return line, code


def _with_code(text: str) -> str:
    """Markdown for a statement's plain text, which has its code in backticks."""
    pieces = regex.split(r"`([^`]+)`", text)
    return render_inline(
        [Span("code" if number % 2 else "text", piece) for number, piece in enumerate(pieces)]
    )


def _blocks(statements: Iterable[AnswerStatement], notes: Footnotes) -> Iterator[str]:
    """The paragraphs, list items and tables of one section, in their order."""
    depth = 0
    for is_table, run in groupby(statements, lambda statement: bool(statement.column)):
        if is_table:
            yield _grid(list(run), notes)
            depth = 0
            continue
        for _, group in groupby(run, lambda statement: statement.group or statement.statement):
            passages = list(group)
            lines = [_line(passage, notes) for passage in passages]
            text = "".join(line + ("\n\n" if "\n" in line else " ") for line in lines).rstrip()
            # An item whose parent was left out moves up, or it would be read as code.
            markers = passages[0].markers[-(depth + 1) :]
            depth = len(markers)
            yield _list_item(text, markers) if markers else text


def _list_item(text: str, markers: Sequence[str]) -> str:
    margin = " " * sum(len(marker) + 1 for marker in markers[:-1])
    body = indent(text, margin + " " * (len(markers[-1]) + 1)).lstrip()
    return f"{margin}{markers[-1]} {body}"


def _grid(cells: Sequence[AnswerStatement], notes: Footnotes) -> str:
    columns = list(dict.fromkeys(cell.column for cell in cells))

    def text(row: str, column: str) -> str:
        return " ".join(_line(own, notes) for own in cells if (own.group, own.column) == (row, column))

    names = dict.fromkeys(cell.group for cell in cells)
    rows = [[_with_code(row), *(text(row, column) for column in columns)] for row in names]
    return _table(["", *map(_with_code, columns)], rows)


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(map(table_line, [header, ["---"] * len(header), *rows]))


def _joined(citations: Iterable[Citation], key: str) -> str:
    return escape("; ".join(dict.fromkeys(filter(None, (getattr(own, key) for own in citations)))))


def _disagreements(answer: Answer, notes: Footnotes) -> Iterator[str]:
    for own in answer.disagreements:
        sides = []
        for side in own.sides:
            credit = side.credit + " (holds)" * own.is_holding(side)
            sides.append(f"- {escape(credit)}: {side.as_markdown(300)} {escape(notes.marks([side]))}")
        heading = f"**Sources disagree ({own.state}):** {escape(own.question)}"
        yield "\n".join([heading, "", *sides])


def _pages(lines: list[str], room: int, most: int) -> Iterator[str]:
    page: list[str] = []
    for line in lines:
        if page and (len(page) == most or len("".join([*page, line]).encode()) > room):
            yield "\n".join(page)
            page = []
        page.append(line)
    if page:
        yield "\n".join(page)
