"""The quotes that a page's writer saw and did not use. The web reader lists them, and the page does not."""

from itertools import chain
from math import inf

from citewiki.core.records.pages import COMPARISON, SOURCE, Filing, Page
from citewiki.render.conflict_links import collect_conflicts
from citewiki.render.losing_quotes import drop_losing_by_source
from citewiki.render.page_layout import PageLayout
from citewiki.render.pagination.many_sources import SourcePagination
from citewiki.render.quote_ranking import interleave_quotes, rank_by_source
from citewiki.render.quotes import entries_under_sources
from citewiki.store.queries import conflicts
from citewiki.store.schema import Schema
from citewiki.store.view import View

_MAX_QUOTES = 60


def unused_quotes(page: Page, view: View, schema: Schema) -> tuple[str, int]:
    """Return the best unused quotes as Markdown, and how many more there are. A losing quote is left out."""
    filings = _unused_filings(page, view)
    if not filings:
        return "", 0
    quotes_by_source = rank_by_source(view, filings)
    sources = [view.source(source_id) for source_id in quotes_by_source]
    layout = PageLayout.start(page, view, schema, sources)
    layout.fragments.clear()  # The list has no title.
    if page.type != SOURCE:
        collect_conflicts(layout, [filing.quote for filing in filings])
    quotes_by_source = drop_losing_by_source(layout, quotes_by_source)
    ranked = interleave_quotes(quotes_by_source)
    best = set(ranked[:_MAX_QUOTES])
    listed = [quote for quote in chain.from_iterable(quotes_by_source.values()) if quote in best]
    layout.add_entries(entries_under_sources(layout, listed), max_bytes=inf)
    markdown = "".join(fragment.separator + fragment.text for fragment in layout.fragments)
    return markdown, len(ranked) - len(listed)


def _unused_filings(page: Page, view: View) -> list[Filing]:
    if not page.statements:
        return []
    offered = set(page.offered)
    unused = []
    for filing in _filings_of_page(page, view):
        quote = filing.quote
        if quote.id in offered and quote.kind != "field" and not conflicts.is_among(quote, page.quotes):
            unused.append(filing)
    return unused


def _filings_of_page(page: Page, view: View) -> list[Filing]:
    if page.type == SOURCE:
        return view.filings_from(page.of)
    if page.type == COMPARISON:
        filings = []
        for member in page.members:
            filings += view.filings_of_member(member)
        return filings
    return SourcePagination(view, page).leading_filings
