"""Filing again what a person's decision bears on, when it is made or taken back."""

from collections.abc import Iterable

from citewiki import search
from citewiki.core.records.decisions import (
    Decision,
    NameDecision,
    NewName,
    Retraction,
    Sense,
)
from citewiki.pipeline.pages.retract import update_citations
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries.filings import sources_filed_under
from citewiki.store.queries.names import sources_with_keys
from citewiki.store.view import View


def refile(transaction: Transaction, decisions: Iterable[Decision]) -> None:
    """Call this once they are put or dropped, and settle the subjects after it."""
    decisions = list(decisions)
    transaction.filer.follow_decisions(
        {decision.other_key for decision in decisions if isinstance(decision, NewName)}
    )
    for decision in decisions:
        if isinstance(decision, NameDecision):
            transaction.index.touched.update(f"about:{key}" for key in decision.keys)
    concerned = {source for own in decisions for source in _sources(transaction.view, own)}
    sources = sorted(filter(transaction.view.find_source, concerned))
    for source in sources:
        blocks = transaction.blocks(source)
        transaction.put_source(transaction.source_record(source), blocks)
        search.enter(transaction.index, source)
    transaction.filer.finish()
    for source in sources:
        update_citations(transaction, source)


def _sources(view: View, decision: Decision) -> list[str]:
    if isinstance(decision, Retraction):
        return [decision.source]
    if not isinstance(decision, Sense):
        return []
    if decision.spellings:
        keys = [*decision.keys, *decision.from_keys]
        return sources_filed_under(view.index, keys) + sources_with_keys(view.index, keys)
    return [*decision.sources, *(claim.source for claim in decision.claims)]
