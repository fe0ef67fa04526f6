"""The history of changes in the index, where it is found by page, by time and by weight."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from citewiki.core.records.events import Commit, Event, Kind
from citewiki.store import ledger
from citewiki.store.codec import decode, encode, load
from citewiki.store.index import JSON_LIST, Index, listed
from citewiki.store.vault import Vault
from citewiki.store.view import View

_TABLES = (
    "CREATE TABLE events"
    " (number INTEGER PRIMARY KEY, id TEXT, time TEXT, kind TEXT, weight REAL, record BLOB)",
    "CREATE INDEX events_id ON events (id)",
    "CREATE INDEX events_time ON events (time)",
    "CREATE INDEX events_weight ON events (kind, weight, time)",
    "CREATE TABLE event_pages (page TEXT, number INT, PRIMARY KEY (page, number)) WITHOUT ROWID",
)


@dataclass(frozen=True, slots=True)
class DatedEvent:
    time: str
    event: Event


def stamp(moment: datetime | None = None) -> str:
    """A time, now by default, in the form that sorts as text."""
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")


def fill(index: Index, vault: Vault) -> None:
    """Make the tables in an empty index, from the ledger."""
    for statement in _TABLES:
        index.db.execute(statement)
    for file in ledger.files(vault, "changes"):
        put(index, load(Commit, file))


def put(index: Index, commit: Commit) -> None:
    for event in commit.events:
        row = (event.id, commit.time, event.kind, event.weight, encode(event))
        number = index.db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        index.db.executemany("INSERT INTO event_pages VALUES (?, ?)", [(own, number) for own in event.pages])


def newest(view: View, since: str) -> Iterator[DatedEvent]:
    return _select(view, "time >= ? ORDER BY time DESC, number", since)


def on_pages(view: View, pages: Collection[str], since: str) -> Iterator[DatedEvent]:
    """Newest first."""
    held = f"number IN (SELECT number FROM event_pages WHERE page IN {JSON_LIST})"
    return _select(view, f"{held} AND +time >= ? ORDER BY time DESC, number", listed(pages), since)


def most_important(view: View, kind: Kind, since: str) -> Iterator[DatedEvent]:
    return _select(view, "kind = ? AND time >= ? ORDER BY weight DESC, time DESC", kind, since)


def find(view: View, event: str) -> DatedEvent | None:
    return next(_select(view, "id = ?", event), None)


def _select(view: View, where: str, *arguments: object) -> Iterator[DatedEvent]:
    """Rows are read as they are asked for. What happened twice, as after a removal, comes once."""
    seen: set[str] = set()
    rows = view.index.db.execute(f"SELECT id, time, record FROM events WHERE {where}", arguments)
    for event_id, time, record in rows:
        if event_id not in seen and view.hidden_sources.isdisjoint((event := decode(Event, record)).saw):
            seen.add(event_id)
            yield DatedEvent(time, event)
