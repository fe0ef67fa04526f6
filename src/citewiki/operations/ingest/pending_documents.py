"""Arrivals whose tasks wait for an agent or for money. A file's bytes are kept once for all its parts."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from citewiki.core.records.ids import derive_id
from citewiki.core.records.tasks import ResponseSchema, Task
from citewiki.operations.ingest.gather import IncomingDocument
from citewiki.store.disk import write_atomically
from citewiki.store.pending import PendingQueue
from citewiki.store.vault import Vault

PARKED_IMAGES = ".citewiki/pending/images"
_PARKED_ORIGINALS = ".citewiki/pending/originals"


def waiting(vault: Vault) -> PendingQueue[IncomingDocument]:
    return PendingQueue(vault, "sources", IncomingDocument)


def enqueue(
    vault: Vault, arrivals: Iterable[IncomingDocument], tasks: Iterable[Task[ResponseSchema]]
) -> None:
    tray = waiting(vault)
    for arrival in arrivals:
        if arrival.data and not _original(vault, arrival).exists():
            write_atomically(_original(vault, arrival), arrival.data)
        tray.put(derive_id(arrival.origin), replace(arrival, data=b""))
    for task in tasks:
        if task.image:
            write_atomically(vault.file(task.input["image"]), task.image)


def release(vault: Vault, origins: Iterable[str]) -> None:
    tray = waiting(vault)
    for origin in origins:
        tray.remove(derive_id(origin))
    if not tray.names():
        for folder in (_PARKED_ORIGINALS, PARKED_IMAGES):
            shutil.rmtree(vault.root / folder, ignore_errors=True)


def release_outdated(vault: Vault, digests: Mapping[str, str]) -> None:
    """`digests` are those of the files just read. What waits is outdated if its file has changed or moved."""
    present = set(digests.values())

    def is_outdated(arrival: IncomingDocument) -> bool:
        if arrival.file in digests:
            return digests[arrival.file] != arrival.sha256
        return arrival.sha256 in present and vault.has_lost(arrival.file)

    if outdated := [arrival.origin for arrival in waiting(vault).all() if is_outdated(arrival)]:
        release(vault, outdated)


def original_bytes(vault: Vault, arrival: IncomingDocument) -> bytes:
    return arrival.data or _original(vault, arrival).read_bytes()


def _original(vault: Vault, arrival: IncomingDocument) -> Path:
    return vault.file(f"{_PARKED_ORIGINALS}/{arrival.sha256}")
