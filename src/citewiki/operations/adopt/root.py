"""Which folder becomes the vault: the one that holds the pages and the sources, as Obsidian opens it."""

from pathlib import Path

from citewiki.core.errors import CitewikiError
from citewiki.core.records.layout import LAYOUT_FILE
from citewiki.store.vault import NoVaultError, Vault

_NEEDED = ("text", "ledger")


class NoWikiError(CitewikiError):
    code = "no-wiki"

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(
            f"{folder} is no wiki to adopt: {cause}. Nothing was changed. Run this in the wiki's folder, "
            "or start a new one with `citewiki init` and `citewiki ingest`."
        )


class CannotAdoptError(CitewikiError):
    code = "cannot-adopt"


def find_root(start: Path) -> Path:
    if not start.is_dir():
        raise NoWikiError(start, "there is no such folder")
    try:
        vault = Vault.find(start)
    except NoVaultError:
        return _unclaimed(_likeliest(start))
    if not vault.layout.adopted:
        raise CannotAdoptError(f"{vault.root} is a citewiki vault already, so there is nothing to adopt.")
    return vault.root


def subfolders(folder: Path) -> dict[str, Path]:
    """By name in lower case."""
    return {own.name.casefold(): own for own in sorted(folder.glob("[!.]*")) if own.is_dir()}


def _likeliest(start: Path) -> Path:
    below = subfolders(start)
    if (start / ".obsidian").is_dir() and start.name.casefold() != "wiki":
        return start
    if start.name.casefold() == "wiki" and "raw" not in below and "raw" in subfolders(start.parent):
        return start.parent
    vaults = [own for own in below.values() if "wiki" in subfolders(own) or (own / ".obsidian").is_dir()]
    is_beside = "raw" in below or ("wiki" in below and below["wiki"] not in vaults)
    return vaults[0] if len(vaults) == 1 and not is_beside else start


def _unclaimed(root: Path) -> Path:
    """A layout with no vault is left by an adoption that was interrupted."""
    for name, folder in subfolders(root).items():
        if name in _NEEDED and any(folder.iterdir()) and not (root / LAYOUT_FILE).exists():
            raise CannotAdoptError(
                f"citewiki needs the name of {folder} for a folder of its own. "
                "Nothing was changed. Rename that folder, and run this again."
            )
    return root
