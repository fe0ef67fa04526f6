"""A change to the ledger while it is planned. Until it is published it lives in one open transaction."""

import posixpath
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import count

from citewiki import search
from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.decisions import Decision
from citewiki.core.records.documents import Block
from citewiki.core.records.ids import sha256
from citewiki.core.records.pages import INDEX, PART, SOURCE, Page, Personal
from citewiki.core.records.sources import Source, SourceRecord
from citewiki.core.records.statements import Statement
from citewiki.pipeline.commit.lint_pages import check_up
from citewiki.pipeline.locking import IndexCare, locked
from citewiki.pipeline.pages.adopted_conventions import Neighbours
from citewiki.pipeline.task_runner import TaskFailedError, TaskRunner
from citewiki.render.layouts.page_types import lay_out
from citewiki.render.page_layout import PageLayout
from citewiki.render.user_edits.extract import extract_user_edits
from citewiki.render.user_edits.merge import as_moved, citing_only
from citewiki.render.user_edits.merge_clones import unite
from citewiki.store import ledger
from citewiki.store.codec import encode
from citewiki.store.git import pulls
from citewiki.store.history.revisions import RevisionLog
from citewiki.store.index import Index, fold_path
from citewiki.store.index.filing import Filer
from citewiki.store.journal import Journal
from citewiki.store.moved_pages import file_names_in, find_moves, page_id
from citewiki.store.queries import conflicts, decisions
from citewiki.store.schema import load_schema
from citewiki.store.view import View, restricted
from citewiki.text.conflict_markers import sides
from citewiki.text.decoding import decode_text
from citewiki.text.escaping import file_name

# Coding agents obey files of these names, so no source or subject may be given one.
_RESERVED_NAMES = frozenset({"agents", "claude", "gemini", "skill"})
_UNLINKABLE = frozenset("#^|[]")


@dataclass(frozen=True)
class LeftOut:
    """A statement that the gate kept off a page."""

    page: str
    text: str
    reason: str


class Transaction:
    def __init__(self, runner: TaskRunner, index: Index, before: Index, warnings: list[str]) -> None:
        self.runner, self.vault, self.index, self.warnings = runner, runner.vault, index, warnings
        self.schema = load_schema(self.vault.root)
        self.view, self.before = View(index), View(before)
        self.journal = Journal(self.vault)
        self.revisions = RevisionLog(self.vault)
        self.filer = Filer(index)
        self.neighbours = Neighbours(self.vault, self.view)
        self.removed: dict[str, Source] = {}
        self.dossiers: dict[str, SourceRecord] = {}
        self.texts: dict[str, tuple[Block, ...]] = {}
        self.conflicts: dict[str, Conflict | None] = {}
        self.decisions: dict[str, Decision | None] = {}
        self.dirty: set[str] = set()
        self.dropped: list[Page] = []
        self.left_out: list[LeftOut] = []
        self.failed_pages: dict[str, TaskFailedError] = {}
        """By path, the pages that stay stale because one of their tasks failed."""
        self.dropped_passages: list[tuple[str, Statement]] = []
        """What a writer took off a page with nothing in its place, each with the page's path."""
        self.harvested: dict[str, Personal] = {}
        """A person's text as it was found on each page."""
        self.moves: dict[str, str] = {}
        """The path to which a person has moved each of these pages."""
        self.versions: dict[str, list[str]] = {}
        """What merged clones hold for a page, to be read in place of its file."""
        self.vacated: set[str] = set()
        """Files that were read, and are to go unless a page has their path."""
        self._found: dict[str, str] = {}
        self._moved_paths: dict[str, str] = {}
        self._listings: dict[str, set[str]] = {}

    @property
    def is_revision(self) -> bool:
        """Whether it brings a new version of a source, and no new source."""
        if not all(map(self.before.find_source, self.dossiers)):
            return False
        return any(
            self.before.source(own).versions != new.source.versions for own, new in self.dossiers.items()
        )

    def note_failure(self, path: str, error: TaskFailedError) -> None:
        """Report a page that stays stale, unless its task saw a source that is closed to the user."""
        if restricted(self.index, self.vault.actor).hidden_sources.isdisjoint(error.task.saw):
            self.failed_pages[path] = error

    def dossier(self, source: str) -> SourceRecord:
        return self.dossiers.get(source) or self.stored(source)

    def stored(self, source: str) -> SourceRecord:
        return ledger.source_record(self.vault, source)

    def put_source(self, dossier: SourceRecord, blocks: tuple[Block, ...]) -> None:
        source = dossier.source.id
        self.dossiers[source], self.texts[source] = dossier, blocks
        search.drop(self.index, source)
        self.filer.put(dossier, blocks)

    def enter_source(self, dossier: SourceRecord, blocks: tuple[Block, ...] | None = None) -> None:
        """Put a source that needs no further step, by default with the text that it has."""
        source = dossier.source.id
        self.put_source(dossier, self._blocks(source) if blocks is None else blocks)
        search.enter(self.index, source)

    def _blocks(self, source: str) -> tuple[Block, ...]:
        return self.texts[source] if source in self.texts else ledger.blocks(self.vault, source)

    def drop_source(self, source: str) -> None:
        """Its sentences and filings go. What cites it is the caller's to take out."""
        self.removed[source] = self.dossier(source).source
        self.dossiers.pop(source, None)
        self.texts.pop(source, None)
        search.drop(self.index, source)
        self.filer.drop(source)

    def put_conflict(self, conflict: Conflict) -> None:
        self.conflicts[conflict.id] = conflict
        conflicts.put(self.index, conflict)

    def drop_conflict(self, conflict: Conflict) -> None:
        self.conflicts[conflict.id] = None
        conflicts.drop(self.index, conflict.id)

    def put_decision(self, decision: Decision) -> None:
        self.decisions[decision.id] = decision
        decisions.put(self.index, decision)

    def drop_decision(self, decision: Decision) -> None:
        self.decisions[decision.id] = None
        decisions.drop(self.index, decision.id)

    def put_page(self, page: Page) -> None:
        self.index.put_page(page)
        self.dirty.add(page.id)

    def move_page(self, page: Page, path: str) -> Page:
        """Its old file goes, and generated links follow."""
        page = replace(self.with_personal(page), path=path)
        self.put_page(page)
        if page.type == SOURCE and (dossier := self.dossier(page.of)).source.page_path != path:
            source = replace(dossier.source, page=path)
            self.dossiers[source.id] = replace(dossier, source=source)
            self.texts[source.id] = self._blocks(source.id)
            self.index.db.execute("UPDATE sources SET record = ? WHERE id = ?", (encode(source), source.id))
            self.index.touched.add(f"source:{source.id}")
        return page

    def follow_moves(self) -> None:
        """A page lives on where a person put it, unless its place is fixed or no link could name it."""
        self.moves = find_moves(self.vault, self.index)
        pages = list(filter(None, map(self.view.page, self.moves)))
        self._moved_paths = {page.path: self.moves[page.id] for page in pages}
        for page in pages:
            path = self.moves[page.id]
            if page.type in (INDEX, PART) or not _UNLINKABLE.isdisjoint(path):
                why = "its place is fixed" if page.type in (INDEX, PART) else "no link can hold # ^ | [ or ]"
                self.warnings.append(f"{path} is back at {page.path}, with your text: {why}.")
                self.put_page(self.with_personal(page))
                self.dirty.update([page.of] if page.type == PART else [])
            else:
                self.move_page(page, path)
                self.journal.originals.append(path)

    def found(self, path: str) -> str:
        """The hash of a file when this change first read it, or "" where there was none."""
        if path not in self._found:
            self.read(path)
        return self._found[path]

    def read(self, path: str) -> bytes | None:
        data = self.vault.read(path)
        self._found.setdefault(path, "" if data is None else sha256(data))
        return data

    def drop_page(self, page: Page) -> None:
        """The caller has seen, with `with_personal`, that no person's text goes with it."""
        self.index.drop_page(page)
        self.vacated.add(page.path)
        self.dropped.append(page)

    def with_personal(self, page: Page) -> Page:
        """The page with whatever a person has written in its file since citewiki last did."""
        if page.id in self.harvested:
            return page
        if versions := self.versions.get(page.id) or self._edited(page):
            old = self.before.page(page.id) or page
            text, sheet = unite(versions, old), self.sheet_before(old)
            # After a rename, an editor saves the page at a path that belongs to a redirect.
            revisions = self.revisions.of_pages(page.id, page_id(text))
            personal = extract_user_edits(text, sheet, old, revisions, self._moved_paths, self.vault.layout)
            page = replace(page, personal=personal)
            self.index.put_page(page)
        self.harvested[page.id] = page.personal
        return page

    def absorb_parts(self, page: Page, keep: frozenset[str] = frozenset()) -> Page:
        """Drop a page's further parts. What a person wrote in one moves to the page."""
        page = self.with_personal(page)
        parts = self.index.column(
            'SELECT id FROM pages WHERE "of" = ? AND type = ? ORDER BY path', page.id, PART
        )
        for part in filter(None, (self.view.page(own) for own in parts if own not in keep)):
            moved = citing_only(as_moved(self.with_personal(part).personal), page.quotes)
            page = replace(page, personal=page.personal + moved)
            self.drop_page(part)
        return page

    def free_name(self, title: str, *folders: str) -> str:
        """A file name that nothing in these folders has, whatever its capitals."""
        name = file_name(title)
        if name.casefold().endswith(".md"):
            name = f"{name[:-3]} md"
        for number in count(2 if name.casefold() in _RESERVED_NAMES else 1):
            candidate = self.neighbours.name(name, number)
            paths = [posixpath.join(folder, f"{candidate}.md") for folder in folders]
            is_taken = any(self.view.page_at(path) or self._exists(path) for path in paths)
            if not (is_taken or self.neighbours.has_file(candidate)):
                break
        return candidate

    def free_path(self, title: str, kind: str, folder: str = "") -> str:
        """For a new page of this type. `folder` is the schema's, if it names one."""
        folder = self.vault.layout.folder(kind, folder)
        return posixpath.join(folder, f"{self.free_name(title, folder)}.md")

    def sheet_before(self, page: Page) -> PageLayout:
        owner = self.before.page(page.of if page.type == PART else page.id)
        sheet = owner and lay_out(owner, self.before, self.schema)
        return (sheet and sheet.of(page.id)) or PageLayout(page, self.before, self.schema, {})

    def _edited(self, page: Page) -> list[str]:
        """The text of its file if citewiki did not leave it so, or both sides where git marked a conflict."""
        recorded = self.before.index.column("SELECT path FROM pages WHERE id = ?", page.id)
        path = self.moves.get(page.id) or next(iter(recorded), page.path)
        if not recorded and self.before.page_at(path):
            return []
        if page.id not in self.moves and path in self.moves.values():
            return []
        self.vacated |= {path, *recorded}
        data = self.read(path)
        is_edited = data and data.strip() and sha256(data) != page.printed.digest
        return sides(decode_text(data)) if data and is_edited else []

    def _exists(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        if folder not in self._listings:
            names = "/".join(file_names_in(self.vault.root / folder))
            self._listings[folder] = set(fold_path(names).split("/"))
        return fold_path(name) in self._listings[folder]


@contextmanager
def open_transaction(
    runner: TaskRunner, *, care: IndexCare = "update", may_upgrade: bool = True
) -> Iterator[Transaction]:
    """Leaving this without `publish` changes nothing, except that an older format is upgraded first.

    A dry run must not even do that. Two clones that wait to be joined are upgraded as they are joined.
    """
    upgrade_warnings = []
    if may_upgrade and runner.vault.is_outdated and not pulls.is_half_merged(runner.vault):
        from citewiki.pipeline.upgrade.commit import upgrade

        runner.report("Upgrading the vault")
        upgrade_warnings = upgrade(runner.vault, care)
    with (
        locked(runner.vault, lambda p: runner.report(p.stage, p.done, p.total), index=care) as warnings,
        closing(Index(runner.vault)) as index,
        closing(Index(runner.vault)) as before,
    ):
        warnings += upgrade_warnings
        index.begin()
        runner.used.clear()
        runner.repliers.clear()
        transaction = Transaction(runner, index, before, warnings)
        if care == "update":
            transaction.follow_moves()
        yield transaction
    transaction.warnings += check_up(runner.vault, transaction.journal.digests)
