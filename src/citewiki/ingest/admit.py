"""Which source an arrival is: a new one, a new version, a move, or nothing new."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePosixPath

from citewiki.compile.change import Change
from citewiki.ingest.gather import Arrival
from citewiki.ingest.results import State
from citewiki.records.documents import Block
from citewiki.records.ids import derive_id
from citewiki.records.sources import Source, Version
from citewiki.store import ledger, log
from citewiki.store.vault import COPIES
from citewiki.text.escaping import file_name
from citewiki.text.quotes import identify_blocks


@dataclass(frozen=True)
class Admitted:
    arrival: Arrival
    source: Source
    """A new one has no slug until it is entered."""
    blocks: tuple[Block, ...]
    old: Source | None
    state: State
    needs_reading: bool


def admit(change: Change, arrivals: list[Arrival]) -> list[Admitted]:
    admitted: dict[str, Admitted] = {}
    for arrival in arrivals:
        old = change.view.source_at(arrival.origin) or _moved(change, arrival, admitted)
        own = _again(change, arrival, old) if old else _new(change, arrival)
        admitted[own.source.id] = own
    return list(admitted.values())


def _new(change: Change, arrival: Arrival) -> Admitted:
    ids = (derive_id("source", arrival.origin, str(attempt)) for attempt in count())
    source_id = next(own for own in ids if change.view.find_source(own) is None)
    versions = (_version(change, arrival),)
    source = Source(
        source_id,
        arrival.origin,
        "",
        arrival.document.metadata,
        versions,
        note=arrival.note or "",
        focus=arrival.focus or "",
    )
    return Admitted(arrival, source, identify_blocks(source_id, arrival.document.blocks), None, "added", True)


def _again(change: Change, arrival: Arrival, old: Source) -> Admitted:
    blocks = ledger.blocks(change.vault, old.id)
    source = replace(
        old,
        origin=arrival.origin,
        note=old.note if arrival.note is None else arrival.note,
        focus=old.focus if arrival.focus is None else arrival.focus,
    )
    reread = source.focus != old.focus
    if arrival.sha256 != old.versions[-1].sha256:
        document = arrival.document
        previous, blocks = blocks, identify_blocks(old.id, document.blocks)
        differs = (blocks, document.metadata) != (previous, old.metadata)
        if differs or not document.part:
            source = replace(
                source, metadata=document.metadata, versions=(*old.versions, _version(change, arrival))
            )
        reread |= differs
    return Admitted(arrival, source, blocks, old, "unchanged" if source == old else "updated", reread)


def _moved(change: Change, arrival: Arrival, admitted: dict[str, Admitted]) -> Source | None:
    """Equal bytes at a new path, with the old path gone."""
    part = arrival.document.part and f"#{arrival.document.part}"
    for source in change.view.sources_holding(arrival.sha256):
        if (
            source.id not in admitted
            and source.origin.endswith(part)
            and change.vault.has_lost(source.origin)
        ):
            return source
    return None


def _version(change: Change, arrival: Arrival) -> Version:
    """The copy's path is free, or holds these very bytes: nothing in raw/ is ever overwritten."""
    name = PurePosixPath(arrival.name)
    stem, suffix = file_name(name.stem), name.suffix and f".{file_name(name.suffix.lower())[:12]}"
    file = arrival.origin.removesuffix(f"#{arrival.document.part}")
    paths = (f"{COPIES}/{stem}-{derive_id(file, arrival.sha256, str(n), length=8)}{suffix}" for n in count())
    path = next(path for path in paths if change.vault.read(path) in (None, arrival.data))
    return Version(arrival.sha256, path, log.today())
