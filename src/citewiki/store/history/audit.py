"""The audit chain has an entry for each operation, with the hashes of the ledger files that it wrote.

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
from citewiki.store import ledger
from citewiki.store.codec import encode_file, load
from citewiki.store.git.repository import user_name
from citewiki.store.history.spending import Spending
from citewiki.store.journal import Journal
from citewiki.store.vault import FORMAT_FILE, DamagedFileError, Vault

HEADS = ledger.HEADS


@dataclass(frozen=True)
class Operation:
    """One entry of the chain."""

    kind: str
    time: str
    parents: tuple[str, ...]
    salt: str
    files: dict[str, str]
    """By `file_key`, a salted hash of each file, or "" for one that was deleted."""
    spending: tuple[Spending, ...] = ()
    by: str = ""
    what: str = ""
    """A description in counts, or in words that come from no source."""
    models: tuple[str, ...] = ()
    """The models on whose replies it rests, also where those were cached."""
    found: dict[str, str] = field(default_factory=dict)
    """The same hashes of those files before it, where they existed. They show an edit that it wrote over."""


def heads(vault: Vault) -> tuple[str, ...]:
    names = [file.name for file in (vault.root / HEADS).glob("*")]
    return tuple(sorted(name for name in names if ledger.ENTRY_ID.fullmatch(name)))


def head(vault: Vault) -> str:
    """Return the value that a user keeps elsewhere. It names two entries until merged clones are joined."""
    return " ".join(heads(vault))


def entry_id(data: bytes) -> str:
    return derive_id(sha256(data), length=32)


def salted_hash(salt: str, digest: str) -> str:
    return derive_id(salt, digest, length=32) if digest else ""


def file_key(path: str) -> str:
    """Return a ledger file's collection, and a hash in place of its name, which may be a source's id."""
    collection = path.split("/")[1]
    return f"{collection}/{derive_id(path, length=16)}"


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

    `after` is an earlier entry in the same journal. That one lists the files, and this one follows it.
    """
    salt = _chain_salt(vault)
    parents = (after,) if after else heads(vault)
    record_paths = [] if after else [path for path in journal.digests if _is_audited(path)]
    new_hashes = {}
    old_hashes = {}
    for path in sorted(record_paths, key=file_key):
        key = file_key(path)
        new_hashes[key] = salted_hash(salt, journal.digests[path])
        old_data = vault.read(path)
        if old_data is not None:
            old_hashes[key] = salted_hash(salt, sha256(old_data))
    entry = Operation(
        kind=kind,
        time=datetime.now().astimezone().isoformat(timespec="seconds"),
        parents=parents,
        salt=salt,
        files=new_hashes,
        spending=spending,
        by=by or author_name(vault),
        what=what,
        models=models,
        found=old_hashes,
    )
    data = encode_file(entry)
    new_head = entry_id(data)
    journal.write(ledger.path("operations", new_head), data)
    journal.write(f"{HEADS}/{new_head}", f"{new_head}\n".encode())
    for parent in parents:
        journal.delete(f"{HEADS}/{parent}")
    return new_head


def _is_audited(path: str) -> bool:
    return path.startswith("ledger/") and path != FORMAT_FILE


def _chain_salt(vault: Vault) -> str:
    """A chain keeps its first salt, so that what one entry left can be compared with what the next found."""
    for head_id in heads(vault):
        with suppress(DamagedFileError):
            entry = ledger.find(vault, "operations", Operation, head_id)
            if entry:
                return entry.salt
    return secrets.token_hex(16)


def operations(vault: Vault) -> dict[str, Operation]:
    """Return all entries, by id."""
    return {file.stem: load(Operation, file) for file in ledger.files(vault, "operations")}


def files_by_branch(vault: Vault) -> list[set[str]]:
    """Return, for each head, the keys of the files that its clone wrote since the clones diverged."""
    entries = operations(vault)
    branches = [_ancestors(entries, head_id) for head_id in heads(vault)]
    shared_ids = set.intersection(*branches)
    files_of_branches = []
    for branch in branches:
        file_keys: set[str] = set()
        for operation_id in branch - shared_ids:
            file_keys.update(entries[operation_id].files)
        files_of_branches.append(file_keys)
    return files_of_branches


def _ancestors(entries: dict[str, Operation], head_id: str) -> set[str]:
    """Return the ids of an entry and of all that came before it."""
    ancestor_ids = set()
    waiting_ids = [head_id]
    while waiting_ids:
        operation_id = waiting_ids.pop()
        if operation_id in entries and operation_id not in ancestor_ids:
            ancestor_ids.add(operation_id)
            waiting_ids += entries[operation_id].parents
    return ancestor_ids


def author_name(vault: Vault) -> str:
    """Return the name of the user, or else the one that git or the system knows the folder's owner by."""
    if vault.actor:
        return vault.actor.name
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return user_name(vault) or getpass.getuser()
    return ""
