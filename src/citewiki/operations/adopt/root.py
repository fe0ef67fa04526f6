"""Finds the folder that becomes the vault: the one that holds both the pages and the sources."""

from pathlib import Path

from citewiki.core.records.layout import LAYOUT_FILE
from citewiki.operations.adopt.errors import CannotAdoptError, NoWikiError
from citewiki.store.vault import NoVaultError, Vault

_RESERVED_FOLDERS = ("text", "ledger")


def find_root(start: Path) -> Path:
    """Return the root of the wiki that is at, just above or just below this folder."""
    if not start.is_dir():
        raise NoWikiError(start, "there is no such folder")
    try:
        vault = Vault.find(start)
    except NoVaultError:
        root = _guess_root(start)
        _check_reserved_folders(root)
        return root
    if not vault.layout.adopted:
        raise CannotAdoptError(f"{vault.root} is a citewiki vault already, so there is nothing to adopt.")
    return vault.root


def subfolders(folder: Path) -> dict[str, Path]:
    """Return the visible subfolders by their names in lower case."""
    return {child.name.casefold(): child for child in sorted(folder.glob("[!.]*")) if child.is_dir()}


def _guess_root(start: Path) -> Path:
    children = subfolders(start)
    is_named_wiki = start.name.casefold() == "wiki"
    if _is_obsidian_vault(start) and not is_named_wiki:
        return start
    if is_named_wiki and "raw" not in children and "raw" in subfolders(start.parent):
        return start.parent
    nested_roots = [
        child for child in children.values() if "wiki" in subfolders(child) or _is_obsidian_vault(child)
    ]
    has_page_folder = "wiki" in children and children["wiki"] not in nested_roots
    if len(nested_roots) == 1 and "raw" not in children and not has_page_folder:
        return nested_roots[0]
    return start


def _is_obsidian_vault(folder: Path) -> bool:
    return (folder / ".obsidian").is_dir()


def _check_reserved_folders(root: Path) -> None:
    if (root / LAYOUT_FILE).exists():
        return  # An adoption was interrupted, so the folders are citewiki's own.
    for name, folder in subfolders(root).items():
        if name in _RESERVED_FOLDERS and any(folder.iterdir()):
            raise CannotAdoptError(
                f"citewiki needs the name of {folder} for a folder of its own. "
                "Nothing was changed. Rename that folder, and run this again."
            )
