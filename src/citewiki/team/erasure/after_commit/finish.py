"""Finishing an erasure whose commit is made. Every command does so first, if an erasure was interrupted."""

import subprocess
from contextlib import closing, suppress
from pathlib import Path

from citewiki import search
from citewiki.pipeline.reindex import rebuild_index
from citewiki.store import git
from citewiki.store.access import read_log
from citewiki.store.codec import load
from citewiki.store.erasures import UNFINISHED
from citewiki.store.git import rewrite
from citewiki.store.git.repository import has_repository
from citewiki.store.index import Index
from citewiki.store.vault import Vault
from citewiki.team.erasure.after_commit.git_history import HistoryCensor
from citewiki.team.erasure.after_commit.scratch_files import (
    clean_git_backlog,
    clean_proposals,
    clean_scratch_folder,
)
from citewiki.team.erasure.scope import REDACTED, ErasureScope


def finish_erasure(vault: Vault) -> list[str]:
    """Clean all that the commit could not reach. Return a warning for each step that must be tried again."""
    scope = load(ErasureScope, vault.root / UNFINISHED)
    clean_proposals(vault, scope)
    clean_scratch_folder(vault, scope)
    clean_git_backlog(vault, scope)
    _delete_empty_folders(vault, scope)
    read_log.rewrite_requests(
        vault.root, lambda request: REDACTED if scope.traces.are_in(request) else request
    )
    rebuild_index(vault)

    problems = []
    if not _purge_index(vault):
        problems.append("another citewiki is still reading the old index")
    try:
        if has_repository(vault):
            rewrite.rewrite(vault, HistoryCensor(vault, scope))
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        problems.append(f"git failed ({git.error_cause(error)})")
    if not problems:
        (vault.root / UNFINISHED).unlink()
    return [f"The erasure is not finished: {problem}. The next command tries again." for problem in problems]


def _delete_empty_folders(vault: Vault, scope: ErasureScope) -> None:
    """A folder's name may identify a source as well as a file's. The vault's top-level folders stay."""
    for path in scope.paths:
        with suppress(OSError):
            for folder in Path(path).parents[:-2]:
                vault.file(folder.as_posix()).rmdir()


def _purge_index(vault: Vault) -> bool:
    """Destroy the deleted rows that SQLite keeps in free pages and in its log. Return whether that worked."""
    with closing(Index(vault)) as index:
        search.forget_vectors(vault, index)
        return index.purge_deleted_rows()
