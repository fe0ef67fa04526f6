"""The wiki as rules see it. A generated page that nobody has touched is hashed, and never parsed."""

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

import regex

from citewiki.core.records.ids import sha256
from citewiki.core.records.pages import INDEX, PART
from citewiki.operations.lint.rules.files import Files
from citewiki.render.user_edits.merge import fingerprint
from citewiki.store import ledger
from citewiki.store.free_pages import FreePage, free_pages, page_files, page_text
from citewiki.store.moved_pages import find_moves
from citewiki.store.queries.links import all_link_targets, links_to, page_ids_reading_sources
from citewiki.store.queries.lint import PageEntry, page_entries, source_text_paths
from citewiki.store.queries.names import page_ids_by_key
from citewiki.store.schema import Schema, SchemaError, load_schema
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.frontmatter import Properties, split_properties
from citewiki.text.markdown_links import Link, find_links

_MOST_FILES_AT_COMMIT = 20_000


class Site:
    def __init__(self, vault: Vault, view: View, scope: Collection[str] | None = None) -> None:
        """With a `scope`, these pages are all that is looked at."""
        self.vault, self.view, self.scope, self.layout = vault, view, scope, vault.layout
        self.schema, self.schema_error = Schema(), None
        try:
            self.schema = load_schema(vault.root)
        except SchemaError as error:
            self.schema_error = error

    @cached_property
    def entries(self) -> dict[str, PageEntry]:
        """The generated pages, by path."""
        if self.view.is_restricted:
            pages = self.view.pages() if self.scope is None else map(self.view.page_at, self.scope)
            return {
                p.path: PageEntry(p.id, p.type, p.path, p.title, p.of, p.tags, bool(p.statements))
                for p in pages
                if p
            }
        return {entry.path: entry for entry in page_entries(self.view.index, self.scope)}

    @cached_property
    def by_id(self) -> dict[str, PageEntry]:
        return {entry.id: entry for entry in self.entries.values()}

    @cached_property
    def subjects(self) -> dict[str, PageEntry]:
        """Each name key that has a page."""
        if self.view.is_restricted:
            return {key: self.entries[page.path] for page in self.view.pages() for key in page.keys}
        return {key: self.by_id[page] for key, page in page_ids_by_key(self.view.index).items()}

    @cached_property
    def paths(self) -> frozenset[str]:
        """The pages on disk, whoever wrote them. A generated one counts wherever a person has put it."""
        if not self.view.can_show_files:
            return frozenset()
        if self.scope is not None:
            return frozenset(self.scope)
        found = frozenset(page_files(self.vault))
        outside = (path for path in self.entries.keys() - found if not self.layout.is_page(path))
        return found.union(path for path in outside if self.vault.file(path).is_file())

    @cached_property
    def texts(self) -> dict[str, str]:
        """The pages of which the index cannot tell all: those with a person's text, or a broken link."""
        paths = sorted(path for path in self.paths if path in self._doubted or not self.is_as_printed(path))
        return {
            path: page_text(self.vault.root, path) for path in paths if (self.vault.root / path).is_file()
        }

    @cached_property
    def notes(self) -> set[str]:
        """The pages that citewiki did not generate."""
        return self.texts.keys() - self.entries.keys()

    @cached_property
    def properties(self) -> dict[str, Properties]:
        return {path: split_properties(text)[0] for path, text in self.texts.items()}

    @cached_property
    def links(self) -> dict[str, list[tuple[Link, list[str]]]]:
        """The links in `texts`, with the files that each may open."""
        return {
            path: [(link, self.files.resolve(link.target, path)) for link in find_links(text)]
            for path, text in self.texts.items()
        }

    @cached_property
    def files(self) -> Files:
        return Files(self.vault.root, self.paths, None if self.scope is None else _MOST_FILES_AT_COMMIT)

    @cached_property
    def free(self) -> dict[str, FreePage]:
        """An adopted wiki's own pages. A commit touches none."""
        pages = free_pages(self.vault, self.view) if self.scope is None else ()
        return {page.path: page for page in pages}

    @cached_property
    def moves(self) -> dict[str, str]:
        """The new path of each page that a person has moved, by its old one."""
        if self.scope is not None or self.paths.issuperset(self.entries):
            return {}
        return {self.by_id[page].path: path for page, path in find_moves(self.vault, self.view.index).items()}

    @cached_property
    def damaged_texts(self) -> dict[str, str]:
        """The source of each file in text/ that is gone, or has lost a block that citations may open."""
        text_paths = source_text_paths(self.view.index) if self.scope is None else {}
        return {path: source for source, path in text_paths.items() if not self._has_its_blocks(source, path)}

    def generated_lines(self, path: str) -> set[int]:
        page = self.view.page_at(path) if path in self.entries else None
        marks = set(page.printed.lines.split()) if page else set()
        lines = enumerate(self.texts[path].split("\n"), 1)
        return {number for number, line in lines if marks and fingerprint(line) in marks}

    def line_of(self, path: str, words: str) -> int:
        """Where these words start, as far as they are found."""
        file = (self.vault.root / path).resolve()
        if not self.view.can_show_files or not file.is_relative_to(self.vault.root) or not file.is_file():
            return 1
        text, start = page_text(self.vault.root, path), regex.findall(r"\w+", words)[:5]
        found = regex.search(r"(?:\[\[[^\]|]*\||\W)+".join(start), text)
        return text.count("\n", 0, found.start()) + 1 if found else 1

    def is_as_printed(self, path: str) -> bool:
        """Whether all of this page's file is generated."""
        entry = self.entries.get(path)
        if entry is None or not entry.digest:
            return False
        try:
            with open(f"{self.vault.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123 - twice as quick
                return sha256(file.read()) == entry.digest
        except FileNotFoundError:
            return False

    @cached_property
    def _doubted(self) -> set[str]:
        """Pages whose links the index does not hold, or that link to something broken."""
        if self.scope is not None:
            return set()
        index = self.view.index
        gone = all_link_targets(index) - self.paths - {self.layout.log}
        ids = {INDEX, *page_ids_reading_sources(index, self.damaged_texts.values())}
        ids.update(page_id for page_id, _ in links_to(index, gone))
        return {path for path, own in self.entries.items() if (own.of if own.type == PART else own.id) in ids}

    def _has_its_blocks(self, source: str, path: str) -> bool:
        text, record = f"{self.vault.root}/{path}", f"{self.vault.root}/{ledger.path('texts', source)}"
        try:
            blocks = re.findall(rb'"id":"(\w+)"', Path(record).read_bytes())
            return set(re.findall(rb"\^(\w+)", Path(text).read_bytes())).issuperset(blocks)
        except FileNotFoundError:
            return False
