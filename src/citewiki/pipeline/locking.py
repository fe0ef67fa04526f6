"""Opening a vault to read or to write: finish an interrupted commit, and bring the index up to date."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Literal, TypeVar

from filelock import FileLock, Timeout

from citewiki import search
from citewiki.core.errors import CitewikiError
from citewiki.core.records.pages import INDEX, PART
from citewiki.core.records.progress import Progress, Report, unreported
from citewiki.pipeline.access.user_view import schema_or_default, view_of
from citewiki.pipeline.commit.render_page import render
from citewiki.pipeline.upgrade.pages import PageCompleter
from citewiki.store import erasures, journal, ledger
from citewiki.store.git import pulls
from citewiki.store.history import audit
from citewiki.store.index import Index
from citewiki.store.index.filing import Filer
from citewiki.store.index.health import index_errors, retry_if_corrupt
from citewiki.store.index.pages import enter_page
from citewiki.store.queries import change_events, conflicts, decisions
from citewiki.store.read_only import ReadOnlyVaultError, cache_folder, copy_cache, is_read_only
from citewiki.store.vault import Vault
from citewiki.store.view import FullView, View

IndexCare = Literal["update", "remake", "ignore", "mend"]
"""Only "mend" and "remake", which are for `rebuild`, open a vault that is half merged."""
Result = TypeVar("Result")
_POLL_SECONDS, _MOST_POLLS = 0.1, 100


@contextmanager
def reading(vault: Vault, report: Report = unreported) -> Iterator[View]:
    """One unchanging view. It waits for a writer only while that writer moves its files into place."""
    with index_errors():
        if is_read_only(vault):
            read_undisturbed(vault, lambda: _update_private_index(vault, report))
        elif _is_interrupted(vault) or not _is_current(vault) or pulls.is_half_merged(vault):
            with locked(vault, report):
                pass
        with closing(Index(vault)) as index:
            index.begin_reading()
            yield view_of(vault, index)


@contextmanager
def locked(vault: Vault, report: Report = unreported, *, index: IndexCare = "update") -> Iterator[list[str]]:
    """The one writer's turn. The list gathers warnings from finishing commits."""
    if is_read_only(vault):
        raise ReadOnlyVaultError(vault)
    lock = FileLock(vault.scratch / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        report(Progress("Waiting for another citewiki to finish"))
        lock.acquire()
    try:
        vault.check_format()
        _ = vault.uses_git  # A damaged settings file stops the work before it starts, not in its commit.
        warnings = _finish(vault)
        if index in ("update", "ignore") and pulls.is_half_merged(vault):
            raise pulls.HalfMergedError
        try:
            with index_errors():
                if index == "remake" or (index == "update" and not _is_current(vault)):
                    _reindex(vault, report)
                yield warnings
        finally:
            warnings += _finish(vault)
    finally:
        lock.release()


def read_undisturbed(vault: Vault, read: Callable[[], Result]) -> Result:
    """Call a function that reads the vault's files, so that it sees them as one commit left them.

    A read-only vault cannot be locked, but its owner may write to it. The function is then called again.
    """
    if not is_read_only(vault):
        with locked(vault, index="ignore"):
            return read()
    while True:
        _wait_for_commit(vault)
        vault.check_format()
        heads = audit.heads(vault)
        try:
            if pulls.is_half_merged(vault):
                raise pulls.HalfMergedError
            result = read()
        except (CitewikiError, FileNotFoundError):
            if _is_at_rest(vault, heads):
                raise
        else:
            if _is_at_rest(vault, heads):
                return result


def _is_at_rest(vault: Vault, heads: tuple[str, ...]) -> bool:
    return not journal.is_sealed(vault) and audit.heads(vault) == heads


def _wait_for_commit(vault: Vault) -> None:
    for _ in range(_MOST_POLLS):
        if not journal.is_sealed(vault):
            return
        time.sleep(_POLL_SECONDS)
    raise ReadOnlyVaultError(vault, "a commit in it is under way, or was interrupted and must be finished")


def _is_interrupted(vault: Vault) -> bool:
    return journal.is_sealed(vault) or erasures.is_unfinished(vault)


def _finish(vault: Vault) -> list[str]:
    """One Ctrl-C waits until all files are in place, since an editor may be showing them."""
    try:
        warnings = journal.finish(vault)
    except KeyboardInterrupt:
        journal.finish(vault)
        raise
    if erasures.is_unfinished(vault):
        from citewiki.pipeline.erasure.finish import finish_erasure

        with index_errors():
            warnings += finish_erasure(vault, lambda: _reindex(vault, unreported))
    return warnings


def _is_current(vault: Vault) -> bool:
    with closing(Index(vault)) as index:
        return index.is_at(audit.heads(vault))


def _update_private_index(vault: Vault, report: Report) -> None:
    """A read-only vault's own index is copied if it is up to date, which is far quicker than making one."""
    if _is_current(vault):
        return
    with FileLock(cache_folder(vault) / "lock"):  # A server's requests come in several threads.
        if not _is_current(vault):
            copy_cache(vault, "index.sqlite")
        if not _is_current(vault):
            _reindex(vault, report)


def _reindex(vault: Vault, report: Report) -> None:
    retry_if_corrupt(vault, lambda: _load(vault, report))


def _load(vault: Vault, report: Report) -> None:
    schema, heads = schema_or_default(vault), audit.heads(vault)
    with closing(Index(vault)) as index:
        index.begin_empty()
        search.create(index)
        for decision in ledger.decisions(vault):
            decisions.put(index, decision)
        filer, total = Filer(index), len(ledger.files(vault, "sources"))
        for done, dossier in enumerate(ledger.source_records(vault)):
            report(Progress("Indexing the ledger", done, total))
            filer.put(dossier, ledger.blocks(vault, dossier.source.id))
            search.enter(index, dossier.source.id)
        filer.finish()
        for conflict in ledger.conflicts(vault):
            conflicts.put(index, conflict)
        completer = PageCompleter(vault, FullView(index), schema)
        for page in map(completer.if_format_1, ledger.pages(vault)):
            enter_page(index, page)
            search.enter_page(index, page)
        # Two clones' pages may not fit together yet. `rebuild` lays them out once it has joined them.
        for page in map(completer.if_format_1, ledger.pages(vault)) if len(heads) < 2 else ():
            if page.type not in (PART, INDEX):
                render(index, page, schema)
        change_events.fill(index, vault)
        index.stamp(heads)
        index.commit()
