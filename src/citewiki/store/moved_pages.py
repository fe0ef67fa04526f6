"""Finding the pages whose files a person has renamed or moved, by the id in their properties."""

import os
import posixpath
from pathlib import Path

import regex

from citewiki.core.records.layout import lies_in
from citewiki.store.free_pages import visible_files
from citewiki.store.index import Index
from citewiki.store.vault import Vault, is_vault
from citewiki.text.decoding import decode_text

_PAGE_ID = regex.compile(r"""^citewiki: ['"]?(\w+)['"]?[ \r]*$""", regex.MULTILINE)


def page_id(text: str) -> str:
    found = _PAGE_ID.search(text)
    return found[1] if found else ""


def find_moves(vault: Vault, index: Index) -> dict[str, str]:
    """The new path of each, by id. Unless a page's file is missing, this only lists the pages' folders."""
    recorded = index.column("SELECT path FROM pages")
    present = _listed(vault.root, {path.rpartition("/")[0] for path in recorded})
    if present.issuperset(recorded):
        return {}
    paths: dict[str, str] = dict(index.db.execute("SELECT id, path FROM pages"))
    moves: dict[str, str] = {}
    candidates = _strangers(vault, set(paths.values()))
    for path in candidates:
        page = _id_at(vault, path)
        if page not in paths or page in moves or path == paths[page]:
            continue
        if paths[page] not in present:
            moves[page] = path
        elif _id_at(vault, paths[page]) not in ("", page):  # Another page has taken its name.
            moves[page] = path
            candidates.append(paths[page])
    return moves


def file_names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208 - far faster
    except (FileNotFoundError, NotADirectoryError):
        return []


def _listed(root: Path, folders: set[str]) -> set[str]:
    """Names as they are spelt, also where the file system ignores case."""
    prefixes = (posixpath.join(folder, "") for folder in folders)
    return {prefix + name for prefix in prefixes for name in file_names_in(root / prefix)}


def _strangers(vault: Vault, known: set[str]) -> list[str]:
    """The notes that are no known page, those among the pages first."""
    layout = vault.layout
    places = [own.name for own in vault.root.iterdir() if own.name[0] != "." and not is_vault(own)]
    paths = visible_files(vault.root, *(own for own in places if not layout.bars(own)))
    notes = (own for own in paths if own.endswith(".md") and own not in known and not layout.bars(own))
    return sorted(notes, key=lambda own: (not lies_in(own, *layout.pages), own))


def _id_at(vault: Vault, path: str) -> str:
    file = vault.root / path
    return "" if file.is_symlink() else page_id(decode_text(file.read_bytes()))
