"""Recording what a commit changes, for `changes`, a page's history and the digest."""

from dataclasses import replace

from citewiki.compile.change import Change
from citewiki.compile.history.prose import from_pages
from citewiki.compile.history.sources import from_conflicts, from_sources
from citewiki.records.events import Commit, Event
from citewiki.records.ids import derive_id
from citewiki.store import history, ledger
from citewiki.store.codec import encode
from citewiki.store.erasures import ERASE
from citewiki.store.vault import UPGRADE

_NO_NEWS = ("rebuild", "undo", "access", ERASE, UPGRADE)


def events_of(change: Change) -> list[Event]:
    found = (*from_conflicts(change), *from_pages(change), *from_sources(change))
    events = (replace(own, saw=tuple(sorted(set(own.saw))), weight=round(own.weight, 2)) for own in found)
    return sorted(events, key=lambda own: (own.kind in ("addition", "removal"), -own.weight))


def stage_history(change: Change, operation: str) -> None:
    if operation not in _NO_NEWS and (events := tuple(events_of(change))):
        time = history.stamp()
        commit = Commit(derive_id(time, *(event.id for event in events), length=16), time, events)
        change.journal.write(ledger.path("changes", commit.id), encode(commit) + b"\n")
        history.put(change.index, commit)
