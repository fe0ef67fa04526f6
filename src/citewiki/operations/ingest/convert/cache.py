"""Which sources a file with several parts gave, so that it is not converted again while it is unchanged.

A part that stays the same gets no new version, so the ledger cannot tell. Receipts are only a cache.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from citewiki.core.records.ids import derive_id
from citewiki.core.records.sources import Source
from citewiki.pipeline.documents import IncomingDocument
from citewiki.store.codec import encode, load
from citewiki.store.disk import write_atomically
from citewiki.store.vault import DamagedFileError, Vault
from citewiki.store.view import View


@dataclass(frozen=True)
class _Receipt:
    sha256: str
    parts: dict[str, str]
    """By origin, the hash of the version that each part had once the file had landed."""


def unchanged_sources(vault: Vault, view: View, file: str, sha256: str) -> list[Source]:
    """All the sources of a file that has landed with these bytes, or none."""
    if whole := _with_version(view, file, sha256):
        return [whole]
    try:
        receipt = load(_Receipt, vault.file(_path(file)))
    except DamagedFileError:
        return []
    if receipt.sha256 != sha256:
        return []
    sources = [_with_version(view, origin, version) for origin, version in receipt.parts.items()]
    return list(filter(None, sources)) if all(sources) else []


def write_receipts(
    vault: Vault, view: View, arrivals: Iterable[IncomingDocument], landed: Collection[str]
) -> None:
    files = defaultdict(list)
    for arrival in arrivals:
        if arrival.document.part:
            files[arrival.file, arrival.sha256].append(arrival.origin)
    for (file, sha256), origins in files.items():
        sources = [source for own in origins if own in landed and (source := view.source_at(own))]
        if len(sources) == len(origins):
            parts = {source.origin: source.versions[-1].sha256 for source in sources}
            write_atomically(vault.file(_path(file)), encode(_Receipt(sha256, parts)))


def _with_version(view: View, origin: str, sha256: str) -> Source | None:
    source = view.source_at(origin)
    return source if source and source.versions[-1].sha256 == sha256 else None


def _path(file: str) -> str:
    return f".citewiki/receipts/{derive_id(file, length=16)}.json"
