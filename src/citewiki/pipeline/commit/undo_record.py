"""Noting what a change replaces, for `undo`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.decisions import Counterpart, Decision
from citewiki.core.records.pages import INDEX, PART, LastRender, Page
from citewiki.core.records.sources import SourceRecord
from citewiki.pipeline.transaction import Transaction
from citewiki.store import ledger
from citewiki.store.erasures import ERASE
from citewiki.store.history import undo
from citewiki.store.history.undo import Reversal

Record = TypeVar("Record")


def stage_reversal(transaction: Transaction, kind: str, title: str) -> None:
    """Call this before any page is printed. A change of no knowledge leaves the last one to be undone."""
    if kind == ERASE:
        return
    dossiers = _replaced(
        transaction,
        "sources",
        SourceRecord,
        transaction.changes.sources | dict.fromkeys(transaction.changes.removed_sources),
    )
    decisions = {
        own: old
        for own, old in _replaced(transaction, "decisions", Decision, transaction.changes.decisions).items()
        if all(
            not isinstance(record, Counterpart)
            for record in (old, transaction.changes.decisions[own])
            if record
        )
    }
    pages = {own: (old, new) for own, old, new in _changed_pages(transaction)}
    reversal = Reversal(
        kind,
        title,
        dossiers={own: old for own, old in dossiers.items() if not _only_moved(transaction, own, old)},
        conflicts=_replaced(transaction, "conflicts", Conflict, transaction.changes.conflicts),
        decisions=decisions,
        pages={own: old for own, (old, _) in pages.items()},
        personal={own: new.personal for own, (_, new) in pages.items() if new and new.personal},
        paths={own: new.path for own, (_, new) in pages.items() if new},
    )
    rewritten = (
        own
        for own in (*transaction.changes.texts, *transaction.changes.removed_sources)
        if transaction.before.find_source(own)
    )
    texts = {own: ledger.blocks(transaction.vault, own) for own in rewritten}
    texts = {own: old for own, old in texts.items() if old != transaction.changes.texts.get(own)}
    reversal = replace(
        reversal,
        dossiers={own: ledger.source_record(transaction.vault, own) for own in texts} | reversal.dossiers,
    )
    if reversal:
        saw = tuple(sorted(set(_sources_behind(transaction, reversal))))
        undo.stage(transaction.vault, transaction.journal, replace(reversal, texts=texts, saw=saw))


def _replaced(
    transaction: Transaction,
    shelf: ledger.Collection,
    kind: type[Record],
    records: Mapping[str, Record | None],
) -> dict[str, Record | None]:
    stored = {own: ledger.find(transaction.vault, shelf, kind, own) for own in sorted(records)}
    return {own: old for own, old in stored.items() if old != records[own]}


def _only_moved(transaction: Transaction, source: str, old: SourceRecord | None) -> bool:
    """A person's move is an edit of theirs, and no part of the operation that noticed it."""
    new = transaction.changes.sources.get(source)
    if source not in transaction.files.moves or old is None or new is None:
        return False
    return replace(old, source=replace(old.source, page=new.source.page)) == new


def _changed_pages(transaction: Transaction) -> Iterator[tuple[str, Page | None, Page | None]]:
    for page in sorted(
        transaction.changes.dirty_pages | {own.id for own in transaction.changes.dropped_pages}
    ):
        old, new = transaction.before.page(page), transaction.view.page(page)
        if any(own.type in (INDEX, PART) for own in (old, new) if own):
            continue
        if old:
            personal = transaction.files.user_edits.get(page, old.personal)
            old = replace(
                old, path=transaction.files.moves.get(page, old.path), personal=personal, printed=LastRender()
            )
        if old != (new and replace(new, printed=LastRender())):
            yield page, old, new


def _sources_behind(transaction: Transaction, reversal: Reversal) -> Iterator[str]:
    yield from reversal.dossiers
    for dossier in filter(None, reversal.dossiers.values()):
        yield from (source for join in dossier.joins for source in join.saw)
    for record in (*reversal.conflicts.values(), *reversal.decisions.values()):
        yield from record.saw if record else ()
    for page in filter(None, reversal.pages.values()):
        yield from (quote.source for quote in page.quotes)
        yield from (source for statement in page.statements for source in statement.saw)
        yield from (
            own for name in (page.title, *page.aliases) for own in transaction.before.sources_naming(name)
        )
