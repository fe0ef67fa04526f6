"""Deleting the exports inside the vault that show an erased source. `export` makes them again."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from citewiki.pipeline.transaction import Transaction
from citewiki.store.export_manifest import MANIFEST, exported_files, manifest
from citewiki.store.vault import Vault, belongs_to_wiki
from citewiki.text.phrase_matcher import PhraseMatcher, readable


@dataclass
class DeletedExports:
    folders: list[str] = field(default_factory=list)
    matching_paths: set[str] = field(default_factory=set)
    """The files that showed an erased source, which git's history must lose too."""


def delete_exports(transaction: Transaction, matcher: PhraseMatcher) -> DeletedExports:
    """Delete all files of each export in which one file matches."""
    vault = transaction.vault
    journal = transaction.journal
    deleted = DeletedExports()
    for folder in _export_folders(vault):
        paths = _exported_paths(vault, folder)
        matching_paths = set()
        for path in paths:
            if matcher.are_in(path, readable(path, vault.read(path) or b"")):
                matching_paths.add(path)
        if not matching_paths:
            continue
        for path in paths:
            journal.delete(path)
        folder_path = vault.origin(folder)
        journal.write(f"{folder_path}/{MANIFEST}", manifest(()))
        journal.unversioned.add(f"{folder_path}/{MANIFEST}")
        deleted.folders.append(f"{folder_path}/")
        deleted.matching_paths |= matching_paths
    return deleted


def _export_folders(vault: Vault) -> Iterator[Path]:
    """Yield the folders with a manifest, but only where `export` would write: anyone can plant a manifest."""
    for folder in sorted(file.parent for file in vault.root.rglob(MANIFEST)):
        if folder != vault.root and not _is_protected(vault, folder):
            yield folder


def _exported_paths(vault: Vault, folder: Path) -> list[str]:
    """Return the files that the folder's manifest lists. A damaged manifest lists none."""
    paths = []
    try:
        for name in sorted(exported_files(folder)):
            file = (folder / name).resolve()
            if file.is_file() and not _is_protected(vault, file):
                paths.append(vault.origin(file))
    except (ValueError, TypeError):
        return []
    return paths


def _is_protected(vault: Vault, path: Path) -> bool:
    return (
        belongs_to_wiki(path)
        or path.is_relative_to(vault.root / "raw")
        or path.is_relative_to(vault.root / ".git")
    )
