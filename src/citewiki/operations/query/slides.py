"""Formats an answer as a slide deck for Marp."""

from collections import defaultdict
from collections.abc import Iterator

from citewiki.operations.query.formats import (
    PASSAGES_NOTE,
    Footnotes,
    cited_markdown,
    disagreement_blocks,
    list_item,
    table_of_cells,
    text_to_markdown,
)
from citewiki.operations.query.results import LEAD, QUOTE, Answer, AnswerStatement
from citewiki.text.escaping import escape
from citewiki.text.sentences import shorten

_BYTES_PER_SLIDE = 720
_BYTES_PER_SOURCES_SLIDE = 1_500
_BULLETS_PER_SLIDE = 5
_ROWS_PER_SLIDE = 8
_SOURCES_PER_SLIDE = 8
_MAX_TITLE_LENGTH = 200
_MAX_HEADING_LENGTH = 100
_MAX_PASSAGE_LENGTH = 700
_DECK_HEADER = """\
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


def as_slides(answer: Answer) -> str:
    """Return a title slide, slides for each section and each disagreement, and then the sources."""
    statements_by_heading = defaultdict(list)
    for statement in answer.statements:
        statements_by_heading[_heading_for(statement)].append(statement)
    footnotes = Footnotes()
    slides = [f"{_DECK_HEADER}\n\n# {escape(shorten(answer.question, _MAX_TITLE_LENGTH))}"]
    if answer.answered is None:
        slides[0] += f"\n\n{PASSAGES_NOTE}"
    for heading, statements in statements_by_heading.items():
        for body in _slide_bodies(statements, footnotes):
            slides.append(f"## {text_to_markdown(heading)}\n\n{body}")
    for block in disagreement_blocks(answer, footnotes):
        slides.append(f"## Disagreement\n\n{block}")
    source_lines = footnotes.markdown(_MAX_PASSAGE_LENGTH)
    for body in _paginate(source_lines, max_bytes=_BYTES_PER_SOURCES_SLIDE, max_lines=_SOURCES_PER_SLIDE):
        slides.append(f"<!-- _class: notes -->\n\n## Sources\n\n{body}")
    return "\n\n---\n\n".join(slides) + "\n"


def _heading_for(statement: AnswerStatement) -> str:
    if statement.kind == QUOTE:
        return shorten(statement.citations[0].credit, _MAX_HEADING_LENGTH)
    return "In short" if statement.section.casefold() == LEAD else statement.section


def _slide_bodies(statements: list[AnswerStatement], footnotes: Footnotes) -> Iterator[str]:
    """Yield one heading's bullets, and then its table, which repeats its header on each slide."""
    bullets = []
    cells = []
    for statement in statements:
        if statement.column:
            cells.append(statement)
        else:
            bullets.append(list_item(cited_markdown(statement, footnotes, _MAX_PASSAGE_LENGTH), ["-"]))
    yield from _paginate(bullets, max_bytes=_BYTES_PER_SLIDE, max_lines=_BULLETS_PER_SLIDE)
    if cells:
        header, delimiter_row, *rows = table_of_cells(cells, footnotes).split("\n")
        for body in _paginate(rows, max_bytes=_BYTES_PER_SLIDE, max_lines=_ROWS_PER_SLIDE):
            yield f"{header}\n{delimiter_row}\n{body}"


def _paginate(lines: list[str], *, max_bytes: int, max_lines: int) -> Iterator[str]:
    """Yield the lines that fit on each slide. A line that is too long gets a slide of its own."""
    slide: list[str] = []
    for line in lines:
        is_full = len(slide) == max_lines or len("".join([*slide, line]).encode()) > max_bytes
        if slide and is_full:
            yield "\n".join(slide)
            slide = []
        slide.append(line)
    if slide:
        yield "\n".join(slide)
