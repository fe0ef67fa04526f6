"""Staging the file and the record of each page that a change touched."""

from dataclasses import dataclass, field, replace
from functools import cache, partial

from citewiki import search
from citewiki.compile.change import Change
from citewiki.compile.pruning import without_dead_blocks
from citewiki.compile.rendering import render
from citewiki.pages.anchors import reanchored
from citewiki.pages.fragments import digest, personal_fragments, revision_id
from citewiki.pages.moved_links import relinked
from citewiki.pages.orphaned_edits import (
    with_tables_of_their_own,
    without_former_copies,
    without_former_sentences,
)
from citewiki.pages.overview import overview_page
from citewiki.pages.sheet import Sheet
from citewiki.pages.weave import citing_only, fingerprint, generated_fragments, weave, write_page
from citewiki.records.ids import sha256
from citewiki.records.pages import INDEX, OVERVIEW, PART, UNLISTED, Page, Printed
from citewiki.records.revisions import Revision
from citewiki.store import ledger, log, revisions
from citewiki.store.codec import encode_file
from citewiki.store.index import EACH, listed


@dataclass
class PageChanges:
    """Paths of pages, without the indexes and the log."""

    created: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


def print_pages(change: Change, *, dated: bool) -> PageChanges:
    dirty = change.dirty | change.index.dependents()
    press, layout = _Press(change, dirty, dated=dated), change.vault.layout
    for done, page_id in enumerate(sorted(dirty)):
        change.desk.report("Writing pages", done, len(dirty))
        if (page := change.view.page(page_id)) and page.type not in (PART, OVERVIEW, INDEX):
            press.print_page(page)
    if overview := change.view.page(OVERVIEW) or (change.dossiers and overview_page(layout)):
        press.print_page(overview)
    press.print_page(change.view.page(INDEX) or Page(INDEX, INDEX, layout.index, "Index"))
    press.clear_away()
    revisions.stage(change.journal, press.revisions)
    return PageChanges(*map(sorted, (press.changes.created, press.changes.updated, press.changes.removed)))


class _Press:
    def __init__(self, change: Change, dirty: set[str], *, dated: bool) -> None:
        self._change, self._dirty, self._dated = change, dirty, dated
        self.changes = PageChanges()
        self.revisions: list[Revision] = []
        paths = f"SELECT id, path FROM pages WHERE id IN {EACH}", (listed(change.dirty),)
        now = dict(change.index.db.execute(*paths))
        moved = {old: now.get(own) for own, old in change.before.index.db.execute(*paths)}
        gone = [own.path for own in change.dropped] + [own.text_path for own in change.removed.values()]
        self._links = {
            old: new for old, new in (dict.fromkeys(gone) | moved).items() if not change.view.page_at(old)
        }
        """Where the links to each vacated path must lead now, if anywhere."""

    def print_page(self, page: Page) -> None:
        change = self._change
        page = change.with_personal(page)
        if page.type in (INDEX, OVERVIEW):  # They may be new, and the index lists the overview.
            change.index.put_page(page)
        parts: dict[str, Sheet] = {}
        laid_out_with = None
        while page.personal != laid_out_with:  # An edit that comes from a dropped part changes the layout.
            sheet, changed, part_ids = render(change.index, page, change.schema, self._dirty)
            parts |= {part.page.id: part for part in changed}
            laid_out_with, page = page.personal, change.absorb_parts(page, keep=part_ids)
        self._print(page, sheet)
        for part in (part for own, part in parts.items() if own in part_ids):
            self._print(self._stored_part(part.page), part)

    def _stored_part(self, part: Page) -> Page:
        """Statements and quotes are its owner's to keep. An edit here loses the citations that have gone."""
        old = self._change.view.page(part.id) or replace(part, statements=(), quotes=())
        page = self._change.with_personal(replace(old, title=part.title, path=part.path))
        return replace(page, personal=citing_only(page.personal, part.quotes))

    def clear_away(self) -> None:
        change = self._change
        for page in change.dropped:
            if change.view.page(page.id) is None:
                search.drop_page(change.index, page.id)
                change.journal.delete(ledger.path("pages", page.id))
        held = change.index.column(f"SELECT path FROM pages WHERE id IN {EACH}", listed(change.harvested))
        for path in sorted(change.vacated.difference(held)):
            if (holder := change.view.page_at(path)) and holder.path == path:
                continue
            change.journal.delete(path, expected=change.found(path))
            old = change.before.page_at(path)
            if old and old.type not in UNLISTED and not (old.id in change.moves and change.view.page(old.id)):
                self.changes.removed.append(path)

    def _revise(self, page: Page, sheet: Sheet, fingerprints: list[str]) -> Printed:
        """What is generated now. Where that is a new revision, its difference from the last is recorded."""
        old, fragments = page.printed, generated_fragments(sheet, page)
        revision, earlier = revision_id(fragments), old.earlier
        if not old.revision:
            earlier = " ".join(sorted(old.fingerprints() - set(fingerprints)))
        if revision != old.revision:
            before = set(old.fragments.split())
            difference = Revision(
                page=page.id,
                id=revision,
                path=digest(page.path),
                previous=old.revision,
                added=" ".join(sorted(fragments - before)),
                dropped=" ".join(sorted(before - fragments)),
                personal=" ".join(sorted(personal_fragments(page.personal))),
            )
            self.revisions.append(difference)
        return Printed("", " ".join(fingerprints), earlier, revision, " ".join(sorted(fragments)))

    def _print(self, page: Page, sheet: Sheet) -> None:
        change, old = self._change, page.printed
        sheet_before = cache(partial(change.sheet_before, page))
        personal = reanchored(page.personal, sheet, sheet_before)
        personal = without_former_copies(personal, change.harvested[page.id], sheet, sheet_before)
        personal = with_tables_of_their_own(without_former_sentences(personal, sheet, sheet_before), sheet)
        page = without_dead_blocks(change.view, replace(page, personal=relinked(personal, self._links)))
        lines = weave(sheet, page)
        printed = self._revise(page, sheet, [fingerprint(line.text) for line in lines if not line.note])
        if printed.lines != old.lines:
            page = replace(page, updated=log.today() if self._dated or not page.updated else page.updated)
        data = write_page(sheet, page, lines, printed.revision).encode()
        page = replace(page, printed=replace(printed, digest=sha256(data)))
        change.index.put_page(page)
        search.enter_page(change.index, page)
        found = change.found(page.path)
        if found == page.printed.digest != old.digest:
            change.journal.originals.append(page.path)
        elif found != page.printed.digest:
            change.journal.write(page.path, data, expected=found)
            if page.type not in UNLISTED:
                (self.changes.updated if found else self.changes.created).append(page.path)
        # After the page: search looks for edits in one that is newer than its record.
        change.journal.update(ledger.path("pages", page.id), encode_file(page))
