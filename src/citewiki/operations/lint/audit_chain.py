"""Verifies the audit chain, and each file of the ledger against the entry that wrote it last.

An entry names a file by a key and not by its path (see `audit.file_key`), and holds salted hashes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from graphlib import TopologicalSorter

from citewiki.core.errors import CitewikiError
from citewiki.core.records.ids import sha256
from citewiki.store import ledger
from citewiki.store.codec import load
from citewiki.store.history import audit
from citewiki.store.vault import FORMAT, FORMAT_FILE, Vault, format_file

Entries = dict[str, audit.Operation]
"""Audit entries by their ids."""


@dataclass(frozen=True)
class Problem:
    """Something that `verify` found to be wrong with a file."""

    path: str
    message: str


class BadHeadError(CitewikiError):
    code = "bad-head"

    def __init__(self) -> None:
        super().__init__("A head is 32 letters and digits. Give one that `citewiki audit --head` printed.")


def chain_problems(vault: Vault, kept_head: str | None, since: str) -> Iterator[Problem]:
    """Yield all problems of the chain. `kept_head` is an earlier head that was kept outside the vault."""
    entries: Entries = {}
    for file in ledger.files(vault, "operations"):
        if audit.entry_id(file.read_bytes()) == file.stem:
            entries[file.stem] = load(audit.Operation, file)
        else:
            yield Problem(vault.origin(file), "This audit entry was changed.")
    yield from _broken_links(vault, entries)
    if kept_head is not None and not _parse_head(kept_head) <= entries.keys():
        yield Problem(audit.HEADS, "The kept head is not in the chain, so that was cut short or rewritten.")
    entries = _parents_first(entries)
    paths_by_key = {audit.file_key(path): path for path in ledger.paths(vault)}
    yield from _overwritten_edits(entries, paths_by_key, since)
    yield from _file_problems(vault, entries, paths_by_key)


def _broken_links(vault: Vault, entries: Entries) -> Iterator[Problem]:
    """Yield the entries that are referenced but missing, and those that nothing references."""
    referenced = set(audit.heads(vault))
    for entry in entries.values():
        referenced.update(entry.parents)
    for entry_id in sorted(referenced - entries.keys()):
        # A stored entry may name a stray file of ledger/heads/ as a parent.
        if ledger.ENTRY_ID.fullmatch(entry_id):
            yield Problem(ledger.path("operations", entry_id), "The audit chain lacks this entry.")
    for entry_id in sorted(entries.keys() - referenced):
        yield Problem(ledger.path("operations", entry_id), "No later audit entry or head names this entry.")


def _parse_head(head: str) -> set[str]:
    """Return the ids in a head, which has several of them after clones were merged."""
    if not re.fullmatch(r"\s*([a-z2-7]{32}\b\s*)+", head.lower()):
        raise BadHeadError
    return set(head.lower().split())


def _parents_first(entries: Entries) -> Entries:
    graph = TopologicalSorter({entry_id: entry.parents for entry_id, entry in entries.items()})
    return {entry_id: entries[entry_id] for entry_id in graph.static_order() if entry_id in entries}


def _overwritten_edits(entries: Entries, paths_by_key: dict[str, str], since: str) -> Iterator[Problem]:
    """Yield the files that someone edited, and that a later operation then wrote over."""
    last_hashes: dict[str, str] = {}
    for entry in entries.values():
        is_in_period = not since or datetime.fromisoformat(entry.time) >= datetime.fromisoformat(since)
        # An entry that joins clones finds what git has merged, which no entry wrote.
        if is_in_period and len(entry.parents) == 1:
            for key in entry.files:
                hash_before = entry.found.get(key, "")
                if hash_before == last_hashes.get(key, ""):
                    continue
                if not _was_written_by_ancestor(entries, entry, key, hash_before):
                    yield Problem(
                        paths_by_key.get(key, _folder_of(key)),
                        f"It was edited before the {entry.kind} of {entry.time} wrote over it. Git's history "
                        "may show how. Once that is cleared up, give `verify` a later time with --since.",
                    )
        last_hashes.update(entry.files)


def _was_written_by_ancestor(entries: Entries, entry: audit.Operation, key: str, file_hash: str) -> bool:
    """Return whether the file's last writer, on any line of the entry's ancestors, left it with this hash."""
    queue = list(entry.parents)
    queued = set(entry.parents)
    for ancestor_id in queue:
        ancestor = entries.get(ancestor_id)
        if ancestor is None:
            return True  # A broken chain is reported by itself.
        if ancestor.salt != entry.salt:
            return True  # Hashes with different salts cannot be compared.
        if key in ancestor.files or not ancestor.parents:
            if ancestor.files.get(key, "") == file_hash:
                return True
        else:
            queue.extend(set(ancestor.parents) - queued)
            queued.update(ancestor.parents)
    return False


def _file_problems(vault: Vault, entries: Entries, paths_by_key: dict[str, str]) -> Iterator[Problem]:
    """Yield the ledger's files that are missing, changed, or written by no operation."""
    last_writers: dict[str, audit.Operation] = {}
    for entry in entries.values():
        for key in entry.files:
            last_writers[key] = entry
    for key, entry in sorted(last_writers.items()):
        operation = f"the {entry.kind} of {entry.time}"
        path = paths_by_key.get(key)
        if path is None:
            if entry.files[key]:
                yield Problem(_folder_of(key), f"A file that {operation} wrote here is missing.")
        elif audit.salted_hash(entry.salt, sha256(vault.read(path) or b"")) != entry.files[key]:
            yield Problem(path, f"It is not as {operation} left it.")
    for key, path in paths_by_key.items():
        if key not in last_writers and not _is_valid_without_entry(path, vault.read(path) or b""):
            yield Problem(path, "No operation wrote this file as it is.")


def _folder_of(key: str) -> str:
    return f"ledger/{key.partition('/')[0]}"


def _is_valid_without_entry(path: str, data: bytes) -> bool:
    """Return whether this is an audit entry, a valid head or a valid format file. No entry lists those."""
    folder, _, name = path.rpartition("/")
    if folder == audit.HEADS:
        return data == f"{name}\n".encode()
    if path == FORMAT_FILE:
        return any(data == format_file(number) for number in range(1, FORMAT + 1))
    return path == ledger.path("operations", name.removesuffix(".json"))
