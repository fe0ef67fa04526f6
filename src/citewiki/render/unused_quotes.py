"""The quotes that a page's writer saw and did not use. The reader lists them, and the page does not."""

from citewiki.core.records.pages import COMPARISON, SOURCE, Filing, Page
from citewiki.render.disagreements import fit_to_lead, note_disputes
from citewiki.render.page_layout import PageLayout
from citewiki.render.pagination import Pagination
from citewiki.render.quote_lists import under_sources
from citewiki.render.quote_ranking import by_source, in_turns
from citewiki.store.queries import conflicts, corrections
from citewiki.store.schema import Schema
from citewiki.store.view import View

_MOST_QUOTES = 60


def unused_quotes(page: Page, view: View, schema: Schema) -> tuple[str, int]:
    """Return the best of them as Markdown, and how many more there are. A losing quote is left out."""
    offered = set(page.offered)
    filings = []
    for filing in _filings(page, view) if page.statements else ():
        quote = filing.quote
        if quote.id in offered and quote.kind != "field" and not conflicts.is_among(quote, page.quotes):
            filings.append(filing)
    if not filings:
        return "", 0
    quotes = by_source(view, filings, ())
    sheet = PageLayout.start(page, view, schema, [view.source(source) for source in quotes])
    sheet.pieces.clear()
    if page.type != SOURCE:
        note_disputes(sheet, [filing.quote for filing in filings])
    quotes = fit_to_lead(sheet, quotes)
    ranked = in_turns(quotes)
    best = set(ranked[:_MOST_QUOTES])
    listed = [quote for group in quotes.values() for quote in group if quote in best]
    sheet.fill(under_sources(sheet, listed), float("inf"))
    return "".join(piece.joint + piece.text for piece in sheet.pieces), len(ranked) - len(listed)


def _filings(page: Page, view: View) -> list[Filing]:
    if page.type == SOURCE:
        return view.filings_from(page.of)
    if page.type == COMPARISON:
        return [filing for member in page.members for filing in view.filings_of_member(member)]
    settled = {quote for correction in corrections.of_page(view, page) for quote in correction.settled}
    return Pagination(view, page, settled).leading
