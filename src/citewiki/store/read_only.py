"""A vault that this user cannot write to, and where its caches go."""

import os
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from citewiki.core.errors import CitewikiError
from citewiki.store.vault import Vault

_temporary_folders: dict[Path, TemporaryDirectory[str]] = {}
_lock = threading.Lock()


class ReadOnlyVaultError(CitewikiError):
    code = "read-only"

    def __init__(self, vault: Vault, need: str = "this command writes to it") -> None:
        super().__init__(
            f"{vault.root} is read-only for you, and {need}. Nothing was changed. "
            "Run this as a user who may write there, or on a copy of the vault."
        )


def is_read_only(vault: Vault) -> bool:
    scratch = vault.root / ".citewiki"
    if not scratch.exists():
        return not os.access(vault.root, os.W_OK)
    paths = (scratch, scratch / "index.sqlite")
    return any(not os.access(path, os.W_OK) and os.path.lexists(path) for path in paths)


def cache_folder(vault: Vault) -> Path:
    """Return the folder for files that reading makes, such as indexes.

    For a read-only vault it is private, and is deleted when the process ends: a lasting cache outside
    the vault would keep what the vault's owner erases.
    """
    if not is_read_only(vault):
        return vault.scratch
    with _lock:
        if vault.root not in _temporary_folders:
            _temporary_folders[vault.root] = TemporaryDirectory(prefix="citewiki-")
        return Path(_temporary_folders[vault.root].name)


def copy_cache(vault: Vault, name: str) -> None:
    """Copy one SQLite database of a read-only vault's `.citewiki/` into the cache folder.

    SQLite must write beside a database to read it safely while another process may change it.
    Nothing is copied if it is missing, damaged or changed meanwhile. The caller then makes it anew.
    """
    original = vault.scratch / name
    folder = cache_folder(vault)
    with suppress(OSError, sqlite3.DatabaseError), closing(sqlite3.connect("")) as snapshot:
        stamp_before = _file_stamp(original)
        # With a write-ahead log, SQLite's own locks work. Without one, it would want to make that file.
        has_log = original.with_name(f"{name}-wal").exists()
        access_mode = "mode=ro" if has_log else "immutable=1"
        with closing(sqlite3.connect(f"{original.as_uri()}?{access_mode}", uri=True)) as source:
            source.backup(snapshot)
        if has_log or _file_stamp(original) == stamp_before:
            with closing(sqlite3.connect(folder / name, timeout=60)) as copy:
                copy.execute("PRAGMA synchronous = OFF")
                copy.execute("PRAGMA journal_mode = WAL")
                snapshot.backup(copy)


def _file_stamp(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
