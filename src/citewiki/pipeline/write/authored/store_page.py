"""Storing a page of a draft that has passed the gate."""

from collections.abc import Collection
from dataclasses import replace

from citewiki.core.records.pages import COMPARISON, QUERY, SOURCE, STALE, THEME, Page
from citewiki.core.records.statements import BY_PERSON
from citewiki.pipeline.access.audiences import Audience
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.pages.withdraw import retire_page
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.revisions.losses import lost_passages
from citewiki.pipeline.write.revisions.revision import Revision
from citewiki.pipeline.write.store_pages import revised_page, stored_page
from citewiki.store.queries import conflicts
from citewiki.store.view import View


def store_authored(
    transaction: Transaction,
    audience: Audience,
    citations: Citations,
    revision: Revision,
    cited_sources: Collection[str],
) -> Page | None:
    """Store the page and return it, or return None if it already says what the draft does."""
    stored = stored_page(transaction, audience, revision)
    page = revised_page(audience, stored, revision)
    if page.statements == stored.statements:
        return None
    for candidate in lost_passages(citations, revision, [revision]):
        transaction.report.dropped_passages.append((page.path, candidate.statement))
    if page.brief == STALE and not _saw_removed_source(transaction.view, page):
        page = replace(page, brief="")
    offered: set[str] = set()
    if page.statements:
        offered = _seen_by_author(audience, page, cited_sources).union(page.offered)
    page = replace(page, offered=tuple(sorted(offered)))
    transaction.put_page(page)
    if not page.statements and page.type in (THEME, QUERY) and not page.instruction:
        retire_page(transaction, page)
    return page


def _seen_by_author(audience: Audience, page: Page, cited_sources: Collection[str]) -> set[str]:
    """Return the ids of the cited sources' claims, and the signatures of the conflicts about them.

    What a group's author has seen of an open source is still new to the passages that are for everyone.
    """
    view = audience.view
    sources = {source for source in cited_sources if audience.is_concerned(source)}
    if page.type == SOURCE:
        filings = view.filings_from(page.of)
    elif page.type in (COMPARISON, QUERY):
        filings = []
        for member in page.members:
            filings += view.filings_of_member(member)
    else:
        filings = view.filings_in(page.keys, sources)
    quotes = [*(filing.quote for filing in filings), *page.quotes]
    seen = {quote.id for quote in quotes if quote.source in sources}
    for conflict in conflicts.touching(view, page.quotes):
        if audience.is_concerned(*conflict.saw):
            seen.add(conflict.signature)
    return seen


def _saw_removed_source(view: View, page: Page) -> bool:
    """Return whether a passage that is not a person's was written with a source that has gone."""
    seen: set[str] = set()
    for statement in page.statements:
        if statement.by != BY_PERSON:
            seen.update(statement.saw)
    return not all(map(view.find_source, seen))
