"""Withdrawing all that saw the erased sources, or is named after them."""

import secrets
from collections.abc import Iterator
from dataclasses import replace

from citewiki.core.records.decisions import Decision, Erasure
from citewiki.core.records.ids import derive_id
from citewiki.core.records.leftovers import LEFT_OVER, STALE
from citewiki.core.records.pages import (
    COMPARISON,
    INDEX,
    OVERVIEW,
    PART,
    QUERY,
    REDIRECT,
    SOURCE,
    THEME,
    Note,
    Page,
)
from citewiki.core.records.statements import heading_keys
from citewiki.operations.curate.mark import guess_conflicts
from citewiki.pipeline.commit.summary import NEW_THEME, Learned
from citewiki.pipeline.pages.apply_decisions import refile
from citewiki.pipeline.pages.assign import update_subject_pages
from citewiki.pipeline.pages.prune import withdraw_statements
from citewiki.pipeline.pages.withdraw import retire_page, retire_unfounded_pages, withdraw_sources
from citewiki.pipeline.transaction import Transaction
from citewiki.render.user_edits.notes import SECTION_END, for_another_page
from citewiki.store.queries import conflicts
from citewiki.store.queries.names import joining_sources
from citewiki.store.queries.pages import page_ids_by_path
from citewiki.store.view import View
from citewiki.text.phrase_matcher import PhraseMatcher

NAMELESS = "Kept notes"


class Withdrawal:
    def __init__(self, transaction: Transaction, ids: set[str], traces: PhraseMatcher) -> None:
        self._transaction, self._ids, self._traces = transaction, ids, traces
        self.titles: set[str] = set()
        """Under which the log lists what went."""
        self.links: set[str] = set()
        """To the themes, answers and sections that went. Their titles may be in a writer's own words."""
        self.decisions: list[Decision] = []
        self.unsteered: list[str] = []
        """The pages that lose their standing instruction."""

    def run(self) -> None:
        transaction = self._transaction
        for page in every_page(transaction.view):
            if page.type in (QUERY, THEME, COMPARISON) and self._rests_on_them(page):
                self._retire(page)
                self.links.add(page.path.removesuffix(".md"))
                if page.type == THEME:
                    self.titles.add(str(Learned(NEW_THEME, page.title, page.path, ())))
        withdraw_sources(transaction, sorted(filter(transaction.view.find_source, self._ids)))
        self._drop_joins()
        self._drop_decisions()
        update_subject_pages(transaction)
        self._drop_conflicts()
        retire_unfounded_pages(transaction)
        for page in every_page(transaction.view):
            if (unaware := self._unaware(page)) != page:
                transaction.put_page(unaware)
        retire_unfounded_pages(transaction)
        for page in every_page(transaction.view):
            self._unname(page)

    def _has_seen(self, saw: tuple[str, ...], *texts: str) -> bool:
        return not self._ids.isdisjoint(saw) or self._traces.are_in(*texts)

    def _rests_on_them(self, page: Page) -> bool:
        members = tuple(own.removeprefix("source:") for own in page.members if page.type == COMPARISON)
        return self._has_seen(page.saw + members, page.title, *page.searches)

    def _retire(self, page: Page) -> None:
        self.titles.add(page.title)
        retire_page(self._transaction, page)
        if left := self._transaction.view.page(page.id):
            self._rehouse(left)

    def _drop_joins(self) -> None:
        transaction = self._transaction
        for source in filter(transaction.view.find_source, joining_sources(transaction.index)):
            dossier = transaction.source_record(source)
            joins = tuple(own for own in dossier.joins if not self._has_seen(own.saw, own.subject))
            if joins != dossier.joins:
                transaction.put_searchable_source(replace(dossier, joins=joins))

    def _drop_decisions(self) -> None:
        for decision in self._transaction.view.decisions(Decision):
            stored = decision.to_stored()
            has_seen = self._has_seen(stored.saw, *stored.about, stored.value, stored.summary)
            if has_seen and not isinstance(decision, Erasure):
                self.decisions.append(decision)
                self.titles.add(decision.summary)
                self._transaction.drop_decision(decision)
        refile(self._transaction, self.decisions)

    def _drop_conflicts(self) -> None:
        transaction, sides = self._transaction, set()
        for own in conflicts.find_all(transaction.view):
            if self._has_seen(own.saw, own.question):
                transaction.drop_conflict(own)
                sides |= {side.source for side in own.sides}
        gone = (
            conflicts.find(transaction.before, own)
            for own, now in transaction.changes.conflicts.items()
            if not now
        )
        self.titles |= {own.question for own in gone if own}
        if sides:
            guess_conflicts(transaction, sorted(sides))

    def _unaware(self, page: Page) -> Page:
        has_seen = {item.id for item in page.statements if self._has_seen(item.saw, *item.wordings)}
        if has_seen:
            page = replace(withdraw_statements(page, has_seen, page.quotes), brief=STALE)
        if self._traces.are_in(page.instruction):
            self.unsteered.append(page.title)
            page = replace(page, instruction="")
        old = self._transaction.before.page(page.id) or page
        was_planned_with_them = any(self._has_seen(own.saw) for own in old.statements)
        lost_headings = heading_keys(old.statements) - heading_keys(page.statements)
        for section in _sections(old) - _sections(page):
            self.links.add(f"{old.path.removesuffix('.md')}#{section}")
        notes = (self._without_anchors(note, lost_headings) for note in page.personal.notes)
        return replace(
            page,
            tags=() if was_planned_with_them else self._untold(page.tags),
            aliases=page.aliases if page.keys or page.type == SOURCE else self._untold(page.aliases),
            members=self._untold(page.members),
            saw=tuple(source for source in page.saw if source not in self._ids),
            personal=replace(page.personal, notes=tuple(map(self._without_names, notes))),
        )

    def _without_anchors(self, note: Note, lost_headings: set[str]) -> Note:
        """The key of a heading holds its words, which a writer may have taken from the sources."""

        def tells(*keys: str) -> bool:
            return not lost_headings.isdisjoint(keys) or self._traces.are_in(*keys)

        if tells(note.after, note.section):
            note = replace(note, after=SECTION_END, section="")
        replaces = (f"#{derive_id(key)}" if tells(key) else key for key in note.replaces)
        return replace(note, replaces=tuple(replaces))

    def _without_names(self, note: Note) -> Note:
        """A person's cell is placed by the generated names of its row and its columns."""
        columns = [
            " " * number if self._traces.are_in(name) else name for number, name in enumerate(note.columns, 1)
        ]
        return replace(note, row="" if self._traces.are_in(note.row) else note.row, columns=tuple(columns))

    def _untold(self, texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(own for own in texts if not self._traces.are_in(own))

    def _unname(self, page: Page) -> None:
        """Old links to such a page stop working, since a redirect would hold the name."""
        transaction = self._transaction
        has_subject = bool(page.keys and transaction.view.subject(page.of))
        was_theirs = bool(page.keys and transaction.before.subject(page.of))
        if page.type in (INDEX, OVERVIEW, PART, SOURCE):
            return
        if has_subject and self._traces.are_in(page.path):
            folder = transaction.schema.page_type(page.type).folder
            transaction.move_page(page, transaction.paths.free_path(page.title, page.type, folder))
        elif not has_subject and (
            was_theirs or self._traces.are_in(page.id, page.title, page.path, *page.keys)
        ):
            if page.type == REDIRECT:
                transaction.mark_dirty([page.of])
            self._retire(page)

    def _rehouse(self, page: Page) -> None:
        """A person's text moves to a page whose title, path and id tell nothing."""
        transaction = self._transaction
        for redirect in transaction.view.pages_of(page.id, REDIRECT):
            page = replace(page, personal=page.personal + for_another_page(redirect.personal))
            transaction.drop_page(redirect)
        transaction.drop_page(page)
        path = transaction.paths.free_path(NAMELESS, LEFT_OVER, "notes")
        new = Page(
            derive_id(secrets.token_hex()),
            LEFT_OVER,
            path,
            NAMELESS,
            personal=for_another_page(page.personal),
        )
        transaction.files.skip_file(new)
        transaction.put_page(self._unaware(new))


def _sections(page: Page) -> set[str]:
    return {statement.section for statement in page.statements} - {""}


def every_page(view: View) -> Iterator[Page]:
    """Each as it is when its turn comes."""
    return filter(None, map(view.page, page_ids_by_path(view.index)))
