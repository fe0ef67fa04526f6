"""`remove`: taking sources out of the wiki, with exactly what rested on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from citewiki import search
from citewiki.core.records.leftovers import LEFT_OVER
from citewiki.core.records.sources import Source
from citewiki.pipeline.changes import Changes, PageChanges
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.pages.withdraw import withdraw_sources
from citewiki.pipeline.render.run import preview_pages
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.render.links import full_title
from citewiki.store.history import log
from citewiki.store.queries import conflicts
from citewiki.store.queries.lookup import AmbiguousNameError, UnknownNameError, find_source
from citewiki.store.removals import removal
from citewiki.store.vault import Vault
from citewiki.store.view import View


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


def remove(context: RunContext, names: Sequence[str], *, dry_run: bool) -> Removed:
    with open_transaction(context, may_upgrade=not dry_run) as transaction:
        sources = list(
            {
                own.id: own
                for name in names
                for own in find_sources(transaction.vault, transaction.view, name)
            }.values()
        )
        result = plan_removal(transaction, sources, dry_run=dry_run)
        if dry_run:
            result.pages = preview_pages(transaction)
        elif sources:
            title = sources[0].metadata.title if len(sources) == 1 else f"{len(sources)} sources"
            result.pages = render_and_commit(transaction, "remove", title, _log_entries(sources, result))
            search.forget_vectors(transaction.vault, transaction.index)
    result.warnings = [] if dry_run else transaction.report.warnings
    return result


def find_sources(vault: Vault, view: View, name: str) -> list[Source]:
    """One source, or all that a file with several parts or a folder gave."""
    places = (name, vault.origin(Path(name.encode(errors="replace").decode()).expanduser()))
    try:
        return [find_source(vault, view, name)]
    except (UnknownNameError, AmbiguousNameError):
        starts = tuple(f"{place.rstrip('/')}{mark}" for place in places for mark in "#/")
        within = [own for own in view.sources() if name.strip() and own.origin.startswith(starts)]
        if not within:
            raise
        return within


def plan_removal(transaction: Transaction, sources: Sequence[Source], *, dry_run: bool) -> Removed:
    stale = withdraw_sources(transaction, [source.id for source in sources])
    for source in sources:
        transaction.put_decision(removal(transaction.vault, source))
    return Removed(
        [RemovedSource(own.id, own.origin, own.metadata.title) for own in sources],
        *count_removed(transaction.changes),
        sorted(page.path for page in stale),
        sorted(_left_over(transaction.view, transaction.changes.dirty_pages)),
        dry_run,
    )


def count_removed(changes: Changes) -> tuple[int, int]:
    """How many statements and how many conflicts have gone."""
    touched = changes.dirty_pages | {page.id for page in changes.dropped_pages}
    pairs = [(changes.before.page(own), changes.after.page(own)) for own in touched]
    before, after = ({s.id for pair in pairs if (page := pair[n]) for s in page.statements} for n in (0, 1))
    dropped = (own for own, now in changes.conflicts.items() if now is None)
    return len(before - after), sum(bool(conflicts.find(changes.before, own)) for own in dropped)


def _left_over(view: View, touched: Iterable[str]) -> Iterable[str]:
    for page in filter(None, map(view.page, touched)):
        subject = view.subject(page.of) if page.keys else None
        is_groundless = not (subject and subject.earns_page) if page.keys else page.type == LEFT_OVER
        if page.personal and is_groundless:
            yield page.path


def _log_entries(sources: Sequence[Source], result: Removed) -> str:
    counts = f"Statements taken out: {result.statements}. Pages marked stale: {len(result.stale)}."
    return "".join(log.entry("remove", full_title(own), [counts] * (own is sources[-1])) for own in sources)
