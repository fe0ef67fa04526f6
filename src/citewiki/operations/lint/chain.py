"""Checking the audit chain, and each file of the ledger against the entry that wrote it last."""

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


@dataclass(frozen=True)
class Problem:
    path: str
    message: str


class BadHeadError(CitewikiError):
    code = "bad-head"

    def __init__(self) -> None:
        super().__init__("A head is 32 letters and digits. Give one that `citewiki audit --head` printed.")


def chain_problems(vault: Vault, kept_head: str | None, since: str) -> Iterator[Problem]:
    entries: Entries = {}
    for file in ledger.files(vault, "operations"):
        if audit.entry_id(file.read_bytes()) == file.stem:
            entries[file.stem] = load(audit.Operation, file)
        else:
            yield Problem(vault.origin(file), "This audit entry was changed.")
    named = {parent for entry in entries.values() for parent in entry.parents}.union(audit.heads(vault))
    # A stored entry may name a stray file of ledger/heads/ as a parent.
    for missing in sorted(filter(ledger.ENTRY_ID.fullmatch, named - entries.keys())):
        yield Problem(ledger.path("operations", missing), "The audit chain lacks this entry.")
    for loose in sorted(entries.keys() - named):
        yield Problem(ledger.path("operations", loose), "No later audit entry or head names this entry.")
    if kept_head is not None and not _entries_named(kept_head) <= entries.keys():
        yield Problem(audit.HEADS, "The kept head is not in the chain, so that was cut short or rewritten.")
    graph = TopologicalSorter({own: entry.parents for own, entry in entries.items()})
    entries = {own: entries[own] for own in graph.static_order() if own in entries}
    paths = {audit.file_key(path): path for path in ledger.paths(vault)}
    yield from _overwritten_edits(entries, paths, since)
    yield from _file_problems(vault, entries, paths)


def _entries_named(head: str) -> set[str]:
    if not re.fullmatch(r"\s*([a-z2-7]{32}\b\s*)+", head.lower()):
        raise BadHeadError
    return set(head.lower().split())


def _overwritten_edits(entries: Entries, paths: dict[str, str], since: str) -> Iterator[Problem]:
    """An entry that joins clones finds what git has merged, which no entry wrote."""
    left: dict[str, str] = {}
    for entry in entries.values():
        is_due = not since or datetime.fromisoformat(entry.time) >= datetime.fromisoformat(since)
        for key in entry.files if is_due and len(entry.parents) == 1 else ():
            found = entry.found.get(key, "")
            if found != left.get(key, "") and not _was_left(entries, entry, key, found):
                yield Problem(
                    paths.get(key, f"ledger/{key.partition('/')[0]}"),
                    f"It was edited before the {entry.kind} of {entry.time} wrote over it. Git's history may "
                    "show how. Once that is cleared up, give `verify` a later time with --since.",
                )
        left |= entry.files


def _was_left(entries: Entries, entry: audit.Operation, key: str, found: str) -> bool:
    """By the last writer on any line of the entry's ancestors. A broken chain is reported by itself."""
    ancestors, seen = list(entry.parents), set(entry.parents)
    for earlier in map(entries.get, ancestors):
        if earlier is None or earlier.salt != entry.salt:
            return True
        if key in earlier.files or not earlier.parents:
            if earlier.files.get(key, "") == found:
                return True
        else:
            ancestors += set(earlier.parents) - seen
            seen.update(earlier.parents)
    return False


def _file_problems(vault: Vault, entries: Entries, paths: dict[str, str]) -> Iterator[Problem]:
    last = {key: entry for entry in entries.values() for key in entry.files}
    for key, entry in sorted(last.items()):
        operation, path = f"the {entry.kind} of {entry.time}", paths.pop(key, None)
        if path is None and entry.files[key]:
            yield Problem(
                f"ledger/{key.partition('/')[0]}", f"A file that {operation} wrote here is missing."
            )
        elif path and audit.salted_hash(entry.salt, sha256(vault.read(path) or b"")) != entry.files[key]:
            yield Problem(path, f"It is not as {operation} left it.")
    for path in paths.values():
        if not _vouches_for_itself(path, vault.read(path) or b""):
            yield Problem(path, "No operation wrote this file as it is.")


def _vouches_for_itself(path: str, data: bytes) -> bool:
    """No entry lists the entries, the heads or the format."""
    folder, _, name = path.rpartition("/")
    if folder == audit.HEADS:
        return data == f"{name}\n".encode()
    if path == FORMAT_FILE:
        return data in map(format_file, range(1, FORMAT + 1))
    return path == ledger.path("operations", name.removesuffix(".json"))
