"""Withdrawing all that saw the erased sources, or is named after them."""

import secrets
from collections.abc import Iterator
from dataclasses import replace

from citewiki.compile.change import Change
from citewiki.compile.deciding import refile
from citewiki.compile.learned import NEW_THEME, Learned
from citewiki.compile.pruning import without_statements
from citewiki.compile.settle import settle_subjects
from citewiki.compile.withdraw import retire, retire_groundless, take_out
from citewiki.curate.marking import guess_conflicts
from citewiki.pages.weave import SECTION_END, as_moved
from citewiki.records.decisions import Decision
from citewiki.records.ids import derive_id
from citewiki.records.leftovers import LEFT_OVER, STALE
from citewiki.records.pages import (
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
from citewiki.records.statements import heading_keys
from citewiki.store import conflicts, decisions
from citewiki.store.erasures import ERASE
from citewiki.store.view import View
from citewiki.text.traces import Traces

NAMELESS = "Kept notes"


class Withdrawal:
    def __init__(self, change: Change, ids: set[str], traces: Traces) -> None:
        self._change, self._ids, self._traces = change, ids, traces
        self.titles: set[str] = set()
        """Under which the log lists what went."""
        self.links: set[str] = set()
        """To the themes, answers and sections that went. Their titles may be in a writer's own words."""
        self.decisions: list[Decision] = []
        self.unsteered: list[str] = []
        """The pages that lose their standing instruction."""

    def run(self) -> None:
        change = self._change
        for page in every_page(change.view):
            if page.type in (QUERY, THEME, COMPARISON) and self._rests_on_them(page):
                self._retire(page)
                self.links.add(page.path.removesuffix(".md"))
                if page.type == THEME:
                    self.titles.add(str(Learned(NEW_THEME, page.title, page.path, ())))
        take_out(change, sorted(filter(change.view.find_source, self._ids)))
        self._drop_joins()
        self._drop_decisions()
        settle_subjects(change)
        self._drop_conflicts()
        retire_groundless(change)
        for page in every_page(change.view):
            if (unaware := self._unaware(page)) != page:
                change.put_page(unaware)
        retire_groundless(change)
        for page in every_page(change.view):
            self._unname(page)

    def _has_seen(self, saw: tuple[str, ...], *texts: str) -> bool:
        return not self._ids.isdisjoint(saw) or self._traces.are_in(*texts)

    def _rests_on_them(self, page: Page) -> bool:
        members = tuple(own.removeprefix("source:") for own in page.members if page.type == COMPARISON)
        return self._has_seen(page.saw + members, page.title, *page.searches)

    def _retire(self, page: Page) -> None:
        self.titles.add(page.title)
        retire(self._change, page)
        if left := self._change.view.page(page.id):
            self._rehouse(left)

    def _drop_joins(self) -> None:
        change = self._change
        for source in filter(
            change.view.find_source, change.index.column("SELECT DISTINCT source FROM joins")
        ):
            dossier = change.dossier(source)
            joins = tuple(own for own in dossier.joins if not self._has_seen(own.saw, own.subject))
            if joins != dossier.joins:
                change.enter_source(replace(dossier, joins=joins))

    def _drop_decisions(self) -> None:
        for own in decisions.every(self._change.view):
            if own.kind != ERASE and self._has_seen(own.saw, *own.about, own.value, own.summary):
                self.decisions.append(own)
                self.titles.add(own.summary)
                self._change.drop_decision(own)
        refile(self._change, self.decisions)

    def _drop_conflicts(self) -> None:
        change, sides = self._change, set()
        for own in conflicts.every(change.view):
            if self._has_seen(own.saw, own.question):
                change.drop_conflict(own)
                sides |= {side.source for side in own.sides}
        gone = (conflicts.find(change.before, own) for own, now in change.conflicts.items() if not now)
        self.titles |= {own.question for own in gone if own}
        if sides:
            guess_conflicts(change, sorted(sides))

    def _unaware(self, page: Page) -> Page:
        has_seen = {item.id for item in page.statements if self._has_seen(item.saw, *item.wordings)}
        if has_seen:
            page = replace(without_statements(page, has_seen, page.quotes), brief=STALE)
        if self._traces.are_in(page.instruction):
            self.unsteered.append(page.title)
            page = replace(page, instruction="")
        old = self._change.before.page(page.id) or page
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
        change = self._change
        has_subject = bool(page.keys and change.view.subject(page.of))
        was_theirs = bool(page.keys and change.before.subject(page.of))
        if page.type in (INDEX, OVERVIEW, PART, SOURCE):
            return
        if has_subject and self._traces.are_in(page.path):
            folder = change.schema.page_type(page.type).folder
            change.move_page(page, change.free_path(page.title, page.type, folder))
        elif not has_subject and (
            was_theirs or self._traces.are_in(page.id, page.title, page.path, *page.keys)
        ):
            if page.type == REDIRECT:
                change.dirty.add(page.of)
            self._retire(page)

    def _rehouse(self, page: Page) -> None:
        """A person's text moves to a page whose title, path and id tell nothing."""
        change = self._change
        for redirect in change.view.pages_of(page.id, REDIRECT):
            page = replace(page, personal=page.personal + as_moved(redirect.personal))
            change.drop_page(redirect)
        change.drop_page(page)
        path = change.free_path(NAMELESS, LEFT_OVER, "notes")
        new = Page(
            derive_id(secrets.token_hex()), LEFT_OVER, path, NAMELESS, personal=as_moved(page.personal)
        )
        change.harvested[new.id] = new.personal
        change.put_page(self._unaware(new))


def _sections(page: Page) -> set[str]:
    return {statement.section for statement in page.statements} - {""}


def every_page(view: View) -> Iterator[Page]:
    """Each as it is when its turn comes."""
    return filter(None, map(view.page, view.index.column("SELECT id FROM pages ORDER BY path")))
