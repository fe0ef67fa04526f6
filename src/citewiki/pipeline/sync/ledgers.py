"""Merging two clones' ledgers record by record, whatever git made of their lines.

It reads both sides from git where it can, and else from the conflict markers. It can be repeated.
"""

from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import TypeVar

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.layout import lies_in
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Source, SourceRecord
from citewiki.pipeline.sync.records import merge_conflicts, merge_dossiers, merge_pages, prefers_theirs
from citewiki.store import git, ledger
from citewiki.store.codec import decode, encode_file
from citewiki.store.disk import write_atomically
from citewiki.store.git import pulls
from citewiki.store.git.pulls import Versions
from citewiki.store.history import audit
from citewiki.store.moved_pages import page_id
from citewiki.store.vault import DamagedFileError, Vault
from citewiki.text.conflict_markers import sides
from citewiki.text.decoding import decode_text

Record = TypeVar("Record")


@dataclass
class LedgerMerge:
    """What the pages still need."""

    unmerged: set[str]
    """citewiki's files that git holds to be in conflict."""
    rewritten: set[str] = field(default_factory=set)
    """Ledger files that the next audit entry must vouch for."""
    arrived: set[str] = field(default_factory=set)
    """Sources that have not met those of the other clone."""
    removed: set[str] = field(default_factory=set)
    """Sources that one clone removed. They are back in the ledger, to be taken from the other's pages too."""
    displaced: list[str] = field(default_factory=list)
    """Warnings: what one clone ingested, and the other's version of that source has taken off the pages."""
    former_paths: set[str] = field(default_factory=set)
    set_aside: dict[str, str] = field(default_factory=dict)
    """By path, the side of a page that lost when its conflict was resolved for the other side."""
    unmixed: dict[str, list[str]] = field(default_factory=dict)
    """By path, the two different pages whose lines git has merged into one file."""


def merge_ledgers(vault: Vault) -> LedgerMerge:
    merged = LedgerMerge({path for path in pulls.unmerged_paths(vault) if pulls.is_generated(vault, path)})
    at = pulls.find_revisions(vault)
    files = _from_git(vault, at, merged) if at else _from_markers(vault)
    _merge_log(vault, files.get(vault.layout.log))
    if len(audit.heads(vault)) > 1:
        _note_forks(vault, merged)
        for path in filter(ledger.is_ledger_path, files):
            try:
                _put(vault, path, _merge(vault, path, files, merged), merged)
            except ValueError as error:
                raise DamagedFileError(vault.root / path, "its conflict cannot be resolved") from error
    for path, own in files.items():
        now, is_page = vault.read(path), path.endswith(".md") and path != vault.layout.log
        if is_page and own.base not in (own.ours, own.theirs) and now in (own.ours, own.theirs):
            lost = own.theirs if now == own.ours else own.ours
            merged.set_aside |= {path: decode_text(lost)} if lost and now else {}
        elif is_page and now and own.base not in (own.ours, own.theirs):
            merged.unmixed[path] = _unmixed(decode_text(now), own)
    return merged


def _unmixed(text: str, own: Versions) -> list[str]:
    """Nothing if a person has written in the file since the pull, for the two sides would lack that."""
    pages = [decode_text(data) for data in (own.ours, own.theirs) if data]
    lines = "\n".join(sides(text, even_in_code=True)).splitlines()
    is_untouched = set("\n".join(pages).splitlines()).issuperset(lines)
    return pages if is_untouched and len({*map(page_id, pages)} - {""}) == 2 else []


def _from_git(vault: Vault, at: pulls.Revisions, merged: LedgerMerge) -> dict[str, Versions]:
    ours, theirs = (pulls.changed_paths(vault, at.base, own) for own in (at.ours, at.theirs))
    gone = {path for path in ours if lies_in(path, "ledger") and not vault.file(path).exists()}
    paths = (path for path in theirs | gone | merged.unmerged if "\n" not in path)
    return pulls.read_versions(
        vault, at, sorted(own for own in paths if not lies_in(own, "raw", "text", audit.HEADS))
    )


def _from_markers(vault: Vault) -> dict[str, Versions]:
    texts = {path: data for path in ledger.paths(vault) if b"<<<<<<< " in (data := vault.read(path) or b"")}
    found = {path: sides(data.decode(errors="replace"), even_in_code=True) for path, data in texts.items()}
    return {path: Versions(None, own[0].encode(), own[1].encode()) for path, own in found.items() if own[1:]}


def _note_forks(vault: Vault, merged: LedgerMerge) -> None:
    largest, *others = sorted(audit.files_by_branch(vault), key=len, reverse=True)
    for path in ledger.paths(vault):
        key = audit.file_key(path)
        if sum(key in written for written in (largest, *others)) > 1:
            merged.rewritten.add(path)
        if lies_in(path, "ledger/sources") and any(key in written for written in others):
            merged.arrived.add(PurePosixPath(path).stem)


def _merge(vault: Vault, path: str, files: dict[str, Versions], merged: LedgerMerge) -> bytes | None:
    own, record = files[path], PurePosixPath(path).stem
    shelf = path.split("/")[1]
    if shelf == "pages":
        return _page(vault, own, merged)
    if shelf in ("sources", "texts") and (dossiers := files.get(ledger.path("sources", record))):
        if _plainly(dossiers) is None and own.base:
            merged.removed.add(record)
            merged.rewritten.add(path)
            return _apart(own.base) if shelf == "sources" else own.base
        if shelf == "sources":
            return _dossier(own, merged)
        return _text(own, dossiers)
    if shelf == "conflicts" and (both := _both(Conflict, own)):
        return encode_file(merge_conflicts(*both))
    return _plainly(own)


def _plainly(own: Versions) -> bytes | None:
    """The side that changed it. Of two, ours, unless that deleted it."""
    if own.base in (own.ours, own.theirs):
        return own.theirs if own.ours == own.base else own.ours
    return own.ours or own.theirs


def _both(kind: type[Record], own: Versions) -> tuple[Record, Record] | None:
    """Where the two clones changed it differently."""
    if own.ours and own.theirs and len({own.base, own.ours, own.theirs}) == 3:
        return decode(kind, own.ours), decode(kind, own.theirs)
    return None


def _page(vault: Vault, own: Versions, merged: LedgerMerge) -> bytes | None:
    """A page that one clone dropped comes back if its file stands, since the other wrote in it."""
    paths = {decode(Page, data).path for data in (own.ours, own.theirs) if data}
    merged.former_paths |= paths
    if both := _both(Page, own):
        return encode_file(merge_pages(decode(Page, own.base) if own.base else None, *both))
    data = own.ours or own.theirs
    mark = data and f"\ncitewiki: {decode(Page, data).id}".encode()
    stands = mark and any(mark in (vault.read(path) or b"") for path in paths)
    return _plainly(own) or (data if stands else None)


def _dossier(own: Versions, merged: LedgerMerge) -> bytes | None:
    if not (both := _both(SourceRecord, own)):
        return _plainly(own)
    standing, other = reversed(both) if prefers_theirs(*both) else both
    base = decode(SourceRecord, own.base) if own.base else None
    known = {version.sha256 for held in (standing, base) if held for version in held.source.versions}
    if other.source.versions[-1].sha256 not in known:
        merged.displaced.append(_displaced(standing.source, other.source))
    return encode_file(merge_dossiers(base, standing, other))


def _displaced(standing: Source, other: Source) -> str:
    kept, lost = (f"“{own.metadata.title}” ({own.versions[-1].path})" for own in (standing, other))
    return (
        f"Each clone ingested its own {standing.origin}. The wiki has {kept}, and no longer {lost}. "
        "To have both, keep the first there, copy the second to a new name in raw/, and ingest that."
    )


def _text(own: Versions, dossiers: Versions) -> bytes | None:
    """It comes from the clone whose reading stands."""
    if both := _both(SourceRecord, dossiers):
        return own.theirs if prefers_theirs(*both) else own.ours
    return _plainly(own) or own.base


def _apart(data: bytes) -> bytes:
    """Another source may have taken its name since."""
    dossier = decode(SourceRecord, data)
    return encode_file(replace(dossier, source=replace(dossier.source, slug=dossier.source.id)))


def _put(vault: Vault, path: str, data: bytes | None, merged: LedgerMerge) -> None:
    if vault.read(path) == data:
        return
    merged.rewritten.add(path)
    if data is None:
        vault.file(path).unlink()
    else:
        write_atomically(vault.file(path), data)


def _merge_log(vault: Vault, own: Versions | None) -> None:
    """Our entries and then theirs. Merged by lines, two entries that are alike would run together."""
    file = vault.file(vault.layout.log)
    if (
        git.stopped_command(vault)
        and own
        and own.base
        and own.ours
        and (own.theirs or b"").startswith(own.base)
    ):
        write_atomically(file, own.ours + (own.theirs or b"").removeprefix(own.base))
    elif file.exists() and len(texts := sides(decode_text(file.read_bytes()))) > 1:
        entries = dict.fromkeys(entry.strip() for text in texts for entry in text.split("\n## "))
        write_atomically(file, ("\n\n## ".join(entries) + "\n").encode())
