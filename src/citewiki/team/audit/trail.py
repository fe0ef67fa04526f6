"""`citewiki audit`: the entries of the audit chain and the server's reads, oldest first."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from graphlib import TopologicalSorter

from citewiki.core.records.decisions import Removal
from citewiki.core.roles import plain_name
from citewiki.operations.digest.times import Since, start_of
from citewiki.store import ledger
from citewiki.store.access import read_log
from citewiki.store.history import audit
from citewiki.store.queries.change_events import stamp
from citewiki.store.queries.lookup import UnknownNameError, find_page, find_source
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.phrase_matcher import PhraseMatcher, name_phrases


@dataclass(frozen=True)
class Entry:
    """One operation on the vault, or one read through the server."""

    time: str
    by: str
    kind: str
    what: str
    models: tuple[str, ...] = ()
    id: str = ""
    """It is empty for a read, which is no part of the chain."""
    parents: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trail:
    head: str
    """The chain's current head. Kept elsewhere, it shows later tampering."""
    entries: list[Entry]


@dataclass(frozen=True)
class Selection:
    """Which entries to list. Each field that is given narrows the list."""

    by: str | None = None
    kinds: tuple[str, ...] = ()
    since: Since = None
    until: Since = None
    source: str | None = None
    page: str | None = None


@dataclass(frozen=True)
class _RecordFilter:
    """Recognises the entries about one source or one page."""

    file_key: str
    """An operation names no source or page, but holds a hash of the path of each record that it wrote."""
    names: PhraseMatcher
    """A read holds the request, which may use any of these names."""


def trail(vault: Vault, view: View, selection: Selection) -> Trail:
    """Return the selected entries, with the chain's head."""
    head = audit.head(vault)
    start = start_of(selection.since)
    end = _end_of(selection.until)
    kinds = {kind.strip().lower() for kind in selection.kinds}
    filters = []
    if selection.source is not None:
        filters.append(_source_filter(vault, view, selection.source))
    if selection.page is not None:
        filters.append(_page_filter(vault, view, selection.page))

    entries = []
    for entry in (*_operation_entries(vault, filters), *_read_entries(vault, filters)):
        if selection.by is not None and plain_name(entry.by) != plain_name(selection.by):
            continue
        if kinds and entry.kind not in kinds:
            continue
        time = _sortable_time(entry)
        if start <= time and (not end or time < end):
            entries.append(entry)
    return Trail(head, sorted(entries, key=_sortable_time))


def _operation_entries(vault: Vault, filters: list[_RecordFilter]) -> Iterator[Entry]:
    """Yield the chain's entries, each after its parents, which decides the order within one second."""
    operations = audit.operations(vault)
    parents = {entry_id: operation.parents for entry_id, operation in operations.items()}
    for entry_id in TopologicalSorter(parents).static_order():
        operation = operations.get(entry_id)
        if operation and all(record_filter.file_key in operation.files for record_filter in filters):
            yield Entry(
                time=operation.time,
                by=operation.by,
                kind=operation.kind,
                what=operation.what,
                models=_models_of(operation),
                id=entry_id,
                parents=operation.parents,
            )


def _read_entries(vault: Vault, filters: list[_RecordFilter]) -> Iterator[Entry]:
    for read in read_log.entries(vault.root):
        if all(record_filter.names.are_in(read.what) for record_filter in filters):
            yield Entry(time=read.time, by=read.by, kind=read_log.READ, what=f"{read.what} ({read.status})")


def _models_of(operation: audit.Operation) -> tuple[str, ...]:
    """Leave out spending that names its work. That comes from receipts, which may be another operation's."""
    paid_models = {spending.model for spending in operation.spending if not spending.work}
    return tuple(sorted(paid_models.union(operation.models)))


def _sortable_time(entry: Entry) -> str:
    """Return the entry's time in UTC, or "" if it cannot be read."""
    try:
        return stamp(datetime.fromisoformat(entry.time))
    except ValueError:
        return ""


def _end_of(until: Since) -> str:
    """Return the moment at which the period ends, or "" for none. A day, a month or a year counts whole."""
    start = start_of(until)
    if not start:
        return ""
    first_day = datetime.fromisoformat(start).astimezone().date()
    text = str(until).strip().lower()
    fields = text.split("-")
    is_day = text in ("today", "yesterday") or (len(fields) == 3 and fields[2].isdecimal())
    with suppress(ValueError, OverflowError):
        if is_day:
            return start_of(first_day + timedelta(days=1))
        if all(field.isdecimal() for field in fields):
            is_month = len(fields) == 2
            if is_month and first_day.month < 12:
                return start_of(date(first_day.year, first_day.month + 1, 1))
            return start_of(date(first_day.year + 1, 1, 1))
    return start


def _source_filter(vault: Vault, view: View, name: str) -> _RecordFilter:
    """Return the filter for a source that is in the wiki, or was removed from it."""
    try:
        source = find_source(vault, view, name)
    except UnknownNameError:
        for removal in view.decisions(Removal):
            if name in (removal.origin, removal.source) or removal.origin.endswith(f"/{name}"):
                return _record_filter("sources", removal.source, [removal.origin])
        raise
    text_path = source.text_path.removesuffix(".md")
    page_path = vault.layout.in_home(source.page_path).removesuffix(".md")
    return _record_filter("sources", source.id, [source.origin, source.metadata.title, text_path, page_path])


def _page_filter(vault: Vault, view: View, name: str) -> _RecordFilter:
    page = find_page(vault, view, name)
    page_path = vault.layout.in_home(page.path).removesuffix(".md")
    return _record_filter("pages", page.id, [page.title, page_path])


def _record_filter(collection: ledger.Collection, record_id: str, names: list[str]) -> _RecordFilter:
    return _RecordFilter(
        file_key=audit.file_key(ledger.path(collection, record_id)),
        names=PhraseMatcher(frozenset(name_phrases([record_id, *names]))),
    )
