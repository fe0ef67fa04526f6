"""Cleaning `.citewiki/` and git's history. The caller holds the lock, and each step can be repeated."""

import shutil
import subprocess
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from citewiki import search
from citewiki.pipeline.reindex import rebuild_index
from citewiki.store import git, proposals
from citewiki.store.access import read_log
from citewiki.store.codec import encode, load
from citewiki.store.disk import write_atomically
from citewiki.store.erasures import UNFINISHED
from citewiki.store.git import rewrite
from citewiki.store.git.repository import has_repository
from citewiki.store.index import Index
from citewiki.store.proposals import Item, Proposal
from citewiki.store.vault import Vault
from citewiki.team.erasure.git_history import HistoryCensor
from citewiki.team.erasure.warrant import STRUCK, Warrant
from citewiki.text.phrase_matcher import readable

_KEPT = (
    ".gitignore",
    "lock",
    "*.lock",
    "erasing.json",
    "uncommitted",
    "proposals",
    "index.sqlite*",
    "vectors-*",
)
_CACHES = ("charts", "receipts", "new", "new-objects", "*.tmp", "*.sqlite*")
_OTHER_SOURCES = ("pending/sources/*", "pending/originals/*", "pending/images/*")


def finish_erasure(vault: Vault) -> list[str]:
    """Returns what kept it from finishing."""
    warrant = load(Warrant, vault.root / UNFINISHED)
    _sweep_proposals(vault, warrant)
    _sweep_scratch(vault, warrant)
    _sweep_backlog(vault, warrant)
    _drop_empty_folders(vault, warrant)
    read_log.rewrite_requests(vault.root, lambda what: STRUCK if warrant.traces.are_in(what) else what)
    rebuild_index(vault)
    obstacles = _compact(vault)
    try:
        if has_repository(vault):
            rewrite.rewrite(vault, HistoryCensor(vault, warrant))
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        obstacles.append(f"git failed ({git.error_cause(error)})")
    if not obstacles:
        (vault.root / UNFINISHED).unlink()
    return [f"The erasure is not finished: {own}. The next command tries again." for own in obstacles]


def _sweep_scratch(vault: Vault, warrant: Warrant) -> None:
    """Caches go whole. Of waiting replies and pending work, only what concerns the sources goes."""
    for entry in sorted(vault.scratch.iterdir()):
        if any(map(entry.match, _KEPT)):
            continue
        if any(map(entry.match, _CACHES)):
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink(missing_ok=True)
        for file in (entry, *entry.rglob("*")):
            if file.is_file() and _concerns(file, warrant):
                file.unlink()


def _sweep_proposals(vault: Vault, warrant: Warrant) -> None:
    """Every diff goes, and is made anew when it is next wanted. Other sources in a proposal stay."""

    def is_concerned(item: Item) -> bool:
        payload = proposals.kept(vault, item.payload)
        if warrant.is_named_in(encode(item)):
            return True
        return item.door != "source" and (warrant.traces.are_in(item.title) or _concerns(payload, warrant))

    def struck(item: Item) -> Item:
        return replace(item, reasons=tuple(STRUCK if warrant.traces.are_in(r) else r for r in item.reasons))

    def swept(own: Proposal) -> Proposal:
        plan = replace(
            own.plan, heads=(), diff="", titles=(), saw=tuple(sorted({*own.plan.saw} - warrant.ids))
        )
        return replace(own, items=tuple(struck(one) for one in own.items if not is_concerned(one)), plan=plan)

    proposals.rewrite(vault, list(map(swept, proposals.every(vault))))


def _concerns(file: Path, warrant: Warrant) -> bool:
    """A parked original is named by its hash, and an image by the start of it."""
    data = file.read_bytes()
    if warrant.is_named_in(data) or any(file.stem in (own, own[:16]) for own in warrant.digests):
        return True
    if any(map(file.match, _OTHER_SOURCES)):
        return False
    return warrant.traces.are_in(readable(file.name, data))


def _sweep_backlog(vault: Vault, warrant: Warrant) -> None:
    """The paths that wait for git. One that is gone needs no commit, since the rewrite takes it out."""
    if (backlog := vault.scratch / "uncommitted").exists():
        paths = backlog.read_bytes().decode(errors="replace").split("\0")
        named = {path for path in paths if path in warrant.paths or warrant.traces.are_in(path)}
        kept = (path for path in paths if path not in named or (vault.root / path).exists())
        write_atomically(backlog, "\0".join(kept).encode())


def _drop_empty_folders(vault: Vault, warrant: Warrant) -> None:
    """A folder's name may tell as much as a file's."""
    for path in warrant.paths:
        with suppress(OSError):
            for folder in Path(path).parents[:-2]:
                vault.file(folder.as_posix()).rmdir()


def _compact(vault: Vault) -> list[str]:
    """SQLite keeps deleted rows in free pages and in its write-ahead log."""
    with closing(Index(vault)) as index:
        search.forget_vectors(vault, index)
        is_purged = index.purge_deleted_rows()
    return [] if is_purged else ["another citewiki is still reading the old index"]
