"""Decides which files of a vault the current user may open."""

import hashlib
from contextlib import suppress
from pathlib import Path, PurePosixPath

from citewiki.core.errors import CitewikiError
from citewiki.core.roles import may
from citewiki.store.index import fold_path
from citewiki.store.queries.sources import source_ids_with_hash
from citewiki.store.vault import COPIES, DamagedFileError, Vault
from citewiki.store.view import View
from citewiki.store.withheld import is_withheld

IMAGE_EXTENSIONS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg")


class PathNotFoundError(CitewikiError):
    """A file is missing or closed to the user. The message is the same for both, so it reveals nothing."""

    code = "not-found"

    def __init__(self, path: str) -> None:
        self.name = PurePosixPath(path).name.removesuffix(".md")
        super().__init__(f"There is nothing at '{path}'. It may have been renamed or removed.")


def find_readable_file(vault: Vault, view: View, path: str) -> Path | None:
    """Return the file at a path if the user may open it.

    It may be the copy of a source, an image from a source, or a file that a person keeps in the vault.
    """
    with suppress(DamagedFileError, OSError, ValueError):
        file = vault.file(path).resolve()
        real_path = file.relative_to(vault.root).as_posix()
        if is_withheld(vault, real_path) or not file.is_file():
            return None
        if _may_open_plain_file(vault, view, real_path) or _belongs_to_visible_source(view, real_path, file):
            return file
    return None


def _belongs_to_visible_source(view: View, path: str, file: Path) -> bool:
    """One file may hold several sources, and then the user must be able to see all of them."""
    if path.startswith(f"{COPIES}/images/"):
        return view.find_source(file.stem) is not None
    if not path.startswith(f"{COPIES}/"):
        return False
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    source_ids = source_ids_with_hash(view.index, digest)
    return bool(source_ids) and not view.hides_any(source_ids)


def _may_open_plain_file(vault: Vault, view: View, path: str) -> bool:
    """Check a file that is tied to no source. It may quote any source, so a restricted view shows none."""
    folded_path = fold_path(path)
    parts = folded_path.split("/")
    if not view.can_show_files or parts[0] == "ledger" or any(part.startswith(".") for part in parts):
        return False
    if may(vault.actor, "admin"):
        return True
    layout = vault.layout
    if (
        folded_path.endswith(IMAGE_EXTENSIONS)
        and not layout.excludes_pages_at(path)
        and not layout.excludes_pages_at(folded_path)
    ):
        return True
    return layout.is_page(path) and folded_path != fold_path(layout.log)
