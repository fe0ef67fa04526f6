"""The one commit that rewrites the records and pages of a format 1 vault. It can be repeated."""

from dataclasses import replace

from citewiki.compile.change import Change, changing
from citewiki.compile.desk import Desk
from citewiki.compile.opening import IndexCare
from citewiki.compile.publish import publish
from citewiki.compile.upgrade.pages import PageCompleter
from citewiki.records.decisions import CORRECT
from citewiki.records.ids import sha256
from citewiki.records.pages import Page
from citewiki.store import decisions, ledger, log
from citewiki.store.codec import encode, load
from citewiki.store.config import Choice
from citewiki.store.corrections import held_by
from citewiki.store.undoing import Reversal
from citewiki.store.vault import FORMAT, UPGRADE, Vault
from citewiki.text.conflict_markers import sides
from citewiki.text.decoding import decode_text


def upgrade(vault: Vault, care: IndexCare) -> list[str]:
    """Return warnings. The commit has its own desk, so that it is no part of the operation that follows."""
    with changing(Desk(Vault(vault.root), Choice()), care=care, may_upgrade=False) as change:
        if not vault.is_outdated:
            return []
        if care != "update":
            change.follow_moves()
        completer = PageCompleter(change.vault, change.view, change.schema)
        for conflict in ledger.conflicts(vault):
            change.put_conflict(conflict)
        _rewrite_corrections(change, completer)
        _rewrite_undo(change, completer)
        change.dirty.update(change.index.column("SELECT id FROM pages"))
        for page in filter(None, map(change.view.page, sorted(change.dirty))):
            _read_edits_again(change, page)
        title = f"format {FORMAT}"
        publish(change, UPGRADE, title, log.entry(UPGRADE, title))
    # The warnings may name pages that are closed to a user.
    return [] if vault.actor else change.warnings


def _read_edits_again(change: Change, page: Page) -> None:
    """Format 1 recorded an edited table row whole. Reading the file takes it apart into cells."""
    has_edits = any(note.replaces for note in page.personal.notes)
    if has_edits and (data := change.read(page.path)) and data.strip():
        change.versions[page.id] = sides(decode_text(data))


def _rewrite_corrections(change: Change, completer: PageCompleter) -> None:
    for decision in decisions.of_kind(change.view, CORRECT):
        correction = held_by(decision)
        if page := change.view.page(decision.about[0]):
            struck = completer.statements(page, correction.struck, correction.quotes)
            added = completer.statements(page, correction.added, correction.quotes)
            correction = replace(correction, struck=struck, added=added)
        change.put_decision(replace(decision, value=encode(correction).decode()))


def _rewrite_undo(change: Change, completer: PageCompleter) -> None:
    """`undo` goes on reversing the last operation before the upgrade."""
    for file in ledger.files(change.vault, "undo"):
        reversal = load(Reversal, file)
        pages, personal = dict(reversal.pages), dict(reversal.personal)
        for page in filter(None, reversal.pages.values()):
            pages[page.id] = completer.page(page)
            if page.id in personal:
                personal[page.id] = completer.personal(page, personal[page.id])
        digest = reversal.former_digest or sha256(file.read_bytes().rstrip())
        upgraded = replace(reversal, pages=pages, personal=personal, former_digest=digest)
        change.journal.update(change.vault.origin(file), encode(upgraded) + b"\n")
