"""`undo`: putting back the records that the last operation replaced, as a new operation."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

from citewiki import search
from citewiki.core.errors import CitewikiError
from citewiki.core.records.decisions import Decision
from citewiki.core.records.ids import sha256
from citewiki.core.records.pages import REDIRECT, Page, Personal
from citewiki.llm.runner import TaskRunner
from citewiki.operations.operation import Operation, StoredRequest
from citewiki.pipeline.changes import PageChanges
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.pages.apply_decisions import refile
from citewiki.pipeline.pages.assign import update_subject_pages
from citewiki.pipeline.pages.withdraw import retire_page, retire_unfounded_pages
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.render.page_layout import BLOCK
from citewiki.render.user_edits.merge import as_moved, unlink_citations
from citewiki.store import ledger
from citewiki.store.codec import encode
from citewiki.store.history import log
from citewiki.store.history import undo as undoing
from citewiki.store.history.undo import Reversal
from citewiki.store.queries import conflicts
from citewiki.store.queries.pages import count_pages_at


class NothingToUndoError(CitewikiError):
    code = "nothing-to-undo"

    def __init__(self) -> None:
        super().__init__(
            "There is nothing to undo: the wiki is new, or its last operation was an erasure or a merge of "
            "clones. To take a source out, use `citewiki remove`."
        )


class NoLongerLastError(CitewikiError):
    code = "overtaken"

    def __init__(self) -> None:
        super().__init__("Another operation has followed the one that this was to undo.")


@dataclass(frozen=True)
class Undone:
    operation: str
    """The kind of operation that was reversed, and what it was about."""
    pages: PageChanges
    warnings: list[str]


@dataclass(frozen=True)
class Undo(Operation):
    stored_as = "undo"

    meant: str = ""
    """The hash of the operation that a stored request was to reverse."""

    @classmethod
    def from_stored(cls, requests: Sequence[StoredRequest]) -> Self:
        return cls(*requests[0].arguments())

    def run_again(self, context: RunContext, runner: TaskRunner) -> Outcome:
        return Outcome(warnings=self.run(context).warnings)

    def run(self, context: RunContext) -> Undone:
        with open_transaction(context) as transaction:
            if (reversal := undoing.find_last(transaction.vault)) is None:
                raise NothingToUndoError
            last = sha256(encode(reversal))
            if self.meant not in ("", last, reversal.former_digest):
                raise NoLongerLastError
            decided = _restore_decisions(transaction, reversal)
            _restore_sources(transaction, reversal)
            _restore_conflicts(transaction, reversal)
            _restore_pages(transaction, reversal)
            refile(transaction, decided)
            update_subject_pages(transaction)
            retire_unfounded_pages(transaction)
            title = f"{reversal.kind}: {reversal.title}".removeprefix("undo: undo: ")
            request = self.command_request(context.vault.actor, [last], title=title, saw=reversal.saw)
            pages = render_and_commit(
                transaction, "undo", title, log.entry("undo", title), requests=[request]
            )
            if transaction.changes.removed_sources:
                search.forget_vectors(transaction.vault, transaction.index)
        return Undone(title, pages, transaction.report.warnings)


def _restore_sources(transaction: Transaction, reversal: Reversal) -> None:
    for source, dossier in reversal.dossiers.items():
        if dossier is None:
            transaction.drop_source(source)
        else:
            transaction.put_searchable_source(dossier, reversal.texts.get(source))


def _restore_decisions(transaction: Transaction, reversal: Reversal) -> list[Decision]:
    changed: list[Decision] = []
    for own, old in reversal.decisions.items():
        if now := ledger.find(transaction.vault, "decisions", Decision, own):
            transaction.drop_decision(now)
        if old:
            transaction.put_decision(old)
        changed += filter(None, (now, old))
    return changed


def _restore_conflicts(transaction: Transaction, reversal: Reversal) -> None:
    for own, old in reversal.conflicts.items():
        if old:
            transaction.put_conflict(old)
        elif now := conflicts.find(transaction.view, own):
            transaction.drop_conflict(now)


def _restore_pages(transaction: Transaction, reversal: Reversal) -> None:
    """What the operation did to a person's text is reversed too. What they wrote since stays."""
    standing = {
        page.id: transaction.files.with_user_edits(page)
        for page in map(transaction.view.page, reversal.pages)
        if page
    }
    olds = list(filter(None, reversal.pages.values()))
    returning = [_less(old.personal, reversal.personal.get(old.id, Personal())) for old in olds]
    restored = [_reverted(own, standing[own.id], reversal) if own.id in standing else own for own in olds]
    places = {page.path: number for number, page in enumerate(restored)}
    for page in (page for own, page in standing.items() if reversal.pages[own] is None):
        personal = reduce(_less, returning, page.personal)
        if page.type == REDIRECT and page.path in places:  # What was written at a path stays at that path.
            heir = restored[places[page.path]]
            restored[places[page.path]] = replace(heir, personal=heir.personal + as_moved(personal))
            personal = Personal()
        _unmake(transaction, replace(page, personal=personal))
    for page in restored:
        # A file that has come to the path of a page that was gone is no version of it.
        transaction.files.skip_file(page)
        transaction.put_page(page)
    for page in filter(None, map(transaction.view.page, reversal.pages)):
        transaction.move_page(page, _free(transaction, page))


def _unmake(transaction: Transaction, page: Page) -> None:
    """A subject's page with a person's text keeps its name, for the next source that speaks of it."""
    if page.keys and page.personal:
        transaction.put_page(_with_text(replace(page, statements=(), quotes=(), offered=()), page.personal))
    else:
        retire_page(transaction, page)


def _reverted(old: Page, now: Page, reversal: Reversal) -> Page:
    left, personal = reversal.personal.get(old.id, Personal()), old.personal
    if now.personal != left:
        brought, taken = _less(left, old.personal), _less(old.personal, left)
        personal = _less(now.personal, brought) + _less(taken, now.personal)
        back = {own.id for own in old.statements} - {own.id for own in now.statements}
        homes = {own.text: own for own in old.personal.notes if own.after in back}
        personal = replace(personal, notes=tuple(homes.get(own.text, own) for own in personal.notes))
    path = old.path if now.path == reversal.paths.get(old.id) else now.path
    personal = replace(personal, deleted=now.personal.deleted)
    return _with_text(replace(old, path=path, printed=now.printed), personal)


def _free(transaction: Transaction, page: Page) -> str:
    is_shared = count_pages_at(transaction.index, page.path) > 1
    is_anothers = page.path not in transaction.files.vacated and transaction.vault.file(page.path).exists()
    if not (is_shared or is_anothers):
        return page.path
    folder = posixpath.dirname(page.path)
    return posixpath.join(folder, f"{transaction.paths.free_name(page.title, folder)}.md")


def _with_text(page: Page, personal: Personal) -> Page:
    """A line that was edited since may cite a quote that goes now."""
    held = {quote.id for quote in page.quotes}
    notes = tuple(unlink_citations(own, set(own.cites) - held) for own in personal.notes)
    return replace(page, personal=replace(personal, notes=notes))


def _less(personal: Personal, other: Personal) -> Personal:
    """By paragraph, since notes that stand side by side are read back as one."""
    theirs = tuple(own for note in other.notes for own in note.text.split(BLOCK))
    notes = (replace(own, text=BLOCK.join(_except(own.text.split(BLOCK), theirs))) for own in personal.notes)
    additions = {key: _except(own, other.additions.get(key, ())) for key, own in personal.additions.items()}
    return Personal(
        tuple(note for note in notes if note.text.strip()),
        _except(personal.properties, other.properties),
        {key: own for key, own in additions.items() if own},
        personal.deleted,
    )


def _except(items: Iterable[str], others: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(own for own in items if own not in others)
