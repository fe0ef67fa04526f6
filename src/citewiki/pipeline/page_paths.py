"""Choosing a file name for a new page or source."""

import posixpath
from itertools import count

from citewiki.pipeline.pages.adopted_conventions import AdoptedPages
from citewiki.store.index import fold_path
from citewiki.store.moved_pages import file_names_in
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.escaping import file_name

# Coding agents obey files of these names, so no source or subject may be given one.
_RESERVED_NAMES = frozenset({"agents", "claude", "gemini", "skill"})


class PagePaths:
    """It lists each folder once, and so serves one transaction."""

    def __init__(self, vault: Vault, view: View) -> None:
        self._vault = vault
        self._view = view
        self._listings: dict[str, set[str]] = {}
        self.adopted_pages = AdoptedPages(vault, view)
        """The owner's pages in an adopted wiki. New names follow their style."""

    def free_name(self, title: str, *folders: str) -> str:
        """Return a file name that nothing in these folders has, whatever its capitals."""
        name = file_name(title)
        if name.casefold().endswith(".md"):
            name = f"{name[:-3]} md"
        first_number = 2 if name.casefold() in _RESERVED_NAMES else 1
        for number in count(first_number):
            candidate = self.adopted_pages.name(name, number)
            paths = [posixpath.join(folder, f"{candidate}.md") for folder in folders]
            is_taken = any(self._view.page_at(path) or self._exists(path) for path in paths)
            if not is_taken and not self.adopted_pages.has_file(candidate):
                break
        return candidate

    def free_path(self, title: str, page_type: str, folder: str = "") -> str:
        """Return a path for a new page of this type. `folder` is the schema's, if it names one."""
        folder = self._vault.layout.folder(page_type, folder)
        return posixpath.join(folder, f"{self.free_name(title, folder)}.md")

    def _exists(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        if folder not in self._listings:
            # One call folds all names, which is far quicker in a large folder.
            names = "/".join(file_names_in(self._vault.root / folder))
            self._listings[folder] = set(fold_path(names).split("/"))
        return fold_path(name) in self._listings[folder]
