"""The sentences' vectors, in a cache of their own. It is keyed by text, so a new index reuses it."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from typing import TYPE_CHECKING

from citewiki.llm.encoders.embedding import DIMENSIONS, MODEL, embed
from citewiki.store.index import JSON_LIST, Index, as_json_list
from citewiki.store.read_only import cache_folder, copy_cache, is_read_only
from citewiki.store.vault import Vault

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

_SCALE = 400
"""Components are stored as bytes. Hardly any component of a unit vector is beyond 127 / 400."""
_ROWS_AT_ONCE = 1_000


class Vectors:
    """The cache, which has a row for each passage's digest."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def digests(self) -> set[str]:
        return {digest for (digest,) in self._db.execute("SELECT digest FROM vectors")}

    def add(self, vectors: Mapping[str, bytes]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", vectors.items())

    def cosines(self, query: "NDArray[numpy.float32]") -> Iterator[tuple[str, "NDArray[numpy.float32]"]]:
        """Yield each passage's digest, with the cosine of each of its sentences."""
        import numpy

        cursor = self._db.execute("SELECT digest, data FROM vectors")
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            matrix = numpy.frombuffer(b"".join(data for _, data in rows), "int8").reshape(-1, DIMENSIONS)
            cosines = matrix.astype("float32") @ (query / _SCALE)
            start = 0
            for digest, data in rows:
                end = start + len(data) // DIMENSIONS
                yield digest, cosines[start:end]
                start = end


def embed_passages(passages: Mapping[str, Sequence[str]]) -> dict[str, bytes]:
    """Embed the sentences of each digest, and return their vectors as they are stored."""
    matrix = embed(list(chain.from_iterable(passages.values())))
    quantised = (matrix * _SCALE).round().clip(-127, 127).astype("int8")
    vectors = {}
    start = 0
    for digest, sentences in passages.items():
        end = start + len(sentences)
        vectors[digest] = quantised[start:end].tobytes()
        start = end
    return vectors


@contextmanager
def open_cache(vault: Vault) -> Iterator[Vectors]:
    with closing(_connect(vault)) as db:
        yield Vectors(db)


def forget_vectors(vault: Vault, index: Index) -> None:
    """Leave no trace of the passages that the index no longer holds."""
    if not any(vault.scratch.glob("vectors-*")):
        return
    try:
        with closing(_connect(vault)) as db:
            kept = as_json_list(index.column("SELECT digest FROM passages"))
            db.execute(f"DELETE FROM vectors WHERE digest NOT IN {JSON_LIST}", (kept,))
            db.execute("VACUUM")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.DatabaseError:
        discard(vault)


def discard(vault: Vault) -> None:
    """Delete the cache's files."""
    for file in cache_folder(vault).glob("vectors-*"):
        file.unlink()


def _connect(vault: Vault) -> sqlite3.Connection:
    file = cache_folder(vault) / f"vectors-{MODEL.revision[:8]}.sqlite"
    if is_read_only(vault) and not file.exists():
        copy_cache(vault, file.name)
    db = sqlite3.connect(file, timeout=60, isolation_level=None)
    try:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("CREATE TABLE IF NOT EXISTS vectors (digest TEXT PRIMARY KEY, data BLOB)")
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db
