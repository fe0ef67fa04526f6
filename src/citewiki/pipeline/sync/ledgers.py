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
from citewiki.pipeline.sync.records import merge_conflicts, merge_pages, merge_source_records, prefers_theirs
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
    """What merging the ledgers has left for `join_clones` to do."""

    unmerged: set[str]
    """The generated files that git holds to be in conflict."""
    rewritten: set[str] = field(default_factory=set)
    """The ledger files that the next audit entry must cover."""
    arrived: set[str] = field(default_factory=set)
    """The sources that have not been compared with those of the other clone."""
    removed: set[str] = field(default_factory=set)
    """The sources that one clone removed. They are back in the ledger, to leave the other's pages too."""
    warnings: list[str] = field(default_factory=list)
    former_paths: set[str] = field(default_factory=set)
    """The paths that the merged pages had in either clone."""
    discarded_sides: dict[str, str] = field(default_factory=dict)
    """By path, the side of a page that lost when its conflict was resolved for the other side."""
    separated_pages: dict[str, list[str]] = field(default_factory=dict)
    """By path, the two different pages whose lines git has merged into one file."""


def merge_ledgers(vault: Vault) -> LedgerMerge:
    """Write the merged ledger and log to the vault's files."""
    merge = LedgerMerge({path for path in pulls.unmerged_paths(vault) if pulls.is_generated(vault, path)})
    revisions = pulls.find_revisions(vault)
    files = (
        _versions_from_git(vault, revisions, merge.unmerged) if revisions else _versions_from_markers(vault)
    )
    _merge_log(vault, files.get(vault.layout.log))
    if len(audit.heads(vault)) > 1:
        _note_forks(vault, merge)
        for path in filter(ledger.is_ledger_path, files):
            try:
                _write_if_changed(vault, path, _merge_file(vault, path, files, merge), merge)
            except ValueError as error:
                raise DamagedFileError(vault.root / path, "its conflict cannot be resolved") from error
    for path, versions in files.items():
        is_page = path.endswith(".md") and path != vault.layout.log
        if is_page and versions.base not in (versions.ours, versions.theirs):
            _note_page_sides(vault, path, versions, merge)
    return merge


def _versions_from_git(vault: Vault, revisions: pulls.Revisions, unmerged: set[str]) -> dict[str, Versions]:
    """Read the files that they changed, that we deleted from the ledger, or that are in conflict."""
    paths = pulls.changed_paths(vault, revisions.base, revisions.theirs) | unmerged
    for path in pulls.changed_paths(vault, revisions.base, revisions.ours):
        if lies_in(path, "ledger") and not vault.file(path).exists():
            paths.add(path)
    wanted = [path for path in paths if "\n" not in path and not lies_in(path, "raw", "text", audit.HEADS)]
    return pulls.read_versions(vault, revisions, sorted(wanted))


def _versions_from_markers(vault: Vault) -> dict[str, Versions]:
    files = {}
    for path in ledger.paths(vault):
        data = vault.read(path) or b""
        if b"<<<<<<< " not in data:
            continue
        texts = sides(data.decode(errors="replace"), even_in_code=True)
        if len(texts) > 1:
            files[path] = Versions(base=None, ours=texts[0].encode(), theirs=texts[1].encode())
    return files


def _note_forks(vault: Vault, merge: LedgerMerge) -> None:
    """Note the files that several branches of the audit trail wrote, and the sources of the smaller ones."""
    branches = sorted(audit.files_by_branch(vault), key=len, reverse=True)
    for path in ledger.paths(vault):
        key = audit.file_key(path)
        if sum(key in branch for branch in branches) > 1:
            merge.rewritten.add(path)
        if lies_in(path, "ledger/sources") and any(key in branch for branch in branches[1:]):
            merge.arrived.add(PurePosixPath(path).stem)


def _note_page_sides(vault: Vault, path: str, versions: Versions, merge: LedgerMerge) -> None:
    """Both clones changed this page's file. Note the text that its present content does not show."""
    current = vault.read(path)
    if not current:
        return
    if current not in (versions.ours, versions.theirs):
        merge.separated_pages[path] = _separate_pages(decode_text(current), versions)
        return
    discarded = versions.theirs if current == versions.ours else versions.ours
    if discarded:
        merge.discarded_sides[path] = decode_text(discarded)


def _separate_pages(text: str, versions: Versions) -> list[str]:
    """Return both sides if they are different pages that git has merged into this text.

    Return nothing if a person has written in the file since the pull, for the two sides would lack that.
    """
    pages = [decode_text(data) for data in (versions.ours, versions.theirs) if data]
    lines = "\n".join(sides(text, even_in_code=True)).splitlines()
    is_untouched = set("\n".join(pages).splitlines()).issuperset(lines)
    page_ids = set(filter(None, map(page_id, pages)))
    return pages if is_untouched and len(page_ids) == 2 else []


def _merge_file(vault: Vault, path: str, files: dict[str, Versions], merge: LedgerMerge) -> bytes | None:
    """Return the merged content of a ledger file, or None if the file is to be deleted."""
    versions = files[path]
    folder = path.split("/")[1]
    if folder == "pages":
        return _merge_page(vault, versions, merge)
    if folder == "conflicts" and (both := _decode_if_both_changed(Conflict, versions)):
        return encode_file(merge_conflicts(*both))
    source_id = PurePosixPath(path).stem
    record_versions = files.get(ledger.path("sources", source_id)) if folder in ("sources", "texts") else None
    if record_versions is None:
        return _changed_side(versions)
    if _changed_side(record_versions) is None and versions.base:
        merge.removed.add(source_id)
        merge.rewritten.add(path)
        return _with_placeholder_slug(versions.base) if folder == "sources" else versions.base
    if folder == "sources":
        return _merge_source_record(versions, merge)
    return _merge_source_text(versions, record_versions)


def _changed_side(versions: Versions) -> bytes | None:
    """Return the side that changed the file. If both did, return ours, unless that deleted it."""
    if versions.ours == versions.base:
        return versions.theirs
    if versions.theirs == versions.base:
        return versions.ours
    return versions.ours or versions.theirs


def _decode_if_both_changed(record_type: type[Record], versions: Versions) -> tuple[Record, Record] | None:
    """Return our record and theirs, if the two clones changed it differently."""
    if versions.ours and versions.theirs and len({versions.base, versions.ours, versions.theirs}) == 3:
        return decode(record_type, versions.ours), decode(record_type, versions.theirs)
    return None


def _merge_page(vault: Vault, versions: Versions, merge: LedgerMerge) -> bytes | None:
    """A page that one clone dropped comes back if its file is still there, since the other wrote in it."""
    pages = [decode(Page, data) for data in (versions.ours, versions.theirs) if data]
    merge.former_paths.update(page.path for page in pages)
    if both := _decode_if_both_changed(Page, versions):
        base = decode(Page, versions.base) if versions.base else None
        return encode_file(merge_pages(base, *both))
    if changed := _changed_side(versions):
        return changed
    for page in pages:
        id_line = f"\ncitewiki: {page.id}".encode()
        if id_line in (vault.read(page.path) or b""):
            return versions.ours or versions.theirs
    return None


def _merge_source_record(versions: Versions, merge: LedgerMerge) -> bytes | None:
    both = _decode_if_both_changed(SourceRecord, versions)
    if both is None:
        return _changed_side(versions)
    winner, loser = reversed(both) if prefers_theirs(*both) else both
    base = decode(SourceRecord, versions.base) if versions.base else None
    known_versions = [*winner.source.versions, *(base.source.versions if base else ())]
    if loser.source.versions[-1].sha256 not in {version.sha256 for version in known_versions}:
        merge.warnings.append(_displaced_version_warning(winner.source, loser.source))
    return encode_file(merge_source_records(base, winner, loser))


def _displaced_version_warning(winner: Source, loser: Source) -> str:
    def label(source: Source) -> str:
        return f"“{source.metadata.title}” ({source.versions[-1].path})"

    return (
        f"Each clone ingested its own {winner.origin}. "
        f"The wiki has {label(winner)}, and no longer {label(loser)}. "
        "To have both, keep the first there, copy the second to a new name in raw/, and ingest that."
    )


def _merge_source_text(versions: Versions, record_versions: Versions) -> bytes | None:
    """The text comes from the clone whose reading wins."""
    if both := _decode_if_both_changed(SourceRecord, record_versions):
        return versions.theirs if prefers_theirs(*both) else versions.ours
    return _changed_side(versions) or versions.base


def _with_placeholder_slug(data: bytes) -> bytes:
    """Another source may have taken the slug of a removed one, so that comes back under its id."""
    record = decode(SourceRecord, data)
    return encode_file(replace(record, source=replace(record.source, slug=record.source.id)))


def _write_if_changed(vault: Vault, path: str, data: bytes | None, merge: LedgerMerge) -> None:
    if vault.read(path) == data:
        return
    merge.rewritten.add(path)
    if data is None:
        vault.file(path).unlink()
    else:
        write_atomically(vault.file(path), data)


def _merge_log(vault: Vault, versions: Versions | None) -> None:
    """Write our entries and then theirs. Merged by lines, two entries that are alike would run together."""
    file = vault.file(vault.layout.log)
    if versions and versions.base and versions.ours and versions.theirs:
        they_only_appended = versions.theirs.startswith(versions.base)
        if they_only_appended and git.stopped_command(vault):
            write_atomically(file, versions.ours + versions.theirs.removeprefix(versions.base))
            return
    texts = sides(decode_text(file.read_bytes())) if file.exists() else []
    if len(texts) > 1:
        entries = []
        for text in texts:
            entries += [entry.strip() for entry in text.split("\n## ")]
        write_atomically(file, ("\n\n## ".join(dict.fromkeys(entries)) + "\n").encode())
