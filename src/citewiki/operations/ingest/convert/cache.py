"""The conversion cache: which sources a file with several parts gave, so that it is converted only once.

The ledger cannot tell this, since a part that stays the same gets no new version when its file changes.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from citewiki.core.records.ids import derive_id
from citewiki.core.records.sources import Source
from citewiki.pipeline.documents import IncomingDocument, SourceOutcome
from citewiki.pipeline.locking import reading
from citewiki.store.codec import encode, load
from citewiki.store.disk import write_atomically
from citewiki.store.vault import DamagedFileError, Vault
from citewiki.store.view import View


@dataclass(frozen=True)
class _CacheEntry:
    """What one state of a file gave."""

    sha256: str
    parts: dict[str, str]
    """By origin, the hash of the version that each part had once the file was committed."""


def unchanged_sources(vault: Vault, view: View, file: str, sha256: str) -> list[Source]:
    """Return all the sources of a file if it was committed with these bytes, and otherwise none."""
    whole_file = _source_with_version(view, file, sha256)
    if whole_file:
        return [whole_file]
    try:
        entry = load(_CacheEntry, _entry_path(vault, file))
    except DamagedFileError:
        return []
    if entry.sha256 != sha256:
        return []
    sources = []
    for origin, version in entry.parts.items():
        source = _source_with_version(view, origin, version)
        if source is None:
            return []
        sources.append(source)
    return sources


def cache_parts(vault: Vault, batch: Iterable[IncomingDocument], outcomes: Iterable[SourceOutcome]) -> None:
    """Write an entry for each file of the batch that has parts, if all of them were committed."""
    origins_by_file = defaultdict(list)
    for incoming in batch:
        if incoming.document.part:
            origins_by_file[incoming.file, incoming.sha256].append(incoming.origin)
    if not origins_by_file:
        return
    committed = {outcome.origin for outcome in outcomes if outcome.state not in ("failed", "pending")}
    with reading(vault) as view:
        for (file, sha256), origins in origins_by_file.items():
            if not committed.issuperset(origins):
                continue
            sources = list(filter(None, map(view.source_at, origins)))
            if len(sources) == len(origins):
                parts = {source.origin: source.versions[-1].sha256 for source in sources}
                write_atomically(_entry_path(vault, file), encode(_CacheEntry(sha256, parts)))


def _source_with_version(view: View, origin: str, sha256: str) -> Source | None:
    source = view.source_at(origin)
    return source if source and source.versions[-1].sha256 == sha256 else None


def _entry_path(vault: Vault, file: str) -> Path:
    return vault.file(f".citewiki/receipts/{derive_id(file, length=16)}.json")
