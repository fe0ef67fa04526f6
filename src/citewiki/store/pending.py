"""Work that waits for an agent or for money. It lies in `.citewiki/pending/`, and holds no lock."""

import shutil
from pathlib import Path
from typing import Generic, TypeVar

from citewiki.store.codec import encode, load
from citewiki.store.vault import Vault, write_atomically

Record = TypeVar("Record")


class Tray(Generic[Record]):
    """A folder of records of one kind, in the order of their names."""

    def __init__(self, vault: Vault, name: str, kind: type[Record]) -> None:
        self._folder, self._kind = _root(vault) / name, kind

    def put(self, name: str, record: Record) -> None:
        write_atomically(self._folder / f"{name}.json", encode(record))

    def names(self) -> list[str]:
        return sorted(file.stem for file in self._folder.glob("*.json"))

    def get(self, name: str) -> Record:
        return load(self._kind, self._folder / f"{name}.json")

    def all(self) -> list[Record]:
        return [self.get(name) for name in self.names()]

    def remove(self, name: str) -> None:
        (self._folder / f"{name}.json").unlink(missing_ok=True)


def clear(vault: Vault) -> None:
    shutil.rmtree(_root(vault), ignore_errors=True)


def _root(vault: Vault) -> Path:
    return vault.scratch / "pending"
