"""Copying a read-only vault's SQLite caches to where they can be used.

SQLite must write beside a database to read it safely while another process may change it.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from citewiki.store.read_only import cache_folder
from citewiki.store.vault import Vault


def copy_cache(vault: Vault, name: str) -> None:
    """Copy one database of `.citewiki/` into the cache folder.

    Nothing is copied if it is missing, damaged or changed meanwhile. The caller then makes it anew.
    """
    original, folder = vault.scratch / name, cache_folder(vault)
    with suppress(OSError, sqlite3.DatabaseError), closing(sqlite3.connect("")) as snapshot:
        before = _state(original)
        # With a write-ahead log, SQLite's own locks work. Without one, it would want to make that file.
        has_log = original.with_name(f"{name}-wal").exists()
        address = f"{original.as_uri()}?{'mode=ro' if has_log else 'immutable=1'}"
        with closing(sqlite3.connect(address, uri=True)) as source:
            source.backup(snapshot)
        if has_log or _state(original) == before:
            with closing(sqlite3.connect(folder / name, timeout=60)) as copy:
                copy.execute("PRAGMA synchronous = OFF")
                copy.execute("PRAGMA journal_mode = WAL")
                snapshot.backup(copy)


def _state(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
