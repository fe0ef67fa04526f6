"""Keeping the records that a commit replaces, for `undo`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.decisions import Counterpart, Decision
from citewiki.core.records.documents import Block
from citewiki.core.records.pages import INDEX, PART, LastRender, Page, UserEdits
from citewiki.core.records.sources import SourceRecord
from citewiki.pipeline.changes import Changes
from citewiki.pipeline.page_files import PageFiles
from citewiki.pipeline.transaction import Transaction
from citewiki.store import ledger
from citewiki.store.erasures import ERASE
from citewiki.store.history import undo
from citewiki.store.history.undo import Reversal
from citewiki.store.vault import Vault
from citewiki.store.view import View

Record = TypeVar("Record")


def stage_reversal(transaction: Transaction, kind: str, title: str) -> None:
    """Call this before any page is rendered. A commit of no new knowledge leaves the last to be undone."""
    if kind == ERASE:
        return
    vault = transaction.vault
    changes = transaction.changes
    old_pages = _replaced_pages(changes, transaction.files)
    new_personal: dict[str, UserEdits] = {}
    new_paths: dict[str, str] = {}
    for page in filter(None, map(changes.after.page, old_pages)):
        new_paths[page.id] = page.path
        if page.personal:
            new_personal[page.id] = page.personal
    old_texts = _replaced_texts(vault, changes)
    old_sources: dict[str, SourceRecord | None] = {
        source_id: ledger.source_record(vault, source_id) for source_id in old_texts
    }
    reversal = Reversal(
        kind,
        title,
        dossiers=old_sources | _replaced_sources(vault, changes, transaction.files),
        conflicts=_replaced_records(vault, "conflicts", Conflict, changes.conflicts),
        decisions=_replaced_decisions(vault, changes),
        pages=old_pages,
        personal=new_personal,
        paths=new_paths,
    )
    if reversal:
        saw = tuple(sorted(_sources_behind(changes.before, reversal)))
        undo.stage(vault, transaction.journal, replace(reversal, texts=old_texts, saw=saw))


def _replaced_records(
    vault: Vault,
    collection: ledger.Collection,
    record_type: type[Record],
    staged: Mapping[str, Record | None],
) -> dict[str, Record | None]:
    """Return by id what the ledger has in place of each staged record that differs."""
    replaced = {}
    for record_id in sorted(staged):
        old = ledger.find(vault, collection, record_type, record_id)
        if old != staged[record_id]:
            replaced[record_id] = old
    return replaced


def _replaced_sources(vault: Vault, changes: Changes, files: PageFiles) -> dict[str, SourceRecord | None]:
    """A person's move of a page is an edit of theirs, and no part of the operation that noticed it."""
    staged = changes.sources | dict.fromkeys(changes.removed_sources)
    replaced = {}
    for source_id, old in _replaced_records(vault, "sources", SourceRecord, staged).items():
        if not (source_id in files.moves and _differ_only_in_page(old, staged[source_id])):
            replaced[source_id] = old
    return replaced


def _differ_only_in_page(old: SourceRecord | None, new: SourceRecord | None) -> bool:
    if old is None or new is None:
        return False
    return replace(old, source=replace(old.source, page=new.source.page)) == new


def _replaced_decisions(vault: Vault, changes: Changes) -> dict[str, Decision | None]:
    """Counterparts are left out, since each commit works them out again."""
    replaced = {}
    for decision_id, old in _replaced_records(vault, "decisions", Decision, changes.decisions).items():
        if not isinstance(old, Counterpart) and not isinstance(changes.decisions[decision_id], Counterpart):
            replaced[decision_id] = old
    return replaced


def _replaced_texts(vault: Vault, changes: Changes) -> dict[str, tuple[Block, ...]]:
    replaced = {}
    for source_id in (*changes.texts, *changes.removed_sources):
        if changes.before.find_source(source_id):
            old = ledger.blocks(vault, source_id)
            if old != changes.texts.get(source_id):
                replaced[source_id] = old
    return replaced


def _replaced_pages(changes: Changes, files: PageFiles) -> dict[str, Page | None]:
    """Return each changed page as it was, with the edits and the move that a person had made since."""
    replaced = {}
    for page_id in sorted(changes.dirty_pages | {page.id for page in changes.dropped_pages}):
        old = changes.before.page(page_id)
        new = changes.after.page(page_id)
        if any(page.type in (INDEX, PART) for page in (old, new) if page):
            continue
        if old:
            path = files.moves.get(page_id, old.path)
            personal = files.user_edits.get(page_id, old.personal)
            old = replace(old, path=path, personal=personal, printed=LastRender())
        if new:
            new = replace(new, printed=LastRender())
        if old != new:
            replaced[page_id] = old
    return replaced


def _sources_behind(before: View, reversal: Reversal) -> set[str]:
    """Return every source that the kept records rest on, so that they are restricted and erased with it."""
    sources = set(reversal.dossiers)
    for source_record in filter(None, reversal.dossiers.values()):
        for join in source_record.joins:
            sources.update(join.saw)
    for record in (*reversal.conflicts.values(), *reversal.decisions.values()):
        if record:
            sources.update(record.saw)
    for page in filter(None, reversal.pages.values()):
        sources.update(quote.source for quote in page.quotes)
        for statement in page.statements:
            sources.update(statement.saw)
        for name in (page.title, *page.aliases):
            sources.update(before.sources_naming(name))
    return sources
