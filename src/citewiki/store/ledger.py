"""The ledger's files: one for each source, text, page, reply and operation, in sharded folders.

Only a file with a name that citewiki gives is a record. Any other, such as a sync tool's conflict copy,
is a stray file: it is reported and never read.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar, get_args

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.decisions import Decision
from citewiki.core.records.documents import Block
from citewiki.core.records.layout import LAYOUT_FILE
from citewiki.core.records.pages import INDEX, OVERVIEW, Page
from citewiki.core.records.sources import SourceRecord
from citewiki.store.codec import encode, load
from citewiki.store.vault import FORMAT_FILE, Vault

Collection = Literal[
    "sources",
    "texts",
    "pages",
    "replies",
    "operations",
    "conflicts",
    "decisions",
    "changes",
    "revisions",
    "undo",
]
Record = TypeVar("Record")

HEADS = "ledger/heads"
ENTRY_ID = re.compile("[a-z2-7]{32}")
"""The id of an audit entry, which is also the name of a head."""
STRAY_MESSAGE = (
    "It is no part of the ledger, and is not read. A sync tool or a file manager may have left it. "
    "Move it out of the vault, or delete it."
)

_COLLECTIONS = get_args(Collection)
_SHORT_ID = re.compile("[a-z2-7]{10}")
_USUAL_ID = re.compile("[a-z2-7]{10}|[a-z2-7]{16}")
_ID_PATTERNS = {
    "sources": _SHORT_ID,
    "texts": _SHORT_ID,
    "conflicts": _SHORT_ID,
    "pages": re.compile(f"{_SHORT_ID.pattern}|{INDEX}|{OVERVIEW}"),
    "replies": re.compile("[a-z2-7]{16}-[a-z2-7]{6}"),
    "operations": ENTRY_ID,
}


@dataclass(frozen=True)
class _Text:
    """The stored form of a source's text."""

    blocks: tuple[Block, ...]


def path(collection: Collection, record_id: str) -> str:
    return f"ledger/{collection}/{record_id[:2]}/{record_id}.json"


def is_ledger_path(file_path: str) -> bool:
    """Return whether citewiki would give this path, from the vault's root, to a file of the ledger."""
    match file_path.split("/"):
        case ["ledger", "heads", name]:
            return bool(ENTRY_ID.fullmatch(name))
        case ["ledger", collection, shard, name] if collection in _COLLECTIONS:
            return _is_record_name(collection, shard, name)
    return file_path in (FORMAT_FILE, LAYOUT_FILE)


def files(vault: Vault, collection: Collection) -> list[Path]:
    candidates = (vault.root / "ledger" / collection).glob("*/*.json")
    return sorted(file for file in candidates if _is_record_name(collection, file.parent.name, file.name))


def paths(vault: Vault) -> list[str]:
    """Return the path of every file of the ledger, without stray files."""
    return [file_path for file_path in _all_paths(vault) if is_ledger_path(file_path)]


def stray_paths(vault: Vault) -> list[str]:
    """Return the files under ledger/ that are no part of the ledger."""
    others = (file_path for file_path in _all_paths(vault) if not is_ledger_path(file_path))
    return [file_path for file_path in others if file_path != "ledger/.gitattributes"]


def _all_paths(vault: Vault) -> list[str]:
    all_files = (file for file in (vault.root / "ledger").rglob("*") if file.is_file())
    return sorted(file.relative_to(vault.root).as_posix() for file in all_files)


def _is_record_name(collection: str, shard: str, name: str) -> bool:
    record_id, _, extension = name.partition(".")
    is_id = _ID_PATTERNS.get(collection, _USUAL_ID).fullmatch(record_id)
    return bool(is_id) and extension == "json" and shard == record_id[:2]


def find(vault: Vault, collection: Collection, kind: type[Record], record_id: str) -> Record | None:
    file = vault.root / path(collection, record_id)
    return load(kind, file) if file.exists() else None


def source_record(vault: Vault, source_id: str) -> SourceRecord:
    return load(SourceRecord, vault.root / path("sources", source_id))


def source_records(vault: Vault) -> Iterator[SourceRecord]:
    return (load(SourceRecord, file) for file in files(vault, "sources"))


def pages(vault: Vault) -> Iterator[Page]:
    return (load(Page, file) for file in files(vault, "pages"))


def conflicts(vault: Vault) -> Iterator[Conflict]:
    return (load(Conflict, file) for file in files(vault, "conflicts"))


def decisions(vault: Vault) -> Iterator[Decision]:
    return (load(Decision, file) for file in files(vault, "decisions"))


def blocks(vault: Vault, source_id: str) -> tuple[Block, ...]:
    return load(_Text, vault.root / path("texts", source_id)).blocks


def encode_blocks(text: tuple[Block, ...]) -> bytes:
    """Encode a source's text with a block on each line, so that git's diffs are short."""
    return b'{"blocks": [\n' + b",\n".join(map(encode, text)) + b"\n]}\n"
