"""The pages of an adopted wiki that its owner, or their agent, writes. citewiki only reads them."""

import os
import posixpath
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

import regex

from citewiki.core.records.layout import Layout, lies_in
from citewiki.store.codec import decode, encode
from citewiki.store.index import fold_path
from citewiki.store.read_only import cache_folder
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.decoding import decode_text
from citewiki.text.names import name_key
from citewiki.text.page_kinds import WAYS_IN, kind_named, known_kind
from citewiki.text.properties import Properties, split_properties
from citewiki.text.sentences import one_line
from citewiki.text.wikilinks import find_links

_TITLE = regex.compile(r"\A(?:[ \t]*\n)*#[ \t]+(.+)")
_ORIGIN_KEYS = ("source", "sources", "source_file", "source_path", "raw", "file", "original", "origin")
_FILE_IN_CODE = regex.compile(r"`([^`\n]*/[^`\n/]+\.\w{2,5})`")


@dataclass(frozen=True)
class FreePage:
    path: str
    title: str
    type: str
    aliases: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    """Their targets, as written."""
    files: tuple[str, ...] = ()
    """What it names as its sources, in its properties or as a path in code."""
    is_generated: bool = False

    @property
    def keys(self) -> list[str]:
        stem = PurePosixPath(self.path).stem
        names = (stem, stem.replace("_", " "), self.title, *self.aliases)
        return [key for key in dict.fromkeys(map(name_key, names)) if key]


class FreeLinks:
    """Which of these pages a link means: by path or file name in any case, or else by title or alias."""

    def __init__(self, pages: Sequence[FreePage]) -> None:
        self._by_key = {key: page for page in reversed(pages) for key in page.keys}
        self._by_end: dict[str, FreePage] = {}
        for page in sorted(pages, key=lambda page: page.path.count("/")):
            parts = fold_path(page.path).removesuffix(".md").split("/")
            for start in range(len(parts)):
                self._by_end.setdefault("/".join(parts[start:]), page)

    def open(self, target: str, seen_from: str) -> FreePage | None:
        path = fold_path(target).removesuffix(".md")
        beside = posixpath.normpath(posixpath.join(fold_path(posixpath.dirname(seen_from)), path))
        by_name = None if "/" in target else self._by_key.get(name_key(target))
        return self._by_end.get(beside) or self._by_end.get(path.lstrip("/")) or by_name


def visible_files(root: Path, *places: str) -> Iterator[str]:
    """The files at or under these places, without hidden ones, links and the ledger."""
    for place in places:
        if (root / place).is_file():
            yield place
        for folder, folders, names in os.walk(root / place):
            prefix = Path(folder).relative_to(root).as_posix().removeprefix(".")
            barred = ("node_modules", "" if prefix else "ledger")
            folders[:] = sorted(name for name in folders if name[0] != "." and name not in barred)
            yield from (posixpath.join(prefix, name) for name in sorted(names) if name[0] != ".")


def page_files(vault: Vault) -> list[str]:
    """Every page on disk, whoever wrote it, without citewiki's log and links that lead out of the vault."""
    layout = vault.layout
    paths = visible_files(vault.root, *layout.pages)
    pages = {path for path in paths if layout.is_page(path)} - {layout.log}
    return sorted(_inside(vault.root, pages))


def _inside(root: Path, paths: Iterable[str]) -> Iterator[str]:
    """Those that no link leads out of the root. Resolving is slow, so it is done once for each folder."""
    resolve = cache(os.path.realpath)
    for path in paths:
        file = f"{root}/{path}"
        place = file if os.path.islink(file) else posixpath.dirname(file)  # noqa: PTH114 - far faster
        if f"{resolve(place)}{os.sep}".startswith(f"{root}{os.sep}"):
            yield path


def free_stamps(vault: Vault, view: View) -> dict[str, str]:
    """For each free page, what changes when it does. Nobody knows whose words one holds, so a
    restricted view has none."""
    if view.hidden_sources or not vault.layout.adopted:
        return {}
    own = set(view.index.column("SELECT folded_path FROM pages"))
    files = {path: vault.root / path for path in page_files(vault) if fold_path(path) not in own}
    statuses = {path: file.lstat() for path, file in files.items() if not file.is_symlink()}
    # A program can set the modification time back, but not the time of the last change of status.
    return {
        path: f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
        for path, status in statuses.items()
    }


def free_pages(vault: Vault, view: View) -> list[FreePage]:
    """Only those that changed since the last call are read."""
    if not (stamps := free_stamps(vault, view)):
        return []
    with closing(sqlite3.connect(cache_folder(vault) / "free-pages.sqlite", timeout=60)) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS pages (path TEXT PRIMARY KEY, stamp TEXT, record BLOB)")
        kept = {(path, stamp): record for path, stamp, record in db.execute("SELECT * FROM pages")}
        for path, stamp in stamps.items() - kept.keys():
            kept[path, stamp] = encode(read_free_page(vault.root, path, vault.layout))
            db.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?)", (path, stamp, kept[path, stamp]))
    pages = (decode(FreePage, kept[own]) for own in stamps.items())
    return [page for page in pages if not page.is_generated]


def page_text(root: Path, path: str) -> str:
    return regex.sub(r"\r\n?", "\n", decode_text((root / path).read_bytes()))


def read_free_page(root: Path, path: str, layout: Layout) -> FreePage:
    text = page_text(root, path)
    properties, body = split_properties(text)
    heading = _TITLE.match(body)
    titles = (*properties.get("title", ()), *(heading.groups() if heading else ()), PurePosixPath(path).stem)
    files = [own.strip("[]").partition("|")[0] for key in _ORIGIN_KEYS for own in properties.get(key, ())]
    return FreePage(
        path,
        one_line(regex.sub(r"\[\[(?:[^\]|]*\|)?|\]\]|\*\*|`", "", titles[0])),
        _type(path, properties, layout),
        _aliases(properties),
        tuple(dict.fromkeys(link.target for link in find_links(text) if link.target)),
        tuple(dict.fromkeys([*files, *_FILE_IN_CODE.findall(body)])),
        "citewiki" in properties,
    )


def _aliases(properties: Properties) -> tuple[str, ...]:
    values = [*properties.get("aliases", ()), *properties.get("alias", ())]
    names = values[0].split(",") if len(values) == 1 else values
    return tuple(filter(None, (one_line(name.strip("[]")) for name in names)))


def _type(path: str, properties: Properties, layout: Layout) -> str:
    file = PurePosixPath(path)
    is_at_top = posixpath.dirname(path) in ("", layout.home)
    by_name = known_kind(file.stem) if file.stem.strip("_").isalpha() else ""
    if by_name in WAYS_IN and (is_at_top or name_key(file.stem.strip("_")) == "index"):
        return by_name
    folder = "" if is_at_top else layout.in_home(path) if lies_in(path, layout.home) else path
    named = [*properties.get("type", ()), *properties.get("kind", ()), folder.partition("/")[0]]
    return kind_named(named[0]) or "page"
