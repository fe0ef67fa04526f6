"""What the overview is written from, and whether it shares a task with other pages."""

from citewiki.core.records.pages import OVERVIEW
from citewiki.core.records.sources import Quote
from citewiki.pipeline.access.audiences import Audience
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.input.link_targets import MAIN_SUBJECTS, link_targets
from citewiki.pipeline.write.input.new_claims import NewClaims
from citewiki.pipeline.write.input.request import request_provenance
from citewiki.pipeline.write.input.updates import PageUpdate, find_update, new_update, page_for_audience
from citewiki.render.layouts.overview import overview_page
from citewiki.render.quote_ranking import interleave_quotes
from citewiki.store.view import View

_MOST_LEAD_QUOTES = 30
_CLAIMS_PER_NEW_SOURCE = 12
"""The overview's writer gets this many claims of a new source that it does not see whole."""


def overview_update(
    transaction: Transaction, audience: Audience, citations: Citations, *, beside_sources: bool
) -> PageUpdate | None:
    """Return the overview's update, or None if it has nothing new.

    With `beside_sources`, its writer sees a new source. Otherwise, and for its first version, it is
    written from the quotes behind the main pages' leads.
    """
    stored = transaction.view.page(OVERVIEW) or overview_page(transaction.vault.layout)
    page = page_for_audience(transaction, audience, stored)
    if page is None:
        return None
    pending = find_update(transaction, audience, citations, page, catches_up=True)
    quotes = list(pending.new_claims.quotes) if pending else []
    if not (beside_sources and page.statements):
        quotes += [quote for quote in _lead_quotes(audience.view) if quote.id not in page.offered]
    if not (pending or quotes or beside_sources):
        return None
    update = new_update(transaction.schema, audience, citations, page, NewClaims(quotes))
    if pending:
        update.conflicts = pending.conflicts
    return update


def with_overview(
    citations: Citations, group: list[PageUpdate], overview: PageUpdate
) -> list[list[PageUpdate]]:
    """Return one group with the overview in it, or the group and the overview apart.

    Text is hidden or erased with any source that its writer saw, and the overview draws on many. So it
    gets a task of its own wherever it would show the other pages' writer a further source.
    """
    joined = [*group, overview]
    saw_together = request_provenance(citations, joined, link_targets(citations.view, joined))
    saw_apart = request_provenance(citations, group, link_targets(citations.view, group))
    if saw_together == saw_apart:
        return [joined]
    for update in group:
        if update.whole_source:
            claims = [quote for quote in update.new_claims.quotes if quote not in overview.new_claims.quotes]
            overview.new_claims.quotes += claims[:_CLAIMS_PER_NEW_SOURCE]
    return [group, [overview]]


def _lead_quotes(view: View) -> list[Quote]:
    """Return the quotes that the leads of the main pages cite, taking from each page in turn."""
    quotes_by_page: dict[str, list[Quote]] = {}
    for card in view.busiest_subjects(MAIN_SUBJECTS):
        page = view.page(card.id)
        if page is None:
            continue
        quotes_by_id = {quote.id: quote for quote in page.quotes}
        lead_quotes = []
        for statement in page.statements:
            if not statement.section:
                lead_quotes += [quotes_by_id[quote_id] for quote_id in statement.cites]
        quotes_by_page[page.id] = lead_quotes
    distinct_quotes = list(dict.fromkeys(interleave_quotes(quotes_by_page)))
    return distinct_quotes[:_MOST_LEAD_QUOTES]
