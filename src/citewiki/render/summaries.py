"""A page's summary for lists. It is plain text, in which each formula stands between two marks."""

from collections.abc import Iterable

from citewiki.core.records.documents import InlineSpan, Run
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.inline import parse_inline, source_markdown
from citewiki.text.code_spans import split_runs
from citewiki.text.sentences import shorten

_FORMULA_MARK = "\ufdd0"
"""Unicode sets this noncharacter aside for a program's internal use."""


def quote_summary(quote: Quote) -> str:
    return _marked(split_runs(quote.text, quote.code))


def statement_summary(statement: Statement) -> str:
    rest = statement.summary
    runs = []
    for span in parse_inline(statement.markdown) if "$" in rest else ():
        formula = f"${span.text}$"
        if span.kind == "math" and formula in rest:
            before, _, rest = rest.partition(formula)
            runs += [Run(before), Run(formula, is_formula=True)]
    return _marked([*runs, Run(rest)])


def plain_summary(summary: str) -> str:
    return summary.replace(_FORMULA_MARK, "")


def summary_markdown(summary: str, longest: int) -> str:
    spans = []
    position = 0
    for index, piece in enumerate(summary.split(_FORMULA_MARK)):
        if index % 2:
            spans.append(InlineSpan(position, position + len(piece), "formula"))
        position += len(piece)
    return source_markdown(shorten(plain_summary(summary), longest), tuple(spans))


def _marked(runs: Iterable[Run]) -> str:
    pieces = []
    for run in runs:
        mark = _FORMULA_MARK if run.is_formula else ""
        pieces.append(mark + plain_summary(run.text) + mark)
    return "".join(pieces)
