"""Recording what a commit changes, for `changes`, a page's history and the digest."""

from dataclasses import replace

from citewiki.core.records.events import Commit, Event
from citewiki.core.records.ids import derive_id
from citewiki.pipeline.commit.history.prose import from_pages
from citewiki.pipeline.commit.history.sources import from_conflicts, from_sources
from citewiki.pipeline.transaction import Transaction
from citewiki.store import ledger
from citewiki.store.codec import encode
from citewiki.store.erasures import ERASE
from citewiki.store.queries import change_events
from citewiki.store.vault import UPGRADE

_NO_NEWS = ("rebuild", "undo", "access", ERASE, UPGRADE)


def events_of(transaction: Transaction) -> list[Event]:
    found = (*from_conflicts(transaction), *from_pages(transaction), *from_sources(transaction))
    events = (replace(own, saw=tuple(sorted(set(own.saw))), weight=round(own.weight, 2)) for own in found)
    return sorted(events, key=lambda own: (own.kind in ("addition", "removal"), -own.weight))


def stage_history(transaction: Transaction, operation: str) -> None:
    if operation not in _NO_NEWS and (events := tuple(events_of(transaction))):
        time = change_events.stamp()
        commit = Commit(derive_id(time, *(event.id for event in events), length=16), time, events)
        transaction.journal.write(ledger.path("changes", commit.id), encode(commit) + b"\n")
        change_events.put(transaction.index, commit)
