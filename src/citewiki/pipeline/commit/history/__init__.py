"""Recording what a commit changes, for `changes`, a page's history and the digest."""

from dataclasses import replace

from citewiki.core.records.events import Commit, Event
from citewiki.core.records.ids import derive_id
from citewiki.pipeline.changes import Changes
from citewiki.pipeline.commit.history.prose import from_pages
from citewiki.pipeline.commit.history.sources import from_conflicts, from_sources
from citewiki.store import ledger
from citewiki.store.codec import encode
from citewiki.store.erasures import ERASE
from citewiki.store.journal import Journal
from citewiki.store.queries import change_events
from citewiki.store.vault import UPGRADE

_NO_NEWS = ("rebuild", "undo", "access", ERASE, UPGRADE)


def events_of(changes: Changes) -> list[Event]:
    found = (*from_conflicts(changes), *from_pages(changes), *from_sources(changes))
    events = (replace(own, saw=tuple(sorted(set(own.saw))), weight=round(own.weight, 2)) for own in found)
    return sorted(events, key=lambda own: (own.kind in ("addition", "removal"), -own.weight))


def stage_history(changes: Changes, journal: Journal, operation: str) -> None:
    if operation not in _NO_NEWS and (events := tuple(events_of(changes))):
        time = change_events.stamp()
        commit = Commit(derive_id(time, *(event.id for event in events), length=16), time, events)
        journal.write(ledger.path("changes", commit.id), encode(commit) + b"\n")
        change_events.put(changes.after.index, commit)
