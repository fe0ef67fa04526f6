"""The one commit that rewrites the records and pages of a format 1 vault. It can be repeated."""

from dataclasses import replace

from citewiki.core.records.decisions import PageCorrection
from citewiki.core.records.ids import sha256
from citewiki.core.records.pages import Page
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.hooks import Hooks
from citewiki.pipeline.locking import IndexMode
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.pipeline.upgrade.keys import KeyUpgrade
from citewiki.pipeline.upgrade.pages import PageCompleter
from citewiki.pipeline.upgrade.subjects import regroup_subjects
from citewiki.store import ledger
from citewiki.store.codec import encode, load
from citewiki.store.history import log
from citewiki.store.history.undo import Reversal
from citewiki.store.queries.corrections import correction_of
from citewiki.store.queries.pages import all_page_ids
from citewiki.store.vault import FORMAT, UPGRADE, Vault
from citewiki.text.conflict_markers import sides
from citewiki.text.decoding import decode_text


def upgrade(context: RunContext, index_mode: IndexMode) -> list[str]:
    """Return warnings. The commit is the owner's, and is no part of the operation that follows."""
    vault = context.vault
    owners_context = RunContext(Vault(vault.root), Hooks(after_commit=context.hooks.after_commit))
    with open_transaction(owners_context, index_mode=index_mode, may_upgrade=False) as transaction:
        if not vault.is_outdated:
            return []
        if index_mode != "update":
            transaction.follow_moves()
        keys = KeyUpgrade(transaction.vault)
        completer = PageCompleter(transaction.vault, transaction.view, transaction.schema, keys)
        _rewrite_keys(transaction, keys)
        for conflict in ledger.conflicts(vault):
            transaction.put_conflict(conflict)
        _rewrite_corrections(transaction, completer)
        _rewrite_undo(transaction, completer, keys)
        transaction.mark_dirty(all_page_ids(transaction.index))
        for page in filter(None, map(transaction.view.page, sorted(transaction.changes.dirty_pages))):
            _read_edits_again(transaction, page)
        regroup_subjects(transaction)
        title = f"format {FORMAT}"
        render_and_commit(transaction, UPGRADE, title, log.entry(UPGRADE, title))
    # The warnings may name pages that are closed to a user.
    return [] if vault.actor else transaction.report.warnings


def _read_edits_again(transaction: Transaction, page: Page) -> None:
    """Format 1 recorded an edited table row whole. Reading the file takes it apart into cells."""
    has_edits = any(note.replaces for note in page.personal.notes)
    if has_edits and (data := transaction.files.read(page.path)) and data.strip():
        for text in sides(decode_text(data)):
            transaction.files.add_version(page.id, text)


def _rewrite_corrections(transaction: Transaction, completer: PageCompleter) -> None:
    for decision in transaction.view.decisions(PageCorrection):
        correction = correction_of(decision)
        if page := transaction.view.page(decision.page):
            struck = completer.statements(page, correction.struck, correction.quotes)
            added = completer.statements(page, correction.added, correction.quotes)
            correction = replace(correction, struck=struck, added=added)
        transaction.put_decision(replace(decision, correction_json=encode(correction).decode()))


def _rewrite_keys(transaction: Transaction, keys: KeyUpgrade) -> None:
    """Stage the decisions and the joins with the keys that the index has for them already."""
    for decision in ledger.decisions(transaction.vault):
        upgraded = keys.decision(decision)
        if upgraded != decision:
            transaction.put_decision(upgraded)
    for record in ledger.source_records(transaction.vault):
        if keys.source_record(record) != record:
            transaction.put_source_record(keys.source_record(transaction.source_record(record.source.id)))


def _rewrite_undo(transaction: Transaction, completer: PageCompleter, keys: KeyUpgrade) -> None:
    """`undo` goes on reversing the last operation before the upgrade."""
    for file in ledger.files(transaction.vault, "undo"):
        reversal = load(Reversal, file)
        pages = dict(reversal.pages)
        personal = dict(reversal.personal)
        for page in filter(None, reversal.pages.values()):
            pages[page.id] = completer.page(page)
            if page.id in personal:
                personal[page.id] = completer.personal(page, personal[page.id])
        digest = reversal.former_digest or sha256(file.read_bytes().rstrip())
        decisions = {name: old and keys.decision(old) for name, old in reversal.decisions.items()}
        records = {name: old and keys.source_record(old) for name, old in reversal.dossiers.items()}
        upgraded = replace(
            reversal,
            pages=pages,
            personal=personal,
            decisions=decisions,
            dossiers=records,
            former_digest=digest,
        )
        transaction.journal.update(transaction.vault.origin(file), encode(upgraded) + b"\n")
