"""Which file a link opens, as Obsidian sees it."""

import posixpath
from collections import defaultdict
from functools import cached_property
from itertools import islice
from pathlib import Path

import regex

from citewiki.store.free_pages import page_text, visible_files
from citewiki.store.index import fold_path
from citewiki.text.markdown_links import blank_markup

_BLOCK_ID = regex.compile(r"(?:^|\s)(\^[A-Za-z0-9-]+)[ \t]*$", regex.MULTILINE)
_HEADING = regex.compile(r"^[ \t>]*#{1,6}[ \t]|^.*\S.*\n(?:=+|-+)[ \t]*$", regex.MULTILINE)
_ADDRESS = regex.compile(r"\[\[[^\[\]|]*\||\]\([^()]*\)")


class Files:
    def __init__(self, root: Path, known: frozenset[str], most: int | None) -> None:
        """`known` are files that need no look-up. No more than `most` are ever listed."""
        self._root, self._known, self._most = root, known, most
        self._anchors: dict[str, set[str]] = {}

    def resolve(self, target: str, seen_from: str) -> list[str]:
        """The files that it may open, likeliest first. Obsidian does not say which namesake wins."""
        if not target:
            return [seen_from]
        if "/" in target and (exact := f"{target}.md") in self._known:
            return [exact]
        folder = posixpath.dirname(seen_from)
        for own in (f"{target}.md", target):
            paths = (own.lstrip("/"), posixpath.normpath(posixpath.join(folder, own)))
            if "/" in own and (there := [path for path in paths if self._exists(path)]):
                return there
            folded = [fold_path(path) for path in paths]
            found = [
                path
                for path in self.named(own)
                if fold_path(path) in folded or fold_path(path).endswith(f"/{folded[0]}")
            ]
            if found:
                return sorted(
                    found, key=lambda path: (fold_path(path) not in folded, path not in self._known)
                )
        return []

    def named(self, path: str) -> list[str]:
        return self._by_name.get(fold_path(posixpath.basename(path)), [])

    @property
    def are_all_listed(self) -> bool:
        return self._most is None or len(self._listing) < self._most

    def has_anchor(self, path: str, anchor: str) -> bool:
        if not anchor or not path.lower().endswith(".md") or not (self._root / path).is_file():
            return True
        if not (self._root / path).resolve().is_relative_to(self._root):
            return True  # A link in a page must not make lint read a file outside the vault.
        if path not in self._anchors:
            self._anchors[path] = _anchors(page_text(self._root, path))
        wanted = (own.lower() if own.startswith("^") else _plain(own) for own in anchor.split("#") if own)
        return self._anchors[path].issuperset(wanted)

    def _exists(self, path: str) -> bool:
        try:
            return (self._root / path).exists()
        except OSError:
            return False

    @cached_property
    def _listing(self) -> list[str]:
        return list(islice(visible_files(self._root, ""), self._most))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self._listing:
            by_name[fold_path(path.rpartition("/")[2])].append(path)
        return by_name


def _anchors(text: str) -> set[str]:
    shown, lines = blank_markup(text, links=False), text.split("\n")
    anchors = set(map(str.lower, _BLOCK_ID.findall(shown)))
    for found in _HEADING.finditer(shown):
        heading = _BLOCK_ID.sub("", lines[shown.count("\n", 0, found.start())])
        anchors |= {_plain(heading), _plain(_ADDRESS.sub("", heading))}
    return anchors


def _plain(heading: str) -> str:
    """Without spaces too, since "what's new" is also linked to as "whats-new"."""
    return regex.sub(r"[\W_]", "", fold_path(heading))
