"""What can go wrong with SQLite, as errors and checks that the rest of citewiki can use."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from citewiki.core.errors import CitewikiError
from citewiki.store.index.database import Index, discard
from citewiki.store.vault import Vault

SQLITE_VERSION = sqlite3.sqlite_version


class IndexFailedError(CitewikiError):
    code = "index-failed"

    def __init__(self, cause: sqlite3.Error) -> None:
        super().__init__(
            f"The index in .citewiki/ failed: {cause}. The vault is whole. "
            "See that the disk has room and can be written to, then run `citewiki rebuild`."
        )


@contextmanager
def index_errors() -> Iterator[None]:
    """Report a failure of the database as `IndexFailedError`. A bug in a query keeps its traceback."""
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise
    except sqlite3.DatabaseError as error:
        raise IndexFailedError(error) from error


def retry_if_corrupt(vault: Vault, fill_index: Callable[[], None]) -> None:
    """Call a function that makes the index anew. If the file is corrupt, delete it and call again."""
    try:
        fill_index()
    except sqlite3.OperationalError:  # A new file is no cure for a full disk or a lock.
        raise
    except sqlite3.DatabaseError:
        discard(vault)
        fill_index()


def find_index_damage(vault: Vault) -> str | None:
    """Return why the index cannot be read, or None if it can."""
    try:
        with closing(Index(vault)) as index:
            verdict: str = index.column("PRAGMA quick_check(1)")[0]
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if verdict == "ok" else verdict.splitlines()[-1]


def find_missing_sqlite_feature() -> str | None:
    """Return SQLite's error if it lacks FTS5 or JSON, which the index needs."""
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.executescript("CREATE VIRTUAL TABLE words USING fts5(text); SELECT * FROM json_each('[]')")
    except sqlite3.OperationalError as error:
        return str(error)
    return None
