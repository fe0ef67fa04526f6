"""An answer as Markdown that stands alone: running text, a table, or Marp slides."""

from collections.abc import Iterable, Iterator, Sequence

from citewiki.grounding.markdown.layout import table_line
from citewiki.query.results import LEAD, QUOTE, Answer, AnswerStatement, Citation
from citewiki.text.escaping import escape
from citewiki.text.sentences import shorten

_LABELS = {"inference": "Inference", "background": "Background, not from the sources"}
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

    def marks(self, citations: Iterable[Citation]) -> str:
        citations = list(citations)
        self.cited += [own for own in dict.fromkeys(citations) if own not in self.cited]
        return "[" + ", ".join(str(self.cited.index(own) + 1) for own in citations) + "]"

    def markdown(self, longest: int = 0) -> list[str]:
        return [
            f"{number}. {escape(f'{own.credit}: {own.marked(longest)} ({own.location})')}"
            for number, own in enumerate(self.cited, 1)
        ]


def worded(statement: AnswerStatement) -> str:
    """Plain text that shows what kind of statement it is."""
    if statement.kind == QUOTE:
        return statement.citations[0].marked()
    label = _LABELS.get(statement.kind)
    return f"{label}: {statement.text}" if label else statement.text


def as_text(answer: Answer) -> str:
    notes = Footnotes()
    blocks = [_line(own, notes) for own in answer.statements if not own.column]
    if cells := [own for own in answer.statements if own.column]:
        blocks.append(_grid(cells, notes))
    blocks += _disagreements(answer, notes)
    return "\n\n".join([*blocks, "\n".join(notes.markdown())]) + "\n"


def as_table(answer: Answer) -> str:
    """A model's own table, or else a row for each statement."""
    if any(own.column for own in answer.statements):
        return as_text(answer)
    notes = Footnotes()
    rows = [
        [
            escape(worded(own)),
            *(_joined(own.citations, key) for key in ("title", "date", "standing", "location")),
        ]
        for own in answer.statements
    ]
    table = _table(["Answer", "Source", "Date", "Standing", "Location"], rows)
    return (
        "\n\n".join(filter(None, [table, *_disagreements(answer, notes), "\n".join(notes.markdown())])) + "\n"
    )


def as_slides(answer: Answer) -> str:
    notes = Footnotes()
    slides = [f"{_DECK}\n\n# {escape(shorten(answer.question, 200))}"]
    for heading in dict.fromkeys(map(_slide_heading, answer.statements)):
        statements = [own for own in answer.statements if _slide_heading(own) == heading]
        points = [f"- {_line(own, notes, _LONGEST_ON_SLIDE)}" for own in statements if not own.column]
        bodies = list(_pages(points, _SLIDE_BYTES, _SLIDE_POINTS))
        if cells := [own for own in statements if own.column]:
            header, rule, *rows = _grid(cells, notes).split("\n")
            bodies += [f"{header}\n{rule}\n{page}" for page in _pages(rows, _SLIDE_BYTES, _SLIDE_ROWS)]
        slides += [f"## {escape(heading)}\n\n{body}" for body in bodies]
    slides += [f"## Disagreement\n\n{block}" for block in _disagreements(answer, notes)]
    pages = _pages(notes.markdown(_LONGEST_ON_SLIDE), _SOURCE_SLIDE_BYTES, 8)
    slides += [f"<!-- _class: notes -->\n\n## Sources\n\n{page}" for page in pages]
    return "\n\n---\n\n".join(slides) + "\n"


def _slide_heading(statement: AnswerStatement) -> str:
    if statement.kind == QUOTE:
        return shorten(statement.citations[0].credit, 100)
    return "In short" if statement.section.casefold() == LEAD else statement.section


def _line(statement: AnswerStatement, notes: Footnotes, longest: int = 100_000) -> str:
    marks = notes.marks(statement.citations) if statement.citations else ""
    if not statement.markdown or len(statement.markdown) > longest:
        return escape(f"{shorten(worded(statement), longest)} {marks}")
    label = f"{_LABELS[statement.kind]}: " if statement.kind in _LABELS else ""
    line, gap, code = statement.markdown.partition("\n\n")
    return f"{label}{line} {escape(marks)}".rstrip() + gap + code


def _grid(cells: Sequence[AnswerStatement], notes: Footnotes) -> str:
    columns = list(dict.fromkeys(cell.column for cell in cells))

    def text(row: str, column: str) -> str:
        return " ".join(_line(own, notes) for own in cells if (own.group, own.column) == (row, column))

    names = dict.fromkeys(cell.group for cell in cells)
    rows = [[escape(row), *(text(row, column) for column in columns)] for row in names]
    return _table(["", *map(escape, columns)], rows)


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(map(table_line, [header, ["---"] * len(header), *rows]))


def _joined(citations: Iterable[Citation], key: str) -> str:
    return escape("; ".join(dict.fromkeys(filter(None, (getattr(own, key) for own in citations)))))


def _disagreements(answer: Answer, notes: Footnotes) -> Iterator[str]:
    for own in answer.disagreements:
        sides = (
            f"{side.credit}{' (holds)' * own.is_holding(side)}: {side.marked(300)} " + notes.marks([side])
            for side in own.sides
        )
        heading = f"**Sources disagree ({own.state}):** {escape(own.question)}"
        yield "\n".join([heading, "", *(f"- {escape(side)}" for side in sides)])


def _pages(lines: list[str], room: int, most: int) -> Iterator[str]:
    page: list[str] = []
    for line in lines:
        if page and (len(page) == most or len("".join([*page, line]).encode()) > room):
            yield "\n".join(page)
            page = []
        page.append(line)
    if page:
        yield "\n".join(page)
