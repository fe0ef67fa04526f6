"""The vault's files as Obsidian sees them."""

import os
import posixpath
from collections import defaultdict
from functools import cached_property
from pathlib import Path

import regex

from citewiki.store.index import fold_path
from citewiki.store.vault import LOG, Vault
from citewiki.store.view import View
from citewiki.text.decoding import decode_text
from citewiki.text.wikilinks import Link, find_links

_BLOCK_ID = regex.compile(r"(?:^|\s)(\^[A-Za-z0-9-]+)[ \t\r]*$", regex.MULTILINE)
_HEADING = regex.compile(r"^#{1,6}[ \t]+(.+?)(?: \^[A-Za-z0-9-]+)?[ \t\r]*$", regex.MULTILINE)


class Site:
    def __init__(self, vault: Vault, view: View) -> None:
        self.vault, self.view = vault, view
        self._anchors: dict[str, set[str]] = {}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_path: dict[str, str] = {}
        for path in _visible_files(vault.root):
            self._by_path[fold_path(path)] = path
            self._by_name[fold_path(posixpath.basename(path))].append(path)

    @cached_property
    def pages(self) -> dict[str, str]:
        """The text of each Markdown file in wiki/, but for the log."""
        paths = (path for path in self._by_path.values() if path.startswith("wiki/") and path != LOG)
        return {path: self.text(path) for path in sorted(paths) if path.lower().endswith(".md")}

    @cached_property
    def links(self) -> dict[str, list[tuple[Link, str | None]]]:
        """Each page's links, with the file that each opens."""
        return {
            path: [(link, self.resolve(link.target, path)) for link in find_links(text)]
            for path, text in self.pages.items()
        }

    def text(self, path: str) -> str:
        return decode_text((self.vault.root / path).read_bytes())

    def resolve(self, target: str, seen_from: str) -> str | None:
        if not target:
            return seen_from
        for own in map(fold_path, (f"{target}.md", target)):
            relative = posixpath.normpath(posixpath.join(fold_path(posixpath.dirname(seen_from)), own))
            if found := self._by_path.get(own.lstrip("/")) or self._by_path.get(relative):
                return found
            for path in self._by_name.get(posixpath.basename(own), ()):
                if fold_path(path).endswith(f"/{own}"):
                    return path
        return None

    def has_anchor(self, path: str, anchor: str) -> bool:
        if not anchor or not path.lower().endswith(".md"):
            return True
        if path not in self._anchors:
            text = self.pages.get(path) or self.text(path)
            self._anchors[path] = {
                *map(str.lower, _BLOCK_ID.findall(text)),
                *map(_plain, _HEADING.findall(text)),
            }
        last = anchor.rpartition("#")[2]
        return (last.lower() if last.startswith("^") else _plain(last)) in self._anchors[path]


def _plain(heading: str) -> str:
    return " ".join(regex.findall(r"\w+", fold_path(heading)))


def _visible_files(root: Path) -> list[str]:
    paths = []
    for folder, folders, names in os.walk(root):
        prefix = Path(folder).relative_to(root).as_posix().removeprefix(".")
        folders[:] = [name for name in folders if name[0] != "." and (prefix, name) != ("", "ledger")]
        paths += [posixpath.join(prefix, name) for name in names if name[0] != "."]
    return sorted(paths)
