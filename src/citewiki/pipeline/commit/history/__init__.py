"""Recording what a commit changes, for `changes`, a page's history and the digest."""

from dataclasses import replace

from citewiki.core.records.events import Commit, Event
from citewiki.core.records.ids import derive_id
from citewiki.pipeline.changes import Changes
from citewiki.pipeline.commit.history.prose import page_events
from citewiki.pipeline.commit.history.sources import conflict_events, source_events
from citewiki.store import ledger
from citewiki.store.codec import encode
from citewiki.store.erasures import ERASE
from citewiki.store.journal import Journal
from citewiki.store.queries import change_events
from citewiki.store.vault import UPGRADE

_WITHOUT_NEWS = ("rebuild", "undo", "access", ERASE, UPGRADE)


def stage_history(changes: Changes, journal: Journal, operation: str) -> None:
    if operation in _WITHOUT_NEWS:
        return
    events = tuple(_events(changes))
    if events:
        time = change_events.stamp()
        commit = Commit(derive_id(time, *(event.id for event in events), length=16), time, events)
        journal.write(ledger.path("changes", commit.id), encode(commit) + b"\n")
        change_events.put(changes.after.index, commit)


def _events(changes: Changes) -> list[Event]:
    """Return the weightiest first, and plain additions and removals last."""
    events = []
    for event in (*conflict_events(changes), *page_events(changes), *source_events(changes)):
        events.append(replace(event, saw=tuple(sorted(set(event.saw))), weight=round(event.weight, 2)))
    return sorted(events, key=lambda event: (event.kind in ("addition", "removal"), -event.weight))
