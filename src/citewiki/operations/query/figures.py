"""The numbers of an answer that can stand side by side in a chart."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import regex

from citewiki.core.records.documents import CELL_SEPARATOR
from citewiki.grounding.reading.numbers import Number, numbers_in
from citewiki.operations.query.results import QUOTE, Answer, AnswerStatement
from citewiki.search.terms import terms

_CLAUSE_END = regex.compile(r"[,;]? (?:and|but|while|whereas) |[,;:] |[，；。]")
_NEXT_WORD = regex.compile(r"\s*(\p{Han}|\p{L}{3,})?")


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    text: str
    """The number as it is written, with its unit."""
    measure: str
    """Figures of one measure compare."""
    statement: AnswerStatement


def figures_of(answer: Answer, language: str) -> list[Figure]:
    """Those of the measure that the question names, or else of the commonest. Computed ones are left out."""
    stated = [own for own in answer.statements if own.kind in ("fact", QUOTE)]
    cells = [own for own in stated if own.column]
    figures = [figure for own in cells or stated for figure in _figures(own, language)]
    counts, asked = Counter(figure.measure for figure in figures), set(terms(answer.question, language))
    measures = [measure for measure in counts if counts[measure] > 1]
    if not measures:
        return []
    best = max(measures, key=lambda own: (not asked.isdisjoint(terms(own, language)), counts[own]))
    chosen = [figure for figure in figures if figure.measure == best]
    titles = [figure.statement.citations[0].title for figure in chosen]
    if not cells and len(set(titles)) == len(titles):
        return [replace(figure, label=title) for figure, title in zip(chosen, titles, strict=True)]
    return chosen


def _figures(statement: AnswerStatement, language: str) -> Iterator[Figure]:
    header, row = statement.citations[0].lead_in.split(CELL_SEPARATOR), statement.text.split(CELL_SEPARATOR)
    if statement.column:
        yield from _in_cell(statement, statement.group, statement.column, statement.text, language)
    elif statement.kind == QUOTE and len(header) == len(row) > 1:
        for column, cell in zip(header[1:], row[1:], strict=True):
            yield from _in_cell(statement, row[0], column, cell, language)
    else:
        for clause in _clauses(statement.text):
            for number in numbers_in(clause, language):
                counted = _NEXT_WORD.match(clause, number.end)
                measure = _unit(number) or " ".join(terms((counted and counted[1]) or "", language))
                if number.form == "amount" and measure:
                    yield _figure(statement, clause.rstrip("."), measure, clause, number)


def _clauses(text: str) -> Iterator[str]:
    """Each with the words before it that hold no digit, which often name what is counted."""
    start = 0
    for end in _CLAUSE_END.finditer(text):
        if any(map(str.isdigit, text[start : end.start()])):
            yield text[start : end.start()]
            start = end.end()
    yield text[start:]


def _in_cell(statement: AnswerStatement, row: str, column: str, text: str, language: str) -> Iterator[Figure]:
    numbers = [own for own in numbers_in(text, language) if own.values and own.form != "embedded"]
    for number in sorted(numbers, key=lambda own: own.form != "amount")[:1]:
        yield _figure(statement, row, f"{column} {_unit(number)}".strip(), text, number)


def _unit(number: Number) -> str:
    if number.unit is None:
        return ""
    return number.unit.dimension if number.unit.size else number.unit.spellings


def _figure(statement: AnswerStatement, label: str, measure: str, text: str, number: Number) -> Figure:
    value = float(abs(number.values[0]) * ((number.unit and number.unit.size) or 1))
    sign = regex.search(r"(?<![\w%])[-−][$€£]?$", text[: text.find(number.digits, number.start)])
    written = number.text if not sign or number.text.startswith(sign[0][0]) else sign[0][0] + number.text
    return Figure(label, -value if sign else value, written, measure, statement)
