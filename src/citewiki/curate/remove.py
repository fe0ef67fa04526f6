"""`remove`: taking sources out of the wiki, with exactly what rested on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from citewiki import search
from citewiki.compile.change import Change, changing
from citewiki.compile.desk import Desk
from citewiki.compile.press import PageChanges
from citewiki.compile.publish import publish, rehearse
from citewiki.compile.withdraw import take_out
from citewiki.pages.links import full_title
from citewiki.records.leftovers import LEFT_OVER
from citewiki.records.sources import Source
from citewiki.store import conflicts, log
from citewiki.store.lookup import AmbiguousNameError, UnknownNameError, find_source
from citewiki.store.removals import removal


@dataclass(frozen=True)
class RemovedSource:
    id: str
    origin: str
    title: str


@dataclass
class Removed:
    sources: list[RemovedSource]
    statements: int
    conflicts: int
    """How many of each went with them."""
    stale: list[str]
    """Pages that keep statements whose writer saw a removed source."""
    kept: list[str]
    """Pages that have lost their ground, and stay for a person's text."""
    dry_run: bool
    pages: PageChanges = field(default_factory=PageChanges)
    warnings: list[str] = field(default_factory=list)


def remove(desk: Desk, names: Sequence[str], *, dry_run: bool) -> Removed:
    with changing(desk, may_upgrade=not dry_run) as change:
        sources = list({own.id: own for name in names for own in sources_named(change, name)}.values())
        result = plan_removal(change, sources, dry_run=dry_run)
        if dry_run:
            result.pages = rehearse(change)
        elif sources:
            title = sources[0].metadata.title if len(sources) == 1 else f"{len(sources)} sources"
            result.pages = publish(change, "remove", title, _log_entries(sources, result))
            search.forget_vectors(change.vault, change.index)
    result.warnings = [] if dry_run else change.warnings
    return result


def sources_named(change: Change, name: str) -> list[Source]:
    """One source, or all that a file with several parts or a folder gave."""
    places = (name, change.vault.origin(Path(name.encode(errors="replace").decode()).expanduser()))
    try:
        return [find_source(change.vault, change.view, name)]
    except (UnknownNameError, AmbiguousNameError):
        starts = tuple(f"{place.rstrip('/')}{mark}" for place in places for mark in "#/")
        within = [own for own in change.view.sources() if name.strip() and own.origin.startswith(starts)]
        if not within:
            raise
        return within


def plan_removal(change: Change, sources: Sequence[Source], *, dry_run: bool) -> Removed:
    stale = take_out(change, [source.id for source in sources])
    for source in sources:
        change.put_decision(removal(change.vault, source))
    return Removed(
        [RemovedSource(own.id, own.origin, own.metadata.title) for own in sources],
        *tally(change),
        sorted(page.path for page in stale),
        sorted(_left_over(change, change.dirty)),
        dry_run,
    )


def tally(change: Change) -> tuple[int, int]:
    """How many statements and how many conflicts have gone."""
    touched = change.dirty | {page.id for page in change.dropped}
    pairs = [(change.before.page(own), change.view.page(own)) for own in touched]
    before, after = ({s.id for pair in pairs if (page := pair[n]) for s in page.statements} for n in (0, 1))
    dropped = (own for own, now in change.conflicts.items() if now is None)
    return len(before - after), sum(bool(conflicts.find(change.before, own)) for own in dropped)


def _left_over(change: Change, touched: Iterable[str]) -> Iterable[str]:
    for page in filter(None, map(change.view.page, touched)):
        subject = change.view.subject(page.of) if page.keys else None
        is_groundless = not (subject and subject.earns_page) if page.keys else page.type == LEFT_OVER
        if page.personal and is_groundless:
            yield page.path


def _log_entries(sources: Sequence[Source], result: Removed) -> str:
    counts = f"Statements taken out: {result.statements}. Pages marked stale: {len(result.stale)}."
    return "".join(log.entry("remove", full_title(own), [counts] * (own is sources[-1])) for own in sources)
