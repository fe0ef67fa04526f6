"""What one person has read, opened, followed and muted.

It is theirs and no part of the wiki, so it is kept beside the user's config. It holds only ids and times.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Literal

from citewiki.core.errors import CitewikiError
from citewiki.core.records.ids import derive_id
from citewiki.store.config import config_file
from citewiki.store.vault import Vault

Shelf = Literal["read", "visit", "interest"]
EVERYTHING = "*"
"""Under `read`: the time before which all counts as read."""

_TABLE = """CREATE TABLE IF NOT EXISTS marks (
    person TEXT, shelf TEXT, about TEXT, value TEXT, PRIMARY KEY (person, shelf, about)
) WITHOUT ROWID"""


class MarksFailedError(CitewikiError):
    code = "marks-failed"

    def __init__(self, file: object, cause: Exception) -> None:
        super().__init__(
            f"{file}, which holds what you have read, failed: {cause}. "
            "See that its folder can be written to, or delete it to start afresh."
        )


class Marks:
    def __init__(self, vault: Vault) -> None:
        self._file = config_file().parent / "reading" / f"{derive_id(vault.root.as_posix())}.sqlite"
        self._person = vault.actor.name if vault.actor else ""

    def every(self, shelf: Shelf) -> dict[str, str]:
        return self._select("1", shelf)

    def get(self, shelf: Shelf, about: str) -> str:
        return self._select("about = ?", shelf, about).get(about, "")

    def put(self, shelf: Shelf, about: Iterable[str], value: str) -> None:
        with self._connection() as db:
            rows = [(self._person, shelf, own, value) for own in about]
            db.executemany("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)", rows)

    def _select(self, where: str, *arguments: str) -> dict[str, str]:
        if not self._file.exists():
            return {}
        with self._connection() as db:
            sql = f"SELECT about, value FROM marks WHERE person = ? AND shelf = ? AND {where}"
            return dict(db.execute(sql, (self._person, *arguments)))

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with closing(sqlite3.connect(self._file, timeout=30)) as db, db:
                db.execute(_TABLE)
                yield db
        except (OSError, sqlite3.DatabaseError) as error:
            raise MarksFailedError(self._file, error) from error
