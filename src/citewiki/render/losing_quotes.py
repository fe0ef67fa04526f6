"""Keeping the losing answers of decided conflicts out of lists of quotes.

The functions that take a layout know the conflicts that `collect_conflicts` has given it.
"""

from collections.abc import Sequence

from citewiki.core.records.conflicts import Answer
from citewiki.core.records.sources import Quote
from citewiki.render.page_layout import PageLayout
from citewiki.render.quote_ranking import QuotesBySource
from citewiki.store.queries import conflicts
from citewiki.store.view import View


def is_losing(layout: PageLayout, quote: Quote) -> bool:
    """Return whether the quote holds a losing answer of one of the layout's conflicts."""
    return conflicts.overruling(layout.conflicts, [quote]) is not None


def drop_losing_by_source(layout: PageLayout, quotes_by_source: QuotesBySource) -> QuotesBySource:
    """Return the quotes by source, without any that holds a losing answer."""
    kept = {}
    for source_id, quotes in quotes_by_source.items():
        remaining = [quote for quote in quotes if not is_losing(layout, quote)]
        if remaining:
            kept[source_id] = remaining
    return kept


def replace_losing_by_source(layout: PageLayout, quotes_by_source: QuotesBySource) -> QuotesBySource:
    """Return the quotes by source, with the quote that holds in place of each losing one."""
    kept: QuotesBySource = {}
    answers_by_conflict: dict[str, Answer | None] = {}
    for source_id, quotes in quotes_by_source.items():
        for quote in quotes:
            conflict = conflicts.overruling(layout.conflicts, [quote])
            if conflict and any(quote.text in side.text for side in conflict.sides):
                answers_by_conflict[conflict.id] = conflict.holding
            else:
                kept.setdefault(source_id, []).append(quote)
    for answer in answers_by_conflict.values():
        if answer and not any(conflicts.is_given_by(answer, quotes) for quotes in kept.values()):
            replacement = answer.quotes[0]
            kept.setdefault(replacement.source, []).append(replacement)
    return kept


def replace_losing_quotes(view: View, quotes: Sequence[Quote]) -> list[Quote]:
    """Return the quotes in their order, with the one that holds in place of each losing one."""
    relevant = [conflict for conflict in conflicts.touching(view, quotes) if conflict.state != "dismissed"]
    kept_by_id: dict[str, Quote] = {}
    for quote in quotes:
        conflict = conflicts.overruling(relevant, [quote])
        if conflict is not None and conflict.holding is not None:
            quote = _find_quote_giving(conflict.holding, quotes)
        kept_by_id.setdefault(quote.id, quote)
    return list(kept_by_id.values())


def _find_quote_giving(answer: Answer, preferred: Sequence[Quote]) -> Quote:
    for quote in preferred:
        if conflicts.is_given_by(answer, [quote]):
            return quote
    return answer.quotes[0]
