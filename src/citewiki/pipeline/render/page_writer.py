"""Staging the file and the record of each page that a change touched."""

from dataclasses import replace
from functools import cache, partial

from citewiki import search
from citewiki.core.records.ids import sha256
from citewiki.core.records.pages import INDEX, OVERVIEW, PART, UNLISTED, LastRender, Page
from citewiki.core.records.revisions import Revision
from citewiki.pipeline.changes import PageChanges
from citewiki.pipeline.pages.prune import without_dead_blocks
from citewiki.pipeline.render.render_page import render_page
from citewiki.pipeline.transaction import Transaction
from citewiki.render.layouts.overview import overview_page
from citewiki.render.moved_links import relinked
from citewiki.render.page_layout import PageLayout
from citewiki.render.user_edits.anchors import reanchored
from citewiki.render.user_edits.fingerprints import digest, personal_fragments, revision_id
from citewiki.render.user_edits.merge import (
    citing_only,
    fingerprint,
    generated_fragments,
    merge_user_edits,
    write_page,
)
from citewiki.render.user_edits.orphaned_edits import (
    with_tables_of_their_own,
    without_former_copies,
    without_former_sentences,
)
from citewiki.store import ledger
from citewiki.store.codec import encode_file
from citewiki.store.history import log, revisions
from citewiki.store.index.pages import enter_page
from citewiki.store.index.renders import pages_to_render
from citewiki.store.queries.pages import page_paths_by_id


def stage_pages(transaction: Transaction, *, updates_dates: bool) -> PageChanges:
    dirty = transaction.changes.dirty_pages | pages_to_render(transaction.index)
    press, layout = _PageFileWriter(transaction, dirty, dated=updates_dates), transaction.vault.layout
    for done, page_id in enumerate(sorted(dirty)):
        transaction.report.progress("Writing pages", done, len(dirty))
        if (page := transaction.view.page(page_id)) and page.type not in (PART, OVERVIEW, INDEX):
            press.print_page(page)
    if overview := transaction.view.page(OVERVIEW) or (transaction.changes.sources and overview_page(layout)):
        press.print_page(overview)
    press.print_page(transaction.view.page(INDEX) or Page(INDEX, INDEX, layout.index, "Index"))
    press.clear_away()
    revisions.stage(transaction.journal, press.revisions)
    return PageChanges(*map(sorted, (press.changes.created, press.changes.updated, press.changes.removed)))


class _PageFileWriter:
    def __init__(self, transaction: Transaction, dirty: set[str], *, dated: bool) -> None:
        self._transaction, self._dirty, self._dated = transaction, dirty, dated
        self.changes = PageChanges()
        self.revisions: list[Revision] = []
        new_paths = page_paths_by_id(transaction.index, transaction.changes.dirty_pages)
        old_paths = page_paths_by_id(transaction.before.index, transaction.changes.dirty_pages)
        moved = {old_path: new_paths.get(page_id) for page_id, old_path in old_paths.items()}
        gone = [own.path for own in transaction.changes.dropped_pages] + [
            own.text_path for own in transaction.changes.removed_sources.values()
        ]
        self._links = {
            old: new
            for old, new in (dict.fromkeys(gone) | moved).items()
            if not transaction.view.page_at(old)
        }
        """Where the links to each vacated path must lead now, if anywhere."""

    def print_page(self, page: Page) -> None:
        transaction = self._transaction
        page = transaction.files.with_user_edits(page)
        if page.type in (INDEX, OVERVIEW):  # They may be new, and the index lists the overview.
            enter_page(transaction.index, page)
        parts: dict[str, PageLayout] = {}
        laid_out_with = None
        while page.personal != laid_out_with:  # An edit that comes from a dropped part changes the layout.
            sheet, changed, part_ids = render_page(transaction.index, page, transaction.schema, self._dirty)
            parts |= {part.page.id: part for part in changed}
            laid_out_with, page = page.personal, transaction.absorb_parts(page, keep=part_ids)
        self._print(page, sheet)
        for part in (part for own, part in parts.items() if own in part_ids):
            self._print(self._stored_part(part.page), part)

    def _stored_part(self, part: Page) -> Page:
        """Statements and quotes are its owner's to keep. An edit here loses the citations that have gone."""
        old = self._transaction.view.page(part.id) or replace(part, statements=(), quotes=())
        page = self._transaction.files.with_user_edits(replace(old, title=part.title, path=part.path))
        return replace(page, personal=citing_only(page.personal, part.quotes))

    def clear_away(self) -> None:
        transaction = self._transaction
        for page in transaction.changes.dropped_pages:
            if transaction.view.page(page.id) is None:
                search.drop_page(transaction.index, page.id)
                transaction.journal.delete(ledger.path("pages", page.id))
        held = page_paths_by_id(transaction.index, transaction.files.user_edits).values()
        for path in sorted(transaction.files.vacated.difference(held)):
            if (holder := transaction.view.page_at(path)) and holder.path == path:
                continue
            transaction.journal.delete(path, expected=transaction.files.hash_when_read(path))
            old = transaction.before.page_at(path)
            if (
                old
                and old.type not in UNLISTED
                and not (old.id in transaction.files.moves and transaction.view.page(old.id))
            ):
                self.changes.removed.append(path)

    def _revise(self, page: Page, sheet: PageLayout, fingerprints: list[str]) -> LastRender:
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
        return LastRender("", " ".join(fingerprints), earlier, revision, " ".join(sorted(fragments)))

    def _print(self, page: Page, sheet: PageLayout) -> None:
        transaction, old = self._transaction, page.printed
        sheet_before = cache(partial(transaction.files.layout_before, page))
        personal = reanchored(page.personal, sheet, sheet_before)
        personal = without_former_copies(personal, transaction.files.user_edits[page.id], sheet, sheet_before)
        personal = with_tables_of_their_own(without_former_sentences(personal, sheet, sheet_before), sheet)
        page = without_dead_blocks(transaction.view, replace(page, personal=relinked(personal, self._links)))
        lines = merge_user_edits(sheet, page)
        printed = self._revise(page, sheet, [fingerprint(line.text) for line in lines if not line.note])
        if printed.lines != old.lines:
            page = replace(page, updated=log.today() if self._dated or not page.updated else page.updated)
        data = write_page(sheet, page, lines, printed.revision).encode()
        page = replace(page, printed=replace(printed, digest=sha256(data)))
        enter_page(transaction.index, page)
        search.enter_page(transaction.index, page)
        found = transaction.files.hash_when_read(page.path)
        if found == page.printed.digest != old.digest:
            transaction.journal.originals.append(page.path)
        elif found != page.printed.digest:
            transaction.journal.write(page.path, data, expected=found)
            if page.type not in UNLISTED:
                (self.changes.updated if found else self.changes.created).append(page.path)
        # After the page: search looks for edits in one that is newer than its record.
        transaction.journal.update(ledger.path("pages", page.id), encode_file(page))
