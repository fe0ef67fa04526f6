"""Taking from the pages what a source no longer says."""

from dataclasses import replace

from citewiki.core.records.leftovers import STALE
from citewiki.core.records.pages import QUERY, Page
from citewiki.core.records.sources import Quote
from citewiki.pipeline.pages.prune import withdraw_statements
from citewiki.pipeline.reconcile.source_changes import follow_conflicts
from citewiki.pipeline.transaction import Transaction
from citewiki.store.view import View
from citewiki.text.quotes import relocate
from citewiki.text.stems import rough_stems


def update_citations(transaction: Transaction, source: str) -> list[str]:
    """Move citations to where their words now stand, and drop the statements that have lost their ground.

    Returns the pages that changed.
    """
    follow_conflicts(transaction, source)
    pages = transaction.view.pages_citing(source)
    sentences = transaction.view.sentences(source) if pages else []
    changed = []
    for page in pages:
        found = {quote.id: relocate(quote, sentences) for quote in page.quotes if quote.source == source}
        quotes = tuple(filter(None, (found.get(quote.id, quote) for quote in page.quotes)))
        unfounded = _unfounded(transaction.before, transaction.view, page, found)
        if quotes != page.quotes or unfounded:
            marked = replace(page, brief=STALE) if page.type == QUERY and unfounded else page
            marked = transaction.files.with_user_edits(marked)
            transaction.put_page(
                withdraw_statements(marked, unfounded, quotes, leaves_quotes=page.type != QUERY)
            )
            changed.append(page.id)
    return changed


def _unfounded(before: View, view: View, page: Page, found: dict[str, Quote | None]) -> set[str]:
    """The statements whose quote is gone, or which took words from a context that has changed."""
    lost: dict[str, set[str]] = {}
    for old in page.quotes:
        if (new := found.get(old.id)) and before.find_source(old.source):
            lost[old.id] = _words(before, old) - _words(view, new)
    return {
        statement.id
        for statement in page.statements
        for quote in statement.cites
        if (quote in found and found[quote] is None) or lost.get(quote, set()) & rough_stems(statement.text)
    }


def _words(view: View, quote: Quote) -> set[str]:
    about = view.source(quote.source).metadata
    context = (
        quote.before,
        *quote.headings,
        quote.place.speaker,
        about.title,
        about.date[:4],
        *about.authors,
    )
    return rough_stems(" ".join((quote.text, *context)))
