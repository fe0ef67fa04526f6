"""`audit`: the chain's entries and the server's reads, oldest first."""

from collections.abc import Callable, Iterator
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
    time: str
    by: str
    kind: str
    what: str
    models: tuple[str, ...] = ()
    id: str = ""
    """Empty for a read, which is no part of the chain."""
    parents: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trail:
    head: str
    entries: list[Entry]


@dataclass(frozen=True)
class Selection:
    by: str | None = None
    kinds: tuple[str, ...] = ()
    since: Since = None
    until: Since = None
    source: str | None = None
    page: str | None = None


@dataclass(frozen=True)
class _Topic:
    files: set[str]
    names: PhraseMatcher


def trail(vault: Vault, view: View, wanted: Selection) -> Trail:
    head, is_wanted = audit.head(vault), _test_for(wanted)
    topics = list(_topics(vault, view, wanted))
    entries = [
        Entry(own.time, own.by, own.kind, own.what, _models(own), entry, own.parents)
        for entry, own in _in_order(audit.operations(vault))
        if all(not topic.files.isdisjoint(own.files) for topic in topics)
    ]
    entries += (
        Entry(own.time, own.by, read_log.READ, f"{own.what} ({own.status})")
        for own in read_log.entries(vault.root)
        if all(topic.names.are_in(own.what) for topic in topics)
    )
    return Trail(head, sorted(filter(is_wanted, entries), key=_moment))


def _in_order(entries: dict[str, audit.Operation]) -> Iterator[tuple[str, audit.Operation]]:
    order = TopologicalSorter({own: entry.parents for own, entry in entries.items()}).static_order()
    return ((own, entries[own]) for own in order if own in entries)


def _models(entry: audit.Operation) -> tuple[str, ...]:
    """Spending that names its work comes from receipts, which may be those of another operation."""
    paid = (spent.model for spent in entry.spending if not spent.work)
    return tuple(sorted({*entry.models, *paid}))


def _moment(entry: Entry) -> str:
    with suppress(ValueError):
        return stamp(datetime.fromisoformat(entry.time))
    return ""


def _test_for(wanted: Selection) -> Callable[[Entry], bool]:
    start, end = start_of(wanted.since), _end_of(wanted.until)
    kinds = {own.strip().lower() for own in wanted.kinds}
    return lambda entry: (
        (wanted.by is None or plain_name(entry.by) == plain_name(wanted.by))
        and (not kinds or entry.kind in kinds)
        and start <= _moment(entry)
        and (not end or _moment(entry) < end)
    )


def _end_of(until: Since) -> str:
    """A day, a month or a year counts whole."""
    if not (start := start_of(until)):
        return ""
    text, first = str(until).strip().lower(), datetime.fromisoformat(start).astimezone().date()
    numbers = text.split("-")
    with suppress(ValueError, OverflowError):
        if text in ("today", "yesterday") or (len(numbers) == 3 and numbers[2].isdecimal()):
            return start_of(first + timedelta(1))
        if all(map(str.isdecimal, numbers)):
            years, month = divmod(first.month, 12) if len(numbers) == 2 else (1, 0)
            return start_of(date(first.year + years, month + 1, 1))
    return start


def _topics(vault: Vault, view: View, wanted: Selection) -> Iterator[_Topic]:
    """An entry names no source or page, but holds a hash of the name of each record that it wrote."""
    if wanted.source is not None:
        source, names = _source_named(vault, view, wanted.source)
        files = {audit.file_key(ledger.path("sources", source))}
        yield _Topic(files, PhraseMatcher(frozenset(name_phrases([source, *names]))))
    if wanted.page is not None:
        page = find_page(vault, view, wanted.page)
        names = [page.id, page.title, vault.layout.in_home(page.path).removesuffix(".md")]
        yield _Topic(
            {audit.file_key(ledger.path("pages", page.id))}, PhraseMatcher(frozenset(name_phrases(names)))
        )


def _source_named(vault: Vault, view: View, name: str) -> tuple[str, list[str]]:
    try:
        source = find_source(vault, view, name)
    except UnknownNameError:
        for removal in view.decisions(Removal):
            if name in (removal.origin, removal.source) or removal.origin.endswith(f"/{name}"):
                return removal.source, [removal.origin]
        raise
    paths = (source.text_path, vault.layout.in_home(source.page_path))
    return source.id, [source.origin, source.metadata.title, *(own.removesuffix(".md") for own in paths)]
