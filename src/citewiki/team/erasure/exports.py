"""Exports inside the vault. One that shows an erased source goes whole, and `export` makes it again."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from citewiki.pipeline.transaction import Transaction
from citewiki.store.export_manifest import MANIFEST, exported_files, manifest
from citewiki.store.vault import Vault, belongs_to_wiki
from citewiki.text.phrase_matcher import PhraseMatcher, readable


def delete_exports(transaction: Transaction, traces: PhraseMatcher) -> tuple[list[str], set[str]]:
    """Returns their folders, and the files in them that git's history must lose too."""
    vault, folders, telling = transaction.vault, [], set()
    for folder, paths in _exports(vault):
        shown = {path for path in paths if traces.are_in(path, readable(path, vault.read(path) or b""))}
        if shown:
            for path in paths:
                transaction.journal.delete(path)
            transaction.journal.write(f"{folder}/{MANIFEST}", manifest(()))
            transaction.journal.unversioned.add(f"{folder}/{MANIFEST}")
            folders.append(f"{folder}/")
            telling |= shown
    return folders, telling


def _exports(vault: Vault) -> Iterator[tuple[str, list[str]]]:
    """Only where `export` would write, since a list of files is data that anyone may have put there."""
    for folder in sorted(own.parent for own in vault.root.rglob(MANIFEST)):
        if folder != vault.root and not _is_kept(vault, folder):
            with suppress(ValueError, TypeError):
                files = ((folder / own).resolve() for own in sorted(exported_files(folder)))
                paths = [vault.origin(own) for own in files if own.is_file() and not _is_kept(vault, own)]
                yield vault.origin(folder), paths


def _is_kept(vault: Vault, path: Path) -> bool:
    return (
        belongs_to_wiki(path)
        or path.is_relative_to(vault.root / "raw")
        or path.is_relative_to(vault.root / ".git")
    )
