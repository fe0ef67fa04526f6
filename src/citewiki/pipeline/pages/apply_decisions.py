"""Filing again what a person's decision bears on, when it is made or taken back."""

from collections.abc import Iterable

from citewiki import search
from citewiki.core.records.decisions import JOINING, NAMING, RETRACT, SENSE, SPLIT, Decision
from citewiki.pipeline.pages.retract import follow_source
from citewiki.pipeline.transaction import Transaction
from citewiki.store.index import JSON_LIST, listed, senses


def refile(transaction: Transaction, decisions: Iterable[Decision]) -> None:
    """Call this once they are put or dropped, and settle the subjects after it."""
    decisions = list(decisions)
    transaction.filer.follow_decisions(
        {own.about[1] for own in decisions if own.kind in NAMING and own.about[1:]}
    )
    named = (key for own in decisions if own.kind in (*JOINING, SPLIT, SENSE) for key in own.about[:2])
    transaction.index.touched.update(f"about:{key}" for key in named)
    concerned = {source for own in decisions for source in _sources(transaction, own)}
    sources = sorted(filter(transaction.view.find_source, concerned))
    for source in sources:
        blocks = transaction.blocks(source)
        transaction.put_source(transaction.source_record(source), blocks)
        search.enter(transaction.index, source)
    transaction.filer.finish()
    for source in sources:
        follow_source(transaction, source)


def _sources(transaction: Transaction, decision: Decision) -> list[str]:
    if decision.kind == RETRACT:
        return [decision.about[0]]
    if decision.kind != SENSE:
        return []
    if senses.selected(decision, senses.SPELLING):
        keys = listed(decision.about[:2] + tuple(senses.selected(decision, senses.KEY)))
        sql = " UNION ".join(
            f"SELECT source FROM {own} WHERE key IN {JSON_LIST}" for own in ("filings", "namings")
        )
        return transaction.index.column(sql, keys, keys)
    claims = senses.selected(decision, senses.WORDS)
    return [*senses.selected(decision, senses.SOURCE), *(own.partition(":")[0] for own in claims)]
