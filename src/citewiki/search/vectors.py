"""The sentences' vectors, in a cache for each model. It is keyed by text, so a new index reuses it."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from citewiki.search.vector_cells import NO_CELL, recompute_centroids
from citewiki.store.index import JSON_LIST, Index, as_json_list
from citewiki.store.read_only import cache_folder, copy_cache, is_read_only
from citewiki.store.vault import Vault

_VERSION = 2
"""Raise this with any change to the tables. An older cache is then emptied."""
_TABLES = (
    "CREATE TABLE sentence_vectors (id INTEGER PRIMARY KEY, digest TEXT, position INT, cell INT, vector BLOB,"
    " UNIQUE (digest, position))",
    "CREATE INDEX sentence_vectors_cell ON sentence_vectors (cell)",
    "CREATE TABLE cells (cell INTEGER PRIMARY KEY, centroid BLOB)",
    "CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT)",
)
_MAPPED_BYTES = 2**31

VectorRow = tuple[str, bytes]
"""A passage's digest, and the stored vector of one of its sentences."""


class VectorCache:
    """One connection to the vectors of one model."""

    def __init__(self, file: Path) -> None:
        # A server's search may be finalised in another thread than the one that ran it.
        self.db = sqlite3.connect(file, timeout=60, isolation_level=None, check_same_thread=False)
        try:
            self.db.execute("PRAGMA journal_mode = WAL")
            self.db.execute("PRAGMA synchronous = NORMAL")
            self.db.execute(f"PRAGMA mmap_size = {_MAPPED_BYTES}")
            if not self._is_current():
                with self.writing():
                    if not self._is_current():
                        self.clear()
        except sqlite3.DatabaseError:
            self.db.close()
            raise

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Make changes whole or not at all. Readers do not wait for them."""
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Let several queries see the same cells."""
        self.db.execute("BEGIN")
        with self.db:
            yield

    def clear(self) -> None:
        """Replace all tables with empty ones."""
        for (table,) in self.db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            self.db.execute(f'DROP TABLE "{table}"')
        for statement in _TABLES:
            self.db.execute(statement)
        self.db.execute(f"PRAGMA user_version = {_VERSION}")

    def state(self, name: str) -> str | None:
        row = self.db.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set_state(self, name: str, value: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (name, value))

    def dimensions(self) -> int | None:
        """Return the length of the vectors, or None if there are none."""
        row = self.db.execute("SELECT length(vector) FROM sentence_vectors LIMIT 1").fetchone()
        return row[0] if row else None

    def digests(self) -> set[str]:
        return {digest for (digest,) in self.db.execute("SELECT DISTINCT digest FROM sentence_vectors")}

    def add(self, vectors_by_digest: Mapping[str, Sequence[bytes]]) -> None:
        sql = f"INSERT OR IGNORE INTO sentence_vectors VALUES (NULL, ?, ?, {NO_CELL}, ?)"
        for digest, vectors in vectors_by_digest.items():
            self.db.executemany(sql, [(digest, position, vector) for position, vector in enumerate(vectors)])

    def of_passages(self, digests: Collection[str]) -> list[VectorRow]:
        sql = f"SELECT digest, vector FROM sentence_vectors WHERE digest IN {JSON_LIST} ORDER BY 1, position"
        return self.db.execute(sql, (as_json_list(digests),)).fetchall()

    def in_cells(self, cells: Collection[int]) -> list[VectorRow]:
        sql = f"SELECT digest, vector FROM sentence_vectors WHERE cell IN {JSON_LIST}"
        return self.db.execute(sql, (as_json_list(cells),)).fetchall()

    def keep_only(self, digests: Collection[str]) -> None:
        """Delete the vectors of all other passages, and their share of the centroids."""
        stale = as_json_list(self.digests().difference(digests))
        sql = f"DELETE FROM sentence_vectors WHERE digest IN {JSON_LIST} RETURNING cell"
        cells = [cell for (cell,) in self.db.execute(sql, (stale,)).fetchall()]
        recompute_centroids(self.db, cells)
        self.db.execute("DELETE FROM state WHERE name = 'stamp'")

    def purge_deleted_rows(self) -> bool:
        """Clear SQLite's free pages and write-ahead log. Return False if a reader still holds the log."""
        self.db.execute("VACUUM")
        is_busy, _, _ = self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not is_busy

    def _is_current(self) -> bool:
        return bool(self.db.execute("PRAGMA user_version").fetchone()[0] == _VERSION)


def open_cache(vault: Vault, model_key: str) -> VectorCache:
    """Open a model's cache. One that cannot be read is replaced by an empty one."""
    file = _file_of(vault, model_key)
    if is_read_only(vault) and not file.exists():
        copy_cache(vault, file.name)
    try:
        return VectorCache(file)
    except sqlite3.DatabaseError as error:
        if not discard_if_damaged(vault, model_key, error):
            raise
        return VectorCache(file)


def discard_if_damaged(vault: Vault, model_key: str, error: Exception) -> bool:
    """Delete a model's cache if the error says that it is damaged, and not just busy or on a full disk."""
    is_damaged = type(error) is sqlite3.DatabaseError
    if is_damaged:
        _discard(_file_of(vault, model_key))
    return is_damaged


def forget_vectors(vault: Vault, index: Index) -> None:
    """Leave no trace, in the cache of any model, of the passages that the index no longer holds."""
    names = {file.name.partition(".")[0] for file in vault.scratch.glob("vectors-*")}
    for name in names:
        file = vault.scratch / f"{name}.sqlite"
        try:
            with closing(VectorCache(file)) as cache:
                with cache.writing():
                    cache.keep_only(index.column("SELECT digest FROM passages WHERE source NOT NULL"))
                is_clean = cache.purge_deleted_rows()
        except (sqlite3.DatabaseError, ImportError):  # Centroids need numpy, which may be gone by now.
            is_clean = False
        if not is_clean:
            _discard(file)


def _file_of(vault: Vault, model_key: str) -> Path:
    return cache_folder(vault) / f"vectors-{model_key}.sqlite"


def _discard(file: Path) -> None:
    for part in file.parent.glob(f"{file.name}*"):
        part.unlink(missing_ok=True)
