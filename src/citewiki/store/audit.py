"""A chained entry for each operation, with the hashes of the ledger files that it wrote.

`ledger/heads/` names the entries that have no successor. Clones that merge have two, with no
conflict in git, and the next operation joins them.
"""

import secrets
from dataclasses import dataclass
from datetime import datetime

from citewiki.records.ids import derive_id, sha256
from citewiki.records.tasks import Usage
from citewiki.store import ledger
from citewiki.store.codec import encode_file, load
from citewiki.store.journal import Journal
from citewiki.store.vault import Vault

_HEADS = "ledger/heads"


@dataclass(frozen=True)
class Spending:
    model: str
    usage: Usage
    dollars: float | None = None


@dataclass(frozen=True)
class Operation:
    kind: str
    time: str
    parents: tuple[str, ...]
    salt: str
    files: dict[str, str]
    """A salted hash of each file, or "" for one that was deleted."""
    spending: tuple[Spending, ...] = ()


def heads(vault: Vault) -> tuple[str, ...]:
    return tuple(sorted(file.name for file in (vault.root / _HEADS).glob("[a-z2-7]*")))


def entry_id(data: bytes) -> str:
    return derive_id(sha256(data), length=32)


def salted(salt: str, digest: str) -> str:
    return derive_id(salt, digest, length=32) if digest else ""


def record(vault: Vault, journal: Journal, kind: str, spending: tuple[Spending, ...] = ()) -> str:
    """Add the entry for all that the journal holds, and return the new head."""
    salt, parents = secrets.token_hex(16), heads(vault)
    files = {
        path: salted(salt, digest)
        for path, digest in sorted(journal.digests.items())
        if path.startswith("ledger/")
    }
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    data = encode_file(Operation(kind, time, parents, salt, files, spending))
    head = entry_id(data)
    journal.write(ledger.path("operations", head), data)
    journal.write(f"{_HEADS}/{head}", f"{head}\n".encode())
    for parent in parents:
        journal.delete(f"{_HEADS}/{parent}")
    return head


def operations(vault: Vault) -> dict[str, Operation]:
    return {file.stem: load(Operation, file) for file in ledger.files(vault, "operations")}
