"""Which source an arrival is: a new one, a new version, a move, or nothing new."""

from dataclasses import replace
from functools import cache, partial
from itertools import count
from pathlib import PurePosixPath

from citewiki.core.records.ids import derive_id, sha256
from citewiki.core.records.sources import Source, Version
from citewiki.pipeline.access_changes import check_access_change
from citewiki.pipeline.documents import ClassifiedDocument, IncomingDocument, State, with_descriptions
from citewiki.pipeline.transaction import Transaction
from citewiki.store import ledger
from citewiki.store.history import log
from citewiki.store.vault import COPIES
from citewiki.store.view import restricted
from citewiki.store.withheld import WITHHELD_COPIES
from citewiki.text.escaping import file_name
from citewiki.text.quotes import identify_blocks


def classify(transaction: Transaction, arrivals: list[IncomingDocument]) -> list[ClassifiedDocument]:
    door = _Door(transaction)
    admitted = list({own.source.id: own for own in map(door.classify, arrivals)}.values())
    for entry in admitted:
        transaction.runner.outbound.note(entry.source, entry.blocks)
    return admitted


class _Door:
    """It looks at a file's copy and at its former selves once, however many parts the file has."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._versions: dict[tuple[str, str], Version] = {}
        self._lost: dict[str, dict[str, list[Source]]] = {}
        self._seen_by = cache(partial(restricted, transaction.index))

    def classify(self, arrival: IncomingDocument) -> ClassifiedDocument:
        """A source that is closed to the sender is not there for them, so they add one of their own."""
        view = self._seen_by(arrival.actor)
        found = view.source_at(arrival.origin) or (None if arrival.actor else self._moved(arrival))
        if old := found and self._transaction.view.find_source(found.id):
            check_access_change(arrival.actor, old.access, arrival.access or old.access)
            return self._again(arrival, old)
        return self._new(arrival, view.hidden_sources)

    def _new(self, arrival: IncomingDocument, closed: frozenset[str]) -> ClassifiedDocument:
        ids = (derive_id("source", arrival.origin, str(attempt)) for attempt in count())
        source_id = next(
            own for own in ids if own not in closed and not self._transaction.view.find_source(own)
        )
        source = Source(
            source_id,
            arrival.origin,
            "",
            arrival.document.metadata,
            (self._version(arrival),),
            note=arrival.note or "",
            focus=arrival.focus or "",
            access=arrival.access or "",
            mask=bool(arrival.mask),
            local_only=bool(arrival.local_only),
        )
        blocks = identify_blocks(source_id, arrival.document.blocks)
        return ClassifiedDocument(arrival, source, blocks, None, "added", True)

    def _again(self, arrival: IncomingDocument, old: Source) -> ClassifiedDocument:
        blocks, document = ledger.blocks(self._transaction.vault, old.id), arrival.document
        source = replace(
            old,
            origin=arrival.origin,
            note=old.note if arrival.note is None else arrival.note,
            focus=old.focus if arrival.focus is None else arrival.focus,
            access=old.access if arrival.access is None else arrival.access,
            mask=old.mask if arrival.mask is None else arrival.mask,
            local_only=old.local_only if arrival.local_only is None else arrival.local_only,
        )
        has_new_bytes, differs = arrival.sha256 != old.versions[-1].sha256, False
        if has_new_bytes or arrival.afresh:
            previous, blocks = blocks, identify_blocks(old.id, with_descriptions(document.blocks, blocks))
            differs = (blocks, document.metadata) != (previous, old.metadata)
            source = replace(source, metadata=document.metadata)
        if has_new_bytes and (differs or not document.part):
            source = replace(source, versions=(*old.versions, self._version(arrival)))
        state: State = "updated" if differs or source != old else "unchanged"
        return ClassifiedDocument(arrival, source, blocks, old, state, differs or source.focus != old.focus)

    def _moved(self, arrival: IncomingDocument) -> Source | None:
        """Equal bytes at a new path, with the old path gone."""
        if arrival.sha256 not in self._lost:
            self._lost[arrival.sha256] = {}
            for source in self._transaction.view.sources_with_hash(arrival.sha256):
                if self._transaction.vault.has_lost(source.origin):
                    part = source.origin.rpartition("#")[2] if arrival.document.part else ""
                    self._lost[arrival.sha256].setdefault(part, []).append(source)
        candidates = self._lost[arrival.sha256].get(arrival.document.part.rpartition("#")[2])
        return candidates.pop(0) if candidates else None

    def _version(self, arrival: IncomingDocument) -> Version:
        """The copy's path is free, or holds these very bytes: nothing in raw/ is ever overwritten."""
        key = (arrival.file, arrival.sha256)
        if key not in self._versions:
            name = PurePosixPath(arrival.name)
            stem, suffix = file_name(name.stem), name.suffix and f".{file_name(name.suffix.lower())[:12]}"
            folder = WITHHELD_COPIES if arrival.withheld else COPIES
            paths = (f"{folder}/{stem}-{derive_id(*key, str(n), length=8)}{suffix}" for n in count())
            path = next(path for path in paths if self._may_hold(path, arrival.sha256))
            self._versions[key] = Version(arrival.sha256, path, log.today())
        return self._versions[key]

    def _may_hold(self, path: str, digest: str) -> bool:
        data = self._transaction.vault.read(path)
        return data is None or sha256(data) == digest
