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
    return _mark_formulas(split_runs(quote.text, quote.code))


def statement_summary(statement: Statement) -> str:
    rest = statement.summary
    runs = []
    if "$" in rest:
        for span in parse_inline(statement.markdown):
            formula = f"${span.text}$"
            if span.kind == "math" and formula in rest:
                before, _, rest = rest.partition(formula)
                runs += [Run(before), Run(formula, is_formula=True)]
    return _mark_formulas([*runs, Run(rest)])


def plain_summary(summary: str) -> str:
    """Return the summary without the marks around its formulas."""
    return summary.replace(_FORMULA_MARK, "")


def summary_markdown(summary: str, max_length: int) -> str:
    """Return the shortened summary as Markdown, in which everything but its formulas is escaped."""
    formula_spans = []
    position = 0
    for index, text in enumerate(summary.split(_FORMULA_MARK)):
        is_formula = index % 2 == 1
        if is_formula:
            formula_spans.append(InlineSpan(position, position + len(text), "formula"))
        position += len(text)
    return source_markdown(shorten(plain_summary(summary), max_length), tuple(formula_spans))


def _mark_formulas(runs: Iterable[Run]) -> str:
    texts = []
    for run in runs:
        mark = _FORMULA_MARK if run.is_formula else ""
        texts.append(mark + plain_summary(run.text) + mark)
    return "".join(texts)
