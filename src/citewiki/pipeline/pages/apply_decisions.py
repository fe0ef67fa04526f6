"""Filing again what a person's decision bears on, when it is made or taken back."""

from collections.abc import Iterable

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
    """Call this once the decisions are put or dropped, and call `update_subject_pages` after it."""
    decisions = list(decisions)
    new_keys = {decision.other_key for decision in decisions if isinstance(decision, NewName)}
    transaction.filer.follow_decisions(new_keys)
    affected_sources: set[str] = set()
    for decision in decisions:
        if isinstance(decision, NameDecision):
            transaction.index.touched.update(f"about:{key}" for key in decision.keys)
        affected_sources.update(_affected_sources(transaction.view, decision))

    source_ids = sorted(filter(transaction.view.find_source, affected_sources))
    for source_id in source_ids:
        transaction.put_searchable_source(transaction.source_record(source_id))
    transaction.filer.finish()
    for source_id in source_ids:
        update_citations(transaction, source_id)


def _affected_sources(view: View, decision: Decision) -> list[str]:
    """Return the sources whose claims the decision may file differently."""
    if isinstance(decision, Retraction):
        return [decision.source]
    if not isinstance(decision, Sense):
        return []
    if decision.spellings:
        keys = [*decision.keys, *decision.from_keys]
        return sources_filed_under(view.index, keys) + sources_with_keys(view.index, keys)
    return [*decision.sources, *(claim.source for claim in decision.claims)]
