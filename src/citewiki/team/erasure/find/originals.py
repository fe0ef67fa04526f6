"""The files that hold an erased source's bytes: originals, copies and images."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from citewiki import convert
from citewiki.core.records.ids import sha256
from citewiki.core.records.layout import lies_in
from citewiki.core.records.sources import Source, Version
from citewiki.store.removals import copied_from
from citewiki.store.vault import COPIES, Vault, belongs_to_wiki
from citewiki.store.view import View
from citewiki.store.withheld import copy_files
from citewiki.team.erasure.find.targets import Target, containing_files


@dataclass(frozen=True)
class Originals:
    """The files that an erasure deletes."""

    paths: set[str]
    digests: set[str]
    """The hashes by which other copies of these files are recognised."""
    neighbours: list[Source]
    """The sources that stay, though a file that held them is deleted, such as a mailbox."""


def find_originals(vault: Vault, view: View, targets: list[Target]) -> Originals:
    """Return the targets' files. The targets also get the text and the title of each older copy."""
    target_ids = {target.id for target in targets}
    origins: set[str] = set()
    versions: set[Version] = set()
    for target in targets:
        origins |= target.origins
        versions |= target.versions
    files: set[str] = set()
    for origin in origins:
        files.update(containing_files(origin))

    # An unrelated source may have the same bytes as a target, and so share a copy with it. That copy stays.
    other_sources = [source for source in view.sources() if source.id not in target_ids]
    unrelated_sources = [source for source in other_sources if not _is_part_of(source, files)]
    unrelated_versions = _versions_of(unrelated_sources)
    protected_paths = {source.origin for source in unrelated_sources}
    protected_paths |= {version.path for version in unrelated_versions}

    copies = {version.path for version in versions} | _copies_of(vault, files)
    copies -= protected_paths
    _add_older_versions(vault, view, targets, copies)
    images = [file for file in (vault.root / COPIES).glob("images/*/*") if file.stem in target_ids]
    original_files = origins | _files_with_copies(vault, files, copies)

    paths = copies | {vault.origin(image) for image in images}
    paths |= {path for path in original_files - protected_paths if _may_delete(vault, path)}

    shared_images = {vault.origin(image) for image in images if _is_shared_image(image, target_ids)}
    digests = {version.sha256 for version in versions} | _digests_of(vault, paths - shared_images)
    for target in targets:
        digests |= target.pending_digests
    digests -= {version.sha256 for version in unrelated_versions}

    paths.update(_equal_files_in_inboxes(vault, digests))
    paths -= protected_paths
    neighbours = [source for source in other_sources if _has_version_in(source, paths)]
    return Originals(paths=paths, digests=digests, neighbours=neighbours)


def _is_part_of(source: Source, files: set[str]) -> bool:
    _, *containers = containing_files(source.origin)
    return not files.isdisjoint(containers)


def _has_version_in(source: Source, paths: set[str]) -> bool:
    return any(version.path in paths for version in source.versions)


def _versions_of(sources: Iterable[Source]) -> list[Version]:
    versions: list[Version] = []
    for source in sources:
        versions += source.versions
    return versions


def _copies_of(vault: Vault, files: set[str]) -> set[str]:
    """Return the stored copies of these files, also those that no record lists."""
    copies = map(vault.origin, copy_files(vault))
    return {copy for copy in copies if copied_from(vault, copy, files)}


def _files_with_copies(vault: Vault, files: set[str], copies: set[str]) -> set[str]:
    """Return those of the files from which one of these copies was made."""
    copied_files = set()
    for file in files:
        if any(copied_from(vault, copy, [file]) for copy in copies):
            copied_files.add(file)
    return copied_files


def _is_shared_image(image: Path, target_ids: set[str]) -> bool:
    """Return whether a source that stays has this image too. Its folder has a file for each source."""
    return any(file.stem not in target_ids for file in image.parent.iterdir())


def _digests_of(vault: Vault, paths: Iterable[str]) -> set[str]:
    digests = set()
    for path in paths:
        data = vault.read(path)
        if data:
            digests.add(sha256(data))
    return digests


def _may_delete(vault: Vault, origin: str) -> bool:
    """Return whether this is a user's file in the vault. An origin is only data, and may name anything."""
    if "://" in origin or Path(origin).is_absolute():
        return False
    file = vault.root / origin
    if not file.resolve().is_relative_to(vault.root):
        return False
    return not (file.is_dir() or belongs_to_wiki(file) or lies_in(origin, ".git"))


def _equal_files_in_inboxes(vault: Vault, digests: set[str]) -> Iterator[str]:
    """Search the source folders, since an original may have moved there, and a note's images lie there."""
    for folder in vault.inboxes:
        for file in folder.rglob("*"):
            if not file.is_file():
                continue
            path = vault.origin(file)
            if _may_delete(vault, path) and sha256(vault.read(path) or b"") in digests:
                yield path


def _add_older_versions(vault: Vault, view: View, targets: list[Target], copies: set[str]) -> None:
    """Convert each copy whose text the ledger lacks, and add that text to the target that it belongs to."""
    current_copies = set()
    for target in targets:
        source = view.find_source(target.id)
        if source:
            current_copies.add(source.versions[-1].path)

    for path in sorted(copies - current_copies):
        data = vault.read(path)
        if not data:
            continue
        try:
            documents = convert.convert(PurePosixPath(path).name, data)
        except convert.UnreadableError:
            continue  # The copy is deleted all the same.
        for document in documents:
            owner = _find_target_of_part(targets, document.part)
            if owner:
                owner.blocks += document.blocks
                owner.titles.add(document.metadata.title)


def _find_target_of_part(targets: list[Target], part: str) -> Target | None:
    for target in targets:
        if not part or any(origin.endswith(f"#{part}") for origin in target.origins):
            return target
    return None
