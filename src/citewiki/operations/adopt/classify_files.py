"""Telling a wiki's pages from its sources. In doubt a file is no source, since prose is never evidence."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import regex

from citewiki import convert
from citewiki.core.records.layout import SCHEMA_NAMES, Layout, lies_in
from citewiki.store.free_pages import FreeLinks, FreePage, read_free_page, visible_files
from citewiki.store.index import fold_path
from citewiki.store.vault import COPIES
from citewiki.text.page_kinds import NAVIGATION, known_kind

_RAW = regex.compile(r"(?i)(?:.*[\W_])?(?:raw|originals?|inbox|clippings)(?:[\W_].*)?")
_READING = regex.compile(r"(?i).*(?:documents|transcripts|pdfs|material|library|input).*")
_TOOLING = regex.compile(r"(?i)[\W_\d]*(?:templates?|scripts|tools|skills|prompts|outputs?|exports?)")
_NO_DOCUMENT = regex.compile(r"(?i).*\.(?:json|ya?ml|toml|lock)|(?:licen[sc]e|requirements|llms)\b.*")
_WOVEN_SHARE = 1 / 3


@dataclass
class Sorted:
    pages: list[FreePage] = field(default_factory=list)
    page_places: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    apart: list[str] = field(default_factory=list)


class Sorter:
    """It judges each folder at the top or in `home`, and each loose file there, as a whole."""

    def __init__(self, root: Path, known: Layout) -> None:
        self._known = known
        self._places: dict[str, list[str]] = defaultdict(list)
        self._notes: dict[str, FreePage] = {}
        for path in visible_files(root, ""):
            if self._is_candidate(path) and not (root / path).is_symlink():
                note = read_free_page(root, path, known) if path.lower().endswith(".md") else None
                if not (note and note.is_generated):
                    self._places[self._place(path)].append(path)
                    self._notes |= {path: note} if note else {}
        links = FreeLinks(list(self._notes.values()))
        self.leads_to = {
            path: {own.path for target in note.links if (own := links.open(target, path))} - {path}
            for path, note in self._notes.items()
        }
        self._linked = set[str]().union(*self.leads_to.values())
        self._cited = {
            fold_path(posixpath.basename(file)) for note in self._notes.values() for file in note.files
        }
        self._has_raw = any(
            _RAW.fullmatch(posixpath.basename(own)) for own in self._places if own not in self._notes
        )

    def sort(self) -> Sorted:
        found = Sorted()
        for place, paths in sorted(self._places.items()):
            notes = [self._notes[path] for path in paths if path in self._notes]
            documents = [path for path in paths if _is_document(path)]
            name = "" if place in paths else posixpath.basename(place)
            if _TOOLING.fullmatch(name) and not self._in_home(place, notes):
                found.apart.append(place)
            elif _RAW.fullmatch(name) or self._are_sources(place, name, notes, documents):
                found.sources.append(place)
            elif notes and self._are_pages(place, name, notes):
                found.pages += notes
                found.page_places.append(place)
                found.sources += documents
            elif notes or documents:
                found.apart.append(place)
        return found

    def _is_candidate(self, path: str) -> bool:
        known = self._known
        is_schema = posixpath.basename(path).casefold() in SCHEMA_NAMES and self._place(path) == path
        return not (is_schema or lies_in(path, "text", COPIES, known.log, known.subschemas, *known.sources))

    def _place(self, path: str) -> str:
        return "/".join(path.split("/")[: 2 if self._known.home and lies_in(path, self._known.home) else 1])

    def _in_home(self, place: str, notes: Sequence[FreePage]) -> bool:
        """`wiki/tools/` holds pages on tools, if anything links to them."""
        return lies_in(place, self._known.home) and any(note.path in self._linked for note in notes)

    def _are_sources(self, place: str, name: str, notes: Sequence[FreePage], documents: list[str]) -> bool:
        if not notes:
            return bool(documents) and (not name or self._is_reading(name) or self._are_cited(documents))
        is_summary = any(note.files and not note.files[0].startswith("http") for note in notes)
        if self._is_woven(notes) or is_summary or any(note.type in NAVIGATION for note in notes if not name):
            return False
        if self._known.home and lies_in(place, self._known.home):
            return False
        is_clipping = not name and bool(notes[0].files) and notes[0].type == "page"
        is_linked = any(note.path in self._linked for note in notes)
        is_reading = self._is_reading(name) and not (self._has_raw and is_linked)
        return is_clipping or is_reading or self._are_cited([note.path for note in notes])

    def _are_pages(self, place: str, name: str, notes: Sequence[FreePage]) -> bool:
        home = self._known.home
        if not name or (home and lies_in(place, home)) or known_kind(name):
            return True
        leads_home = any(lies_in(own, home) for note in notes for own in self.leads_to[note.path])
        return leads_home or any(note.path in self._linked for note in notes if not home)

    def _is_woven(self, notes: Sequence[FreePage]) -> bool:
        return sum(bool(self.leads_to[note.path]) for note in notes) >= _WOVEN_SHARE * len(notes)

    def _is_reading(self, name: str) -> bool:
        return known_kind(name) == "source" or bool(_READING.fullmatch(name))

    def _are_cited(self, paths: list[str]) -> bool:
        return any(fold_path(posixpath.basename(path)) in self._cited for path in paths)


def _is_document(path: str) -> bool:
    name = PurePosixPath(path).name
    is_other = name.lower().endswith(".md") or convert.is_code(name) or convert.is_picture(name)
    return convert.is_known(name) and not is_other and not _NO_DOCUMENT.fullmatch(name)
