"""Which sources the user's names mean, and all that the vault still holds of each.

A target need not be in the wiki. It may have been removed, its ingest may have been undone, or it may still
wait for an agent, for money or for a reviewer.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from citewiki.core.records.decisions import Removal
from citewiki.core.records.documents import Block, Metadata
from citewiki.core.records.events import Commit, Event
from citewiki.core.records.ids import derive_id
from citewiki.core.records.sources import SourceRecord, Version
from citewiki.operations.curate.remove import find_sources
from citewiki.operations.ingest.commit_batch import AddDocuments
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
    """A source that is to be erased."""

    id: str
    origin: str
    title: str = ""
    records: list[SourceRecord] = field(default_factory=list)
    """Each state of its record that the ledger, the undo data or git holds."""
    blocks: list[Block] = field(default_factory=list)
    """The text of all its versions."""
    titles: set[str] = field(default_factory=set)
    """The titles of its versions, and of the pages that were deleted when it was removed."""
    pending_digests: set[str] = field(default_factory=set)
    """The hashes of a file and its images whose ingest still waits."""

    @property
    def origins(self) -> set[str]:
        """Every path or address that it has had."""
        return {self.origin} | {record.source.origin for record in self.records}

    @property
    def versions(self) -> set[Version]:
        """Every version that one of its records lists."""
        versions: set[Version] = set()
        for record in self.records:
            versions.update(record.source.versions)
        return versions


@dataclass(frozen=True)
class _PendingDocument:
    metadata: Metadata
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class _PendingIngest:
    """Those fields of a stored `IncomingDocument` that an erasure needs."""

    origin: str
    sha256: str
    document: _PendingDocument


def find_targets(vault: Vault, view: View, names: Sequence[str]) -> list[Target]:
    """Return the sources that these names mean, each with its records, its text and its titles."""
    events: list[Event] = []
    for file in ledger.files(vault, "changes"):
        events += load(Commit, file).events
    pending_ingests = _pending_ingests(vault)
    absent_sources = _absent_sources(view, events, pending_ingests)

    targets: dict[str, Target] = {}
    for name in names:
        for target in _resolve_name(vault, view, name, absent_sources, events):
            targets[target.id] = target

    _add_records_from_git(vault, targets)
    _add_records_from_ledger(vault, view, targets.values())
    for target in targets.values():
        _add_pending_ingests(target, pending_ingests)
        if target.records and not target.title:
            target.title = target.records[0].source.metadata.title
    _add_titles_of_deleted_pages(targets, events)
    return list(targets.values())


def containing_files(origin: str) -> list[str]:
    """Return the origin, and then each file that it may be a part of, the outermost last.

    A "#" separates a file from its part, but the name of either may hold one too.
    """
    segments = origin.split("#")
    return ["#".join(segments[:end]) for end in range(len(segments), 0, -1)]


def _pending_ingests(vault: Vault) -> list[_PendingIngest]:
    ingests = list(PendingQueue(vault, "sources", _PendingIngest).all())
    for _, item in proposals.items_by_key(vault).values():
        if item.door == AddDocuments.stored_as:
            ingests.append(load(_PendingIngest, proposals.blob_path(vault, item.payload)))
    return ingests


def _absent_sources(view: View, events: list[Event], pending_ingests: list[_PendingIngest]) -> list[Target]:
    """Return the sources that were removed or still wait, and so are not in the wiki."""
    removed_titles = {}
    for event in events:
        if event.kind == "removal" and event.matter == "source":
            removed_titles[event.ids[0]] = event.was

    sources = {}
    for removal in view.decisions(Removal):
        title = removed_titles.get(removal.source, "")
        sources[removal.source] = Target(removal.source, removal.origin, title)
    for ingest in pending_ingests:
        source_id = _first_source_id(ingest.origin)
        sources[source_id] = Target(source_id, ingest.origin, ingest.document.metadata.title)
    return [source for source in sources.values() if not view.find_source(source.id)]


def _resolve_name(
    vault: Vault, view: View, name: str, absent_sources: list[Target], events: list[Event]
) -> list[Target]:
    """Return the sources that one name means.

    An id or a path comes before a similar name, so a removed source is never mistaken for its namesake in
    the wiki.
    """
    name = name.encode(errors="replace").decode()
    paths = [name, vault.origin(Path(name).expanduser())] if name.strip() else []

    unknown_name_error = None
    try:
        sources = find_sources(vault, view, name)
    except UnknownNameError as error:
        sources = []
        unknown_name_error = error
    present_sources = [Target(source.id, source.origin, source.metadata.title) for source in sources]

    exact_matches = []
    for target in (*absent_sources, *present_sources):
        if target.id == name or _lies_at(target.origin, paths):
            exact_matches.append(target)
    exact_matches = exact_matches or _find_unlisted_source(vault, view, paths, events)
    if exact_matches:
        return exact_matches

    matches = present_sources + [target for target in absent_sources if _has_name(target, name)]
    if len(matches) > 1:
        raise AmbiguousNameError(name, (target.origin for target in matches))
    if unknown_name_error and not matches:
        raise unknown_name_error
    return matches


def _lies_at(origin: str, paths: list[str]) -> bool:
    """Return whether the origin is one of the paths, a part of such a file, or a file in such a folder."""
    for path in paths:
        container = path.rstrip("/")
        if origin == path or origin.startswith((f"{container}#", f"{container}/")):
            return True
    return False


def _has_name(target: Target, name: str) -> bool:
    names = filter(None, (target.title, PurePosixPath(target.origin).stem))
    return target.origin.endswith(f"/{name}") or name_key(name) in map(name_key, names)


def _find_unlisted_source(vault: Vault, view: View, paths: list[str], events: list[Event]) -> list[Target]:
    """Find a source whose ingest was undone or cancelled, or that was erased before, by its path."""
    ids_in_history: set[str] = set()
    for event in events:
        ids_in_history.update(event.saw)
    for origin in paths:
        source_id = _first_source_id(origin)
        is_known = source_id in ids_in_history or was_erased(view, origin) or _is_in_scratch(vault, source_id)
        if is_known and not view.find_source(source_id):
            return [Target(source_id, origin)]
    return []


def _first_source_id(origin: str) -> str:
    """Return the id that an ingest gives to the first source with this origin."""
    return derive_id("source", origin, "0")


def _is_in_scratch(vault: Vault, source_id: str) -> bool:
    return any(source_id.encode() in file.read_bytes() for file in vault.scratch.rglob("*.json"))


def _add_records_from_git(vault: Vault, targets: dict[str, Target]) -> None:
    record_paths = {ledger.path("sources", source_id) for source_id in targets}
    for data in past_versions(vault, "ledger/sources", lambda path: path in record_paths):
        with suppress(ValueError):  # A merge may have been committed with its conflict markers.
            record = decode(SourceRecord, data)
            targets[record.source.id].records.append(record)


def _add_records_from_ledger(vault: Vault, view: View, targets: Iterable[Target]) -> None:
    """Add the record and the text that the undo data holds, and then the current ones."""
    undo_record = undo.find_last(vault)
    for target in targets:
        if undo_record:
            replaced_record = undo_record.dossiers.get(target.id)
            if replaced_record:
                target.records.append(replaced_record)
            target.blocks += undo_record.texts.get(target.id, ())
        if view.find_source(target.id):
            target.records.append(ledger.source_record(vault, target.id))
            target.blocks += ledger.blocks(vault, target.id)


def _add_pending_ingests(target: Target, pending_ingests: list[_PendingIngest]) -> None:
    for ingest in pending_ingests:
        if ingest.origin != target.origin:
            continue
        target.blocks += ingest.document.blocks
        target.titles.add(ingest.document.metadata.title)
        target.pending_digests.add(ingest.sha256)
        for block in ingest.document.blocks:
            if block.image:
                image_digest, _, _ = block.image.partition(".")
                target.pending_digests.add(image_digest)


def _add_titles_of_deleted_pages(targets: dict[str, Target], events: list[Event]) -> None:
    """Give each target the titles of the deleted pages that rested on it alone."""
    for event in events:
        is_deleted_page = event.matter == "page" and event.was
        if is_deleted_page and len(set(event.saw)) == 1 and event.saw[0] in targets:
            targets[event.saw[0]].titles.add(event.was)
