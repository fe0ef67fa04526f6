"""Finding the pages whose files a person has renamed or moved, by the id in their properties."""

import os
import posixpath
from pathlib import Path

import regex

from citewiki.core.records.layout import lies_in
from citewiki.store.free_pages import visible_files
from citewiki.store.index import Index
from citewiki.store.queries.pages import all_page_paths, page_paths_by_id
from citewiki.store.vault import Vault, is_vault
from citewiki.text.decoding import decode_text
from citewiki.text.patterns import lazy_compile

_PAGE_ID = lazy_compile(r"""^citewiki: ['"]?(\w+)['"]?[ \r]*$""", regex.MULTILINE)


def page_id(text: str) -> str:
    """Return the id in a page's properties, or "" if it has none."""
    match = _PAGE_ID.search(text)
    return match[1] if match else ""


def find_moves(vault: Vault, index: Index) -> dict[str, str]:
    """Return each moved page's new path, by id. Unless a file is missing, this only lists a few folders."""
    recorded_paths = all_page_paths(index)
    present_paths = _paths_in_folders(vault.root, {path.rpartition("/")[0] for path in recorded_paths})
    if present_paths.issuperset(recorded_paths):
        return {}

    old_paths = page_paths_by_id(index)
    moves: dict[str, str] = {}
    candidates = _unknown_notes(vault, set(old_paths.values()))
    for path in candidates:
        candidate_id = _page_id_at(vault, path)
        old_path = old_paths.get(candidate_id)
        if old_path is None or old_path == path or candidate_id in moves:
            continue
        if old_path not in present_paths:
            moves[candidate_id] = path
        elif _page_id_at(vault, old_path) not in ("", candidate_id):  # Another page has taken its name.
            moves[candidate_id] = path
            candidates.append(old_path)
    return moves


def file_names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208 - far faster
    except (FileNotFoundError, NotADirectoryError):
        return []


def _paths_in_folders(root: Path, folders: set[str]) -> set[str]:
    """Return the paths as they are spelt on disk, also where the file system ignores case."""
    paths: set[str] = set()
    for folder in folders:
        prefix = posixpath.join(folder, "")
        paths.update(prefix + name for name in file_names_in(root / folder))
    return paths


def _unknown_notes(vault: Vault, known_paths: set[str]) -> list[str]:
    """Return the Markdown files that are no known page. Those in the pages' folders come first."""
    layout = vault.layout
    places = []
    for entry in vault.root.iterdir():
        if entry.name[0] != "." and not is_vault(entry) and not layout.excludes_pages_at(entry.name):
            places.append(entry.name)
    notes = []
    for path in visible_files(vault.root, *places):
        if path.endswith(".md") and path not in known_paths and not layout.excludes_pages_at(path):
            notes.append(path)
    return sorted(notes, key=lambda path: (not lies_in(path, *layout.pages), path))


def _page_id_at(vault: Vault, path: str) -> str:
    file = vault.root / path
    return "" if file.is_symlink() else page_id(decode_text(file.read_bytes()))
