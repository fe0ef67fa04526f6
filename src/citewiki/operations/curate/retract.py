"""`retract`: taking one claim out of the wiki, with the statements that rest on it."""

from citewiki.core.records.decisions import Retraction
from citewiki.core.records.pages import Page
from citewiki.operations.curate.decisions import (
    StagedDecision,
    change_decisions,
    clean_argument,
    new_decision,
)
from citewiki.operations.curate.lookup import find_claim, list_quotes, quotes_with_words
from citewiki.pipeline.transaction import Transaction
from citewiki.store.index.retractions import sentences_of
from citewiki.store.queries.lookup import find_source
from citewiki.store.view import View
from citewiki.text.sentences import shorten

_LONGEST_QUOTE_IN_SUMMARY = 240


def retract(transaction: Transaction, claim: str, source_name: str | None, note: str) -> StagedDecision:
    view = transaction.users_view()
    source_id = find_source(transaction.vault, view, source_name).id if source_name else ""
    quote = find_claim(view, claim, source_id)
    sentence_ids = tuple(sentence.id for sentence in sentences_of(quote, view.sentences(quote.source)))
    retraction = Retraction(source=quote.source, sentences=sentence_ids, text=quote.text)
    shown_text = shorten(clean_argument(quote.text), _LONGEST_QUOTE_IN_SUMMARY)
    summary = f"Retracted “{shown_text}” of {view.source(quote.source).origin}"
    decision = new_decision(transaction.vault, retraction, summary=summary, note=note, saw=[quote.source])

    citing_pages = view.pages_citing(quote.source)
    change_decisions(transaction, add=[decision])

    warnings = transaction.report.warnings
    warnings.extend(_lost_statement_warnings(transaction.users_view(), citing_pages))
    duplicates = [other for other in quotes_with_words(view, quote.text) if other.source != quote.source]
    if duplicates:
        warnings.append(f"Other sources say the same, and still stand:{list_quotes(view, duplicates)}")
    return StagedDecision(decision)


def _lost_statement_warnings(view: View, old_pages: list[Page]) -> list[str]:
    """Name each statement that these pages had, and that they lack in the view."""
    lost = set()
    for old_page in old_pages:
        page = view.page(old_page.id)
        remaining = {statement.text for statement in page.statements} if page else set()
        for statement in old_page.statements:
            if statement.text not in remaining:
                lost.add((old_page.path, statement.text))
    return [f"This rested on it, and has left {path}: “{text}”" for path, text in sorted(lost)]
