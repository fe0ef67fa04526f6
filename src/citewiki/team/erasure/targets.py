"""Which sources a name means, whether they are in the wiki or were, and what the vault recalls of them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from citewiki.core.records.decisions import Removal
from citewiki.core.records.documents import Block, Metadata
from citewiki.core.records.events import Commit, Event
from citewiki.core.records.ids import derive_id
from citewiki.core.records.sources import SourceRecord
from citewiki.operations.curate.remove import find_sources
from citewiki.store import ledger, proposals
from citewiki.store.codec import decode, load
from citewiki.store.erasures import was_erased
from citewiki.store.git.objects import past_versions
from citewiki.store.history import undo
from citewiki.store.pending import PendingQueue
from citewiki.store.queries.lookup import AmbiguousNameError, UnknownNameError
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.names import name_key


@dataclass
class Target:
    id: str
    origin: str
    title: str = ""
    dossiers: list[SourceRecord] = field(default_factory=list)
    """Each state of it that the ledger, the undo data or git holds."""
    blocks: list[Block] = field(default_factory=list)
    """Of all its versions."""
    titles: set[str] = field(default_factory=set)
    """Of its versions, and of pages that went when it was removed."""
    pending: set[str] = field(default_factory=set)
    """The hashes of a file and its images that wait for an agent or for money."""

    @property
    def origins(self) -> set[str]:
        return {self.origin, *(own.source.origin for own in self.dossiers)}


@dataclass(frozen=True)
class _Text:
    metadata: Metadata
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class _Parked:
    """As much of a pending ingest as is needed here."""

    origin: str
    sha256: str
    document: _Text


def files_of(origin: str) -> list[str]:
    """The origin, and each file of which it may be a part. Both may have # in their names."""
    pieces = origin.split("#")
    return ["#".join(pieces[:end]) for end in range(len(pieces), 0, -1)]


def find_targets(vault: Vault, view: View, names: Sequence[str]) -> list[Target]:
    events = [own for file in ledger.files(vault, "changes") for own in load(Commit, file).events]
    titles = {own.ids[0]: own.was for own in events if (own.kind, own.matter) == ("removal", "source")}
    parked = [*PendingQueue(vault, "sources", _Parked).all(), *_proposed(vault)]
    absent = [
        Target(removal.source, removal.origin, titles.get(removal.source, ""))
        for removal in view.decisions(Removal)
    ] + [Target(_first_id(own.origin), own.origin, own.document.metadata.title) for own in parked]
    absent = list({own.id: own for own in absent if not view.find_source(own.id)}.values())
    targets = {own.id: own for name in names for own in _named(vault, view, name, absent, events)}
    _recall(vault, view, targets, parked)
    for event in events:
        if event.matter == "page" and event.was and len(set(event.saw)) == 1 and event.saw[0] in targets:
            targets[event.saw[0]].titles.add(event.was)
    return list(targets.values())


def _proposed(vault: Vault) -> Iterator[_Parked]:
    items = (item for _, item in proposals.items(vault).values() if item.door == "source")
    return (load(_Parked, proposals.kept(vault, own.payload)) for own in items)


def _named(vault: Vault, view: View, name: str, absent: list[Target], events: list[Event]) -> list[Target]:
    """A path comes before a likeness, so a removed source is never taken for its namesake in the wiki."""
    name = name.encode(errors="replace").decode()
    places = (name, vault.origin(Path(name).expanduser())) if name.strip() else ()
    starts = tuple(f"{place.rstrip('/')}{mark}" for place in places for mark in "#/")

    def at_place(targets: list[Target]) -> list[Target]:
        return [t for t in targets if t.id == name or t.origin in places or t.origin.startswith(starts)]

    alike = [own for own in absent if _is_called(own, name)]
    try:
        present = [Target(own.id, own.origin, own.metadata.title) for own in find_sources(vault, view, name)]
    except UnknownNameError:
        present = []
        if not (at_place(absent) or alike or _unlisted(vault, view, places, events)):
            raise
    if exact := at_place([*absent, *present]) or _unlisted(vault, view, places, events):
        return exact
    if len(found := [*present, *alike]) > 1:
        raise AmbiguousNameError(name, (own.origin for own in found))
    return found


def _is_called(target: Target, name: str) -> bool:
    names = filter(None, (target.title, PurePosixPath(target.origin).stem))
    return target.origin.endswith(f"/{name}") or name_key(name) in map(name_key, names)


def _unlisted(vault: Vault, view: View, places: Sequence[str], events: list[Event]) -> list[Target]:
    """A source whose ingest was undone or cancelled, or that was erased before, is known by its path."""
    seen = {source for own in events for source in own.saw}
    for origin in places:
        own = _first_id(origin)
        is_known = own in seen or was_erased(view, origin) or any(_waiting_with(vault, own))
        if is_known and not view.find_source(own):
            return [Target(own, origin)]
    return []


def _first_id(origin: str) -> str:
    return derive_id("source", origin, "0")


def _waiting_with(vault: Vault, source: str) -> Iterator[Path]:
    return (file for file in vault.scratch.rglob("*.json") if source.encode() in file.read_bytes())


def _recall(vault: Vault, view: View, targets: dict[str, Target], parked: list[_Parked]) -> None:
    reversal = undo.find_last(vault)
    paths = {ledger.path("sources", own) for own in targets}
    for data in past_versions(vault, "ledger/sources", paths.__contains__):
        with suppress(ValueError):  # A merge may have been committed with its markers.
            dossier = decode(SourceRecord, data)
            targets[dossier.source.id].dossiers.append(dossier)
    for own, target in targets.items():
        if reversal:
            target.dossiers += filter(None, [reversal.dossiers.get(own)])
            target.blocks += reversal.texts.get(own, ())
        if view.find_source(own):
            target.dossiers.append(ledger.source_record(vault, own))
            target.blocks += ledger.blocks(vault, own)
        for arrival in (one for one in parked if one.origin == target.origin):
            blocks = arrival.document.blocks
            target.blocks += blocks
            target.titles.add(arrival.document.metadata.title)
            target.pending |= {arrival.sha256, *(one.image.partition(".")[0] for one in blocks if one.image)}
        target.title = target.title or next((d.source.metadata.title for d in target.dossiers), "")
