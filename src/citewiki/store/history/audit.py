"""A chained entry for each operation, with the hashes of the ledger files that it wrote.

An entry holds no word, name or id of a source, so an erasure leaves the chain as it is.

`ledger/heads/` names the entries that have no successor. Clones that merge have two, with no
conflict in git, and `rebuild` joins them.
"""

import getpass
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from citewiki.core.records.ids import derive_id, sha256
from citewiki.store import git, ledger
from citewiki.store.codec import encode_file, load
from citewiki.store.history.spending import Spending
from citewiki.store.journal import Journal
from citewiki.store.vault import FORMAT_FILE, DamagedFileError, Vault

HEADS = ledger.HEADS


@dataclass(frozen=True)
class Operation:
    kind: str
    time: str
    parents: tuple[str, ...]
    salt: str
    files: dict[str, str]
    """By `file_key`, a salted hash of each file, or "" for one that was deleted."""
    spending: tuple[Spending, ...] = ()
    by: str = ""
    what: str = ""
    """In counts, or in words that come from no source."""
    models: tuple[str, ...] = ()
    """Whose replies it rests on, stored ones too."""
    found: dict[str, str] = field(default_factory=dict)
    """The same hashes of those files before it, where they existed. They show an edit that it wrote over."""


def heads(vault: Vault) -> tuple[str, ...]:
    names = (file.name for file in (vault.root / HEADS).glob("*"))
    return tuple(sorted(filter(ledger.ENTRY_ID.fullmatch, names)))


def head(vault: Vault) -> str:
    """What is kept elsewhere. It names two entries while merged clones wait for `rebuild`."""
    return " ".join(heads(vault))


def entry_id(data: bytes) -> str:
    return derive_id(sha256(data), length=32)


def salted_hash(salt: str, digest: str) -> str:
    return derive_id(salt, digest, length=32) if digest else ""


def file_key(path: str) -> str:
    """A ledger file's shelf, and a hash in place of its name, which may be a source's id."""
    return f"{path.split('/')[1]}/{derive_id(path, length=16)}"


def record(
    vault: Vault,
    journal: Journal,
    kind: str,
    spending: tuple[Spending, ...] = (),
    *,
    what: str = "",
    models: tuple[str, ...] = (),
    by: str = "",
    after: str = "",
) -> str:
    """Add the entry for all that the journal holds, and return the new head.

    `after` is an entry in the same journal, which has taken the files.
    """
    salt, parents = _salt(vault), (after,) if after else heads(vault)
    staged = {} if after else journal.digests
    records = (path for path in staged if path.startswith("ledger/") and path != FORMAT_FILE)
    paths = sorted((file_key(path), path) for path in records)
    files = {key: salted_hash(salt, staged[path]) for key, path in paths}
    found = {
        key: salted_hash(salt, sha256(old)) for key, path in paths if (old := vault.read(path)) is not None
    }
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    data = encode_file(
        Operation(kind, time, parents, salt, files, spending, by or author_name(vault), what, models, found)
    )
    head = entry_id(data)
    journal.write(ledger.path("operations", head), data)
    journal.write(f"{HEADS}/{head}", f"{head}\n".encode())
    for parent in parents:
        journal.delete(f"{HEADS}/{parent}")
    return head


def _salt(vault: Vault) -> str:
    """A chain keeps its first salt, so that what one entry left can be compared with what the next found."""
    for head in heads(vault):
        with suppress(DamagedFileError):
            if entry := ledger.find(vault, "operations", Operation, head):
                return entry.salt
    return secrets.token_hex(16)


def operations(vault: Vault) -> dict[str, Operation]:
    return {file.stem: load(Operation, file) for file in ledger.files(vault, "operations")}


def files_by_branch(vault: Vault) -> list[set[str]]:
    """For each head, the keys of the files that its clone wrote since the clones parted."""
    entries = operations(vault)
    branches = [_ancestry(entries, head) for head in heads(vault)]
    shared = set.intersection(*branches)
    return [{key for own in branch - shared for key in entries[own].files} for branch in branches]


def _ancestry(entries: dict[str, Operation], head: str) -> set[str]:
    found, frontier = set(), [head]
    for own in frontier:
        if own in entries and own not in found:
            found.add(own)
            frontier += entries[own].parents
    return found


def author_name(vault: Vault) -> str:
    if vault.actor:
        return vault.actor.name
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return git.user_name(vault) or getpass.getuser()
    return ""
