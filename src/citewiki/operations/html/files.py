"""Which of a vault's files a view may open, and which file a bare name means."""

import hashlib
import posixpath
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from citewiki.core.errors import CitewikiError
from citewiki.core.roles import may
from citewiki.store.free_pages import FreeLinks, free_pages, visible_files
from citewiki.store.index import fold_path
from citewiki.store.queries.sources import source_ids_with_hash
from citewiki.store.vault import COPIES, DamagedFileError, Vault
from citewiki.store.view import View
from citewiki.store.withheld import is_withheld
from citewiki.text.names import name_key

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg")


class NotHereError(CitewikiError):
    """The same for what is missing and for what is closed."""

    code = "not-found"

    def __init__(self, path: str) -> None:
        self.name = PurePosixPath(path).name.removesuffix(".md")
        super().__init__(f"There is nothing at '{path}'. It may have been renamed or removed.")


def openable(vault: Vault, view: View, path: str) -> Path | None:
    """A source's copy or image, or what a person keeps in the vault."""
    with suppress(DamagedFileError, OSError, ValueError):
        file = vault.file(path).resolve()
        real = file.relative_to(vault.root).as_posix()
        if is_withheld(vault, real):
            return None
        if file.is_file() and (_is_open(vault, view, real) or _is_of_a_source(view, real, file)):
            return file
    return None


def _is_of_a_source(view: View, path: str, file: Path) -> bool:
    """One file may hold several sources, and then all must be in view."""
    if path.startswith(f"{COPIES}/images/"):
        return view.find_source(file.stem) is not None
    if not path.startswith(f"{COPIES}/"):
        return False
    with file.open("rb") as data:
        digest = hashlib.file_digest(data, "sha256").hexdigest()
    holders = source_ids_with_hash(view.index, digest)
    return bool(holders) and not view.hides_any(holders)


def _is_open(vault: Vault, view: View, path: str) -> bool:
    """Nobody knows whose words such a file holds, so a restricted view has none."""
    parts = fold_path(path).split("/")
    if not view.can_show_files or parts[0] == "ledger" or any(part.startswith(".") for part in parts):
        return False
    folded, layout = fold_path(path), vault.layout
    is_attachment = folded.endswith(PICTURES) and not any(map(layout.bars, (path, folded)))
    return (
        may(vault.actor, "admin")
        or is_attachment
        or (layout.is_page(path) and folded != fold_path(layout.log))
    )


class Names:
    """Links as Obsidian reads them: a path from the vault or from the page, the end of a path, or a title."""

    def __init__(self, vault: Vault, view: View) -> None:
        self._vault, self._view = vault, view

    def path_of(self, name: str, seen_from: str) -> str | None:
        spellings, folder = (f"{name}.md", name), posixpath.dirname(seen_from)
        for path in (
            posixpath.normpath(posixpath.join(start, own)).lstrip("/")
            for own in spellings
            for start in ("", folder)
        ):
            if page := self._view.page_at(path):
                return page.path
            if openable(self._vault, self._view, path):
                return path
        for end in map(fold_path, spellings):
            for path in self._by_file_name.get(posixpath.basename(end), ()):
                if f"/{fold_path(path)}".endswith(f"/{end}") and openable(self._vault, self._view, path):
                    return path
        named = self._free_links.open(name, seen_from) or self._view.card(self._view.key_of(name))
        source = None if named else self._view.source_known_as(name_key(name))
        return named.path if named else source and self._view.source(source).page_path

    @cached_property
    def _free_links(self) -> FreeLinks:
        return FreeLinks(free_pages(self._vault, self._view))

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        paths = visible_files(self._vault.root, ".") if self._view.can_show_files else ()
        for path in sorted(paths, key=lambda path: (path.startswith(("text/", "raw/")), path.count("/"))):
            found.setdefault(fold_path(posixpath.basename(path)), []).append(path)
        return found
