"""Reading and writing git's objects in bulk."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from citewiki.store.git.commands import run, start_process
from citewiki.store.git.repository import has_repository
from citewiki.store.vault import Vault


class GitObject(NamedTuple):
    type: str
    """It is "missing" for an object that is not there."""
    data: bytes


class ObjectStore:
    """It reads through one `git cat-file` process, and gathers new objects to write them at once."""

    def __init__(self, vault: Vault, requests: IO[bytes], responses: IO[bytes]) -> None:
        self._vault = vault
        self._requests = requests
        self._responses = responses
        self._hash_algorithm = run(vault, "rev-parse", "--show-object-format")
        self._folder = vault.scratch / "new-objects"
        self._new_ids_by_type: dict[str, set[str]] = defaultdict(set)

    def read(self, object_id: str) -> GitObject:
        self._requests.write(f"{object_id}\n".encode())
        self._requests.flush()
        _, object_type, *size = self._responses.readline().decode().split()
        if not size:
            return GitObject(object_type, b"")
        data_and_line_end = self._responses.read(int(size[0]) + 1)
        return GitObject(object_type, data_and_line_end[:-1])

    def add(self, object_type: str, data: bytes) -> str:
        """Return the id of a new object. Git has it after `write_new_objects`."""
        header = f"{object_type} {len(data)}\0".encode()
        object_id = hashlib.new(self._hash_algorithm, header + data).hexdigest()
        self._folder.mkdir(exist_ok=True)
        (self._folder / object_id).write_bytes(data)
        self._new_ids_by_type[object_type].add(object_id)
        return object_id

    def write_new_objects(self) -> None:
        for object_type, object_ids in self._new_ids_by_type.items():
            listing = "".join(f".citewiki/{self._folder.name}/{object_id}\n" for object_id in object_ids)
            options = ("-w", "-t", object_type, "--no-filters", "--stdin-paths")
            run(self._vault, "hash-object", *options, stdin=listing)
        self._new_ids_by_type.clear()
        shutil.rmtree(self._folder, ignore_errors=True)


@contextmanager
def open_object_store(vault: Vault) -> Iterator[ObjectStore]:
    with start_process(vault, "--no-replace-objects", "cat-file", "--batch") as process:
        assert process.stdin
        assert process.stdout
        yield ObjectStore(vault, process.stdin, process.stdout)


def past_versions(vault: Vault, folder: str, is_wanted: Callable[[str], bool]) -> Iterator[bytes]:
    """Yield every version that git holds of the ledger's records in a folder, for the wanted paths."""
    if not has_repository(vault):
        return
    listing = run(vault, "rev-list", "--all", "--reflog", "--objects", "--full-history", "--", folder)
    with open_object_store(vault) as objects:
        for line in listing.splitlines():
            object_id, _, path = line.partition(" ")
            if path.endswith(".json") and is_wanted(path):
                yield objects.read(object_id).data
