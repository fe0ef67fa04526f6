"""Making the index anew from the ledger, of which it is only a cache."""

from collections.abc import Iterable
from contextlib import closing

from citewiki import search
from citewiki.core.records.pages import INDEX, PART
from citewiki.core.records.progress import Progress, Report, unreported
from citewiki.core.records.sources import SourceRecord
from citewiki.pipeline.access.user_view import schema_or_default
from citewiki.pipeline.render.render_page import render_page
from citewiki.pipeline.upgrade.keys import KeyUpgrade
from citewiki.pipeline.upgrade.pages import PageCompleter
from citewiki.store import ledger
from citewiki.store.history import audit
from citewiki.store.index import Index
from citewiki.store.index.filing import Filer
from citewiki.store.index.health import retry_if_corrupt
from citewiki.store.index.pages import enter_page
from citewiki.store.queries import change_events, conflicts, decisions
from citewiki.store.vault import Vault
from citewiki.store.view import FullView


def is_index_current(vault: Vault) -> bool:
    with closing(Index(vault)) as index:
        return index.is_at(audit.heads(vault))


def rebuild_index(vault: Vault, report: Report = unreported) -> None:
    """The caller holds the lock. A file that is damaged is replaced, but not one on a full or busy disk."""
    retry_if_corrupt(vault, lambda: _load_ledger(vault, report))


def _load_ledger(vault: Vault, report: Report) -> None:
    heads = audit.heads(vault)
    with closing(Index(vault)) as index:
        index.begin_empty()
        search.create(index)
        keys = KeyUpgrade(vault)
        is_outdated = vault.is_outdated
        for decision in ledger.decisions(vault):
            decisions.put(index, keys.decision(decision) if is_outdated else decision)
        records = ledger.source_records(vault)
        _load_sources(vault, index, map(keys.source_record, records) if is_outdated else records, report)
        for conflict in ledger.conflicts(vault):
            conflicts.put(index, conflict)
        # Two clones' pages may not fit together yet. `rebuild` lays them out once it has joined them.
        _load_pages(vault, index, keys, lays_out=len(heads) < 2)
        change_events.fill(index, vault)
        index.stamp(heads)
        index.commit()


def _load_sources(vault: Vault, index: Index, records: Iterable[SourceRecord], report: Report) -> None:
    filer = Filer(index)
    total = len(ledger.files(vault, "sources"))
    for done, record in enumerate(records):
        report(Progress("Indexing the ledger", done, total))
        filer.put(record, ledger.blocks(vault, record.source.id))
        search.enter(index, record.source.id)
    filer.finish()


def _load_pages(vault: Vault, index: Index, keys: KeyUpgrade, *, lays_out: bool) -> None:
    schema = schema_or_default(vault)
    completer = PageCompleter(vault, FullView(index), schema, keys)
    for page in map(completer.if_format_1, ledger.pages(vault)):
        enter_page(index, page)
        search.enter_page(index, page)
    if lays_out:
        for page in map(completer.if_format_1, ledger.pages(vault)):
            if page.type not in (PART, INDEX):
                render_page(index, page, schema)
