"""Finds the numbers of an answer that can stand side by side in a chart."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from citewiki.core.records.documents import CELL_SEPARATOR
from citewiki.grounding.reading.numbers import Number, numbers_in
from citewiki.operations.query.results import QUOTE, Answer, AnswerStatement
from citewiki.search.terms import terms
from citewiki.text.patterns import lazy_compile

_CLAUSE_END = lazy_compile(r"[,;]? (?:and|but|while|whereas) |[,;:] |[，；。]")
_NEXT_WORD = lazy_compile(r"\s*(\p{Han}|\p{L}{3,})")
_MINUS_AT_END = lazy_compile(r"(?<![\w%])([-−])[$€£]?$")


@dataclass(frozen=True)
class Figure:
    """One bar of a chart."""

    label: str
    value: float
    text: str
    """The number as it is written, with its unit."""
    measure: str
    """What is measured or counted. Only figures with the same measure are compared."""
    statement: AnswerStatement


def comparable_figures(answer: Answer, language: str) -> list[Figure]:
    """Return the figures of the measure that the question names, or else of the commonest one.

    Numbers that a model has computed are left out. If the answer has a table, only its cells are read.
    """
    cited_statements = [statement for statement in answer.statements if statement.kind in ("fact", QUOTE)]
    cells = [statement for statement in cited_statements if statement.column]
    figures: list[Figure] = []
    for statement in cells or cited_statements:
        figures += _figures_in_statement(statement, language)
    counts = Counter(figure.measure for figure in figures)
    measures = [measure for measure, count in counts.items() if count > 1]
    if not measures:
        return []
    question_terms = set(terms(answer.question, language))

    def rank(measure: str) -> tuple[bool, int]:
        is_asked_for = not question_terms.isdisjoint(terms(measure, language))
        return is_asked_for, counts[measure]

    best_measure = max(measures, key=rank)
    figures = [figure for figure in figures if figure.measure == best_measure]
    # If each figure is from another source, the source's title is a better label than its clause.
    titles = [figure.statement.citations[0].title for figure in figures]
    if not cells and len(set(titles)) == len(titles):
        return [replace(figure, label=title) for figure, title in zip(figures, titles, strict=True)]
    return figures


def _figures_in_statement(statement: AnswerStatement, language: str) -> Iterator[Figure]:
    """Read a cell of the answer's table, a quoted row of a source's table, or prose."""
    if statement.column:
        yield from _figure_in_cell(
            statement, statement.text, language, row=statement.group, column=statement.column
        )
        return
    header = statement.citations[0].lead_in.split(CELL_SEPARATOR)
    cells = statement.text.split(CELL_SEPARATOR)
    if statement.kind == QUOTE and len(header) == len(cells) > 1:
        for column, cell in zip(header[1:], cells[1:], strict=True):
            yield from _figure_in_cell(statement, cell, language, row=cells[0], column=column)
    else:
        yield from _figures_in_prose(statement, language)


def _figures_in_prose(statement: AnswerStatement, language: str) -> Iterator[Figure]:
    for clause in _split_clauses(statement.text):
        for number in numbers_in(clause, language):
            if number.form != "amount":
                continue
            measure = _unit_of(number) or _counted_noun(clause, number, language)
            if measure:
                yield _make_figure(statement, clause, number, label=clause.rstrip("."), measure=measure)


def _split_clauses(text: str) -> Iterator[str]:
    """A clause with no digit stays with the next one, since it often names what is counted."""
    start = 0
    for boundary in _CLAUSE_END.finditer(text):
        clause = text[start : boundary.start()]
        if any(character.isdigit() for character in clause):
            yield clause
            start = boundary.end()
    yield text[start:]


def _counted_noun(clause: str, number: Number, language: str) -> str:
    next_word = _NEXT_WORD.match(clause, number.end)
    return " ".join(terms(next_word[1], language)) if next_word else ""


def _figure_in_cell(
    statement: AnswerStatement, cell: str, language: str, *, row: str, column: str
) -> Iterator[Figure]:
    """Yield the cell's first amount, or else its first number of another form, if it has any."""
    numbers = [number for number in numbers_in(cell, language) if number.values and number.form != "embedded"]
    if numbers:
        number = min(numbers, key=lambda number: number.form != "amount")
        yield _make_figure(statement, cell, number, label=row, measure=f"{column} {_unit_of(number)}".strip())


def _unit_of(number: Number) -> str:
    """Return the dimension of a unit that can be converted, and the spelling of any other."""
    if number.unit is None:
        return ""
    return number.unit.dimension if number.unit.size else number.unit.spellings


def _make_figure(
    statement: AnswerStatement, text: str, number: Number, *, label: str, measure: str
) -> Figure:
    """Convert the number to its base unit, and give it the minus sign that stands before it in the text."""
    unit_size = number.unit.size if number.unit and number.unit.size else 1
    value = float(abs(number.values[0]) * unit_size)
    written = number.text
    before_digits = text[: text.find(number.digits, number.start)]
    if minus := _MINUS_AT_END.search(before_digits):
        value = -value
        if not written.startswith(minus[1]):
            written = minus[1] + written
    return Figure(label=label, value=value, text=written, measure=measure, statement=statement)
