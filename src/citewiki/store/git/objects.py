"""Reading and writing git's objects in bulk."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from citewiki.store import git
from citewiki.store.vault import Vault


class Objects:
    def __init__(self, vault: Vault, questions: IO[bytes], answers: IO[bytes]) -> None:
        self._vault, self._questions, self._answers = vault, questions, answers
        self._algorithm = git.run(vault, "rev-parse", "--show-object-format")
        self._folder = vault.scratch / "new-objects"
        self._new: dict[str, set[str]] = defaultdict(set)

    def read(self, name: str) -> tuple[str, bytes]:
        """Its type and its bytes. The type of one that is not there is "missing"."""
        self._questions.write(f"{name}\n".encode())
        self._questions.flush()
        _, kind, *size = self._answers.readline().decode().split()
        return kind, self._answers.read(int(size[0]) + 1)[:-1] if size else b""

    def add(self, kind: str, data: bytes) -> str:
        """Returns its id. Git has it after `store`."""
        name = hashlib.new(self._algorithm, f"{kind} {len(data)}\0".encode() + data).hexdigest()
        self._folder.mkdir(exist_ok=True)
        (self._folder / name).write_bytes(data)
        self._new[kind].add(name)
        return name

    def store(self) -> None:
        for kind, names in self._new.items():
            listing = "".join(f".citewiki/{self._folder.name}/{name}\n" for name in names)
            git.run(
                self._vault, "hash-object", "-w", "-t", kind, "--no-filters", "--stdin-paths", feed=listing
            )
        self._new.clear()
        shutil.rmtree(self._folder, ignore_errors=True)


@contextmanager
def objects_of(vault: Vault) -> Iterator[Objects]:
    with git.start_process(vault, "--no-replace-objects", "cat-file", "--batch") as process:
        assert process.stdin
        assert process.stdout
        yield Objects(vault, process.stdin, process.stdout)


def has_repository(vault: Vault) -> bool:
    return (vault.root / ".git").exists()


def past_versions(vault: Vault, folder: str, wanted: Callable[[str], bool]) -> Iterator[bytes]:
    """Every version that git holds of the ledger's records in a folder, for the paths that are wanted."""
    if not has_repository(vault):
        return
    listing = git.run(vault, "rev-list", "--all", "--reflog", "--objects", "--full-history", "--", folder)
    with objects_of(vault) as objects:
        for name, _, path in (line.partition(" ") for line in listing.splitlines()):
            if path.endswith(".json") and wanted(path):
                yield objects.read(name)[1]
