"""Work that waits for an agent or for money. It lies in `.citewiki/pending/`, and holds no lock."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from citewiki.core.records.ids import sha256
from citewiki.store.codec import encode, load, load_if_there
from citewiki.store.disk import write_atomically
from citewiki.store.vault import Vault

Record = TypeVar("Record")


class PendingQueue(Generic[Record]):
    """A folder of records of one kind, in the order of their names."""

    def __init__(self, vault: Vault, name: str, kind: type[Record]) -> None:
        self._folder = _root(vault) / name
        self._kind = kind

    def put(self, name: str, record: Record) -> None:
        write_atomically(self._folder / f"{name}.json", encode(record))

    def names(self) -> list[str]:
        return sorted(file.stem for file in self._folder.glob("*.json"))

    def get(self, name: str) -> Record:
        return load(self._kind, self._folder / f"{name}.json")

    def find(self, name: str) -> Record | None:
        return load_if_there(self._kind, self._folder / f"{name}.json")

    def all(self) -> list[Record]:
        return [record for record in map(self.find, self.names()) if record is not None]

    def digests(self) -> Iterator[str]:
        """Yield a hash of each record's file."""
        for name in self.names():
            with suppress(FileNotFoundError):
                yield sha256((self._folder / f"{name}.json").read_bytes())

    def remove(self, name: str) -> None:
        (self._folder / f"{name}.json").unlink(missing_ok=True)


def clear(vault: Vault) -> None:
    shutil.rmtree(_root(vault), ignore_errors=True)


def _root(vault: Vault) -> Path:
    return vault.scratch / "pending"
