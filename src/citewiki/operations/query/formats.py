"""Formats an answer as Markdown that stands alone: running text or a table, with numbered footnotes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from textwrap import indent

import regex

from citewiki.grounding.markdown.inline import Span, render_inline
from citewiki.grounding.markdown.layout import table_line
from citewiki.operations.query.results import LEAD, QUOTE, RECORD, Answer, AnswerStatement, Citation
from citewiki.text.escaping import escape
from citewiki.text.sentences import shorten

PASSAGES_NOTE = "These are the passages that match best. No language model has read them."
INFERENCE_KEY = "A mark with ~ ends an inference from its quotes."

_MAX_STATEMENT_LENGTH = 100_000
_MAX_SIDE_LENGTH = 300


class Footnotes:
    """Numbers the quotes in the order in which they are first cited."""

    def __init__(self) -> None:
        self.cited: list[Citation] = []
        self.has_inference = False

    def marks(self, citations: Iterable[Citation]) -> str:
        """Return a mark such as "[1, 3]"."""
        return f"[{self._numbers(citations)}]"

    def mark_of(self, statement: AnswerStatement) -> str:
        """Return the statement's mark, which alone tells an inference or background from a fact."""
        if statement.kind == RECORD:
            return "[ledger]"
        if not statement.citations:
            return "[uncited]"
        if statement.kind == "inference":
            self.has_inference = True
            return f"[~{self._numbers(statement.citations)}]"
        return self.marks(statement.citations)

    def markdown(self, max_length: int = 0) -> list[str]:
        """Return a line for each footnote. A `max_length` shortens the quotes."""
        lines = []
        for number, citation in enumerate(self.cited, 1):
            quote = citation.as_markdown(max_length)
            lines.append(f"{number}. {escape(citation.credit)}: {quote} ({escape(citation.location)})")
        if self.has_inference:
            lines.append(f"\n{escape(INFERENCE_KEY)}")
        return lines

    def _numbers(self, citations: Iterable[Citation]) -> str:
        numbers = []
        for citation in citations:
            if citation not in self.cited:
                self.cited.append(citation)
            numbers.append(str(self.cited.index(citation) + 1))
        return ", ".join(numbers)


def as_text(answer: Answer) -> str:
    footnotes = Footnotes()
    blocks = [f"*{PASSAGES_NOTE}*"] if answer.answered is None else []
    for section, statements in groupby(answer.statements, lambda statement: statement.section):
        if section not in (LEAD, ""):
            blocks.append(f"## {text_to_markdown(section)}")
        blocks += _section_blocks(statements, footnotes)
    blocks += _missing_blocks(answer)
    blocks += disagreement_blocks(answer, footnotes)
    blocks.append("\n".join(footnotes.markdown()))
    return "\n\n".join(blocks).rstrip() + "\n"


def as_table(answer: Answer) -> str:
    """Return the model's own table if it wrote one, and otherwise a row for each statement."""
    if any(statement.column or statement.kind == RECORD for statement in answer.statements):
        return as_text(answer)
    footnotes = Footnotes()
    rows = [_statement_row(statement, footnotes) for statement in answer.statements]
    first_column = "Matching passage" if answer.answered is None else "Answer"
    blocks = [_table([first_column, "Source", "Date", "Standing", "Location"], rows)]
    blocks += _missing_blocks(answer)
    blocks += disagreement_blocks(answer, footnotes)
    if footnotes.cited:
        blocks.append("\n".join(footnotes.markdown()))
    return "\n\n".join(blocks) + "\n"


def cited_markdown(
    statement: AnswerStatement, footnotes: Footnotes, max_length: int = _MAX_STATEMENT_LENGTH
) -> str:
    """Return the statement with its footnote mark, followed by any code blocks that it introduces."""
    text, code = _text_and_code(statement, max_length)
    line = f"{text} {escape(footnotes.mark_of(statement))}"
    return f"{line}\n\n{code}" if code else line


def text_to_markdown(text: str) -> str:
    """Escape a statement's plain text, in which code stands between backticks."""
    spans = []
    for position, piece in enumerate(regex.split(r"`([^`]+)`", text)):
        is_code = position % 2 == 1
        spans.append(Span("code" if is_code else "text", piece))
    return render_inline(spans)


def list_item(text: str, markers: Sequence[str]) -> str:
    """Return a list item. `markers` has a "-" or "1." for each list around it, the outermost first."""
    *outer_markers, marker = markers
    margin = " " * sum(len(outer_marker) + 1 for outer_marker in outer_markers)
    body = indent(text, margin + " " * (len(marker) + 1)).lstrip()
    return f"{margin}{marker} {body}"


def table_of_cells(cells: Sequence[AnswerStatement], footnotes: Footnotes) -> str:
    """Put the cells of a model's table back together."""
    row_names = dict.fromkeys(cell.group for cell in cells)
    column_names = dict.fromkeys(cell.column for cell in cells)
    cells_by_position = defaultdict(list)
    for cell in cells:
        cells_by_position[cell.group, cell.column].append(cell)
    rows = []
    for row_name in row_names:
        row = [text_to_markdown(row_name)]
        for column_name in column_names:
            row.append(
                " ".join(cited_markdown(cell, footnotes) for cell in cells_by_position[row_name, column_name])
            )
        rows.append(row)
    return _table(["", *map(text_to_markdown, column_names)], rows)


def disagreement_blocks(answer: Answer, footnotes: Footnotes) -> Iterator[str]:
    """Yield each conflict's question with a list of its sides."""
    for disagreement in answer.disagreements:
        lines = [f"**Sources disagree ({disagreement.state}):** {escape(disagreement.question)}", ""]
        for side in disagreement.sides:
            credit = f"{side.credit} (holds)" if disagreement.is_holding(side) else side.credit
            quote = side.as_markdown(_MAX_SIDE_LENGTH)
            lines.append(f"- {escape(credit)}: {quote} {escape(footnotes.marks([side]))}")
        yield "\n".join(lines)


def _missing_blocks(answer: Answer) -> list[str]:
    """Return the line that says what a partial answer leaves open, if it is one."""
    if not answer.missing:
        return []
    return [f"**Not in the sources:** {text_to_markdown('; '.join(answer.missing))}"]


def _text_and_code(statement: AnswerStatement, max_length: int = _MAX_STATEMENT_LENGTH) -> tuple[str, str]:
    """Return the statement's line of Markdown, and the code blocks that follow that line."""
    if statement.kind == QUOTE:
        return statement.citations[0].as_markdown(max_length), ""
    if not statement.markdown or len(statement.markdown) > max_length:
        return text_to_markdown(shorten(statement.text, max_length)), ""
    line, _, code = statement.markdown.partition("\n\n")
    return line, code


def _section_blocks(statements: Iterable[AnswerStatement], footnotes: Footnotes) -> Iterator[str]:
    """Yield the paragraphs, list items and tables of one section, in their order."""
    list_depth = 0
    for is_table, run in groupby(statements, lambda statement: bool(statement.column)):
        if is_table:
            yield table_of_cells(list(run), footnotes)
            list_depth = 0
            continue
        for _, group in groupby(run, lambda statement: statement.group or statement.statement):
            passages = list(group)
            text = _paragraph(passages, footnotes)
            # An item whose parent was left out moves up, or it would be read as code.
            markers = passages[0].markers[-(list_depth + 1) :]
            list_depth = len(markers)
            yield list_item(text, markers) if markers else text


def _paragraph(statements: list[AnswerStatement], footnotes: Footnotes) -> str:
    text = ""
    for statement in statements:
        markdown = cited_markdown(statement, footnotes)
        ends_in_code_block = "\n" in markdown
        text += markdown + ("\n\n" if ends_in_code_block else " ")
    return text.rstrip()


def _statement_row(statement: AnswerStatement, footnotes: Footnotes) -> list[str]:
    text, _ = _text_and_code(statement)
    if statement.kind not in ("fact", QUOTE):
        text += f" {escape(footnotes.mark_of(statement))}"
    citations = statement.citations
    return [
        text,
        _join_distinct(citation.title for citation in citations),
        _join_distinct(citation.date for citation in citations),
        _join_distinct(citation.standing for citation in citations),
        _join_distinct(citation.location for citation in citations),
    ]


def _join_distinct(values: Iterable[str]) -> str:
    return escape("; ".join(dict.fromkeys(value for value in values if value)))


def _table(header: list[str], rows: list[list[str]]) -> str:
    delimiter_row = ["---"] * len(header)
    return "\n".join(table_line(row) for row in [header, delimiter_row, *rows])
