"""Keeping new pages in step with an adopted wiki's own: their folders, their names, and links to them."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import PurePosixPath

import regex

from citewiki.core.records.decisions import Counterpart, Decision
from citewiki.core.records.layout import Naming, lies_in
from citewiki.core.records.pages import SOURCE
from citewiki.store.free_pages import FreePage, free_pages, visible_files
from citewiki.store.index import fold_path
from citewiki.store.queries.pages import folded_page_paths
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.escaping import file_name
from citewiki.text.names import name_key
from citewiki.text.page_kinds import NAVIGATION
from citewiki.text.subject_keys import unmarked

_BESIDE = "evidence"


class AdoptedPages:
    """The owner's pages, as one change sees them. A vault that was not adopted has none."""

    def __init__(self, vault: Vault, view: View) -> None:
        self._vault, self._view, self._layout = vault, view, vault.layout

    def name(self, title: str, number: int = 1) -> str:
        """A file name in their style that none of their links could mean."""
        name = _styled(file_name(title), self._layout.naming)
        marks = [_BESIDE] * self._is_taken(name) + [str(number)] * (number > 1)
        return _styled(f"{name} ({' '.join(marks)})", self._layout.naming) if marks else name

    def has_file(self, name: str) -> bool:
        return fold_path(name) in self._stems

    def link(self, put: Callable[[Decision], None], drop: Callable[[Decision], None]) -> None:
        """Record which of their pages each generated one stands beside, since pages follow the ledger."""
        if not self._layout.adopted:
            return
        old, new = set(self._view.decisions(Counterpart)), set(self._counterparts())
        for decision in old - new:
            drop(decision)
        for decision in new - old:
            put(decision)

    @cached_property
    def _pages(self) -> list[FreePage]:
        return free_pages(self._vault, self._view)

    @cached_property
    def _keys(self) -> set[str]:
        return {key for page in self._pages for key in page.keys}

    @cached_property
    def _stems(self) -> set[str]:
        """Obsidian finds `[[name]]` in any folder, among sources too."""
        if not self._layout.adopted:
            return set()
        paths = {fold_path(path) for path in visible_files(self._vault.root, "") if not lies_in(path, "text")}
        paths -= folded_page_paths(self._view.index)
        return {posixpath.basename(path).removesuffix(".md") for path in paths}

    def _is_taken(self, name: str) -> bool:
        return self.has_file(name) or name_key(name.replace("_", " ")) in self._keys

    def _counterparts(self) -> Iterator[Counterpart]:
        sources = self._sources_by_name()
        for page in (page for page in self._pages if page.type not in NAVIGATION):
            subject_keys = [self._view.key_of(name) for name in (page.title, *page.aliases)]
            subject_keys += set(page.keys).difference(map(unmarked, subject_keys))
            own = {card.id for key in subject_keys if (card := self._view.card(key))}
            if page.type == SOURCE:
                named = (PurePosixPath(file).stem for file in (*page.files, *page.links) if _is_file(file))
                keys = [*page.keys, *map(name_key, named)]
                own |= set(next((sources[key] for key in keys if key in sources), ()))
            for page_id in sorted(own):
                yield Counterpart(page=page_id, path=page.path, note=page.title)

    def _sources_by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for source in self._view.sources() if any(page.type == SOURCE for page in self._pages) else ():
            about = source.metadata
            for name in {PurePosixPath(source.origin).stem, about.title, about.label} - {""}:
                found.setdefault(name_key(name), []).append(source.id)
        return found


def _is_file(target: str) -> bool:
    return "/" in target or "." in target


def _styled(name: str, naming: Naming) -> str:
    if naming == "title":
        return name
    words = regex.findall(r"[[\w+]--_]+(?:\.\w+)*", regex.sub("['’]", "", name), flags=regex.VERSION1)
    words = [word.title() if word.isalpha() and word.islower() else word for word in words]
    joined = ("_" if "_" in naming else "-").join(words) or name
    return joined.lower() if naming.islower() else joined
