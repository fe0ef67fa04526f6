"""`rebuild`: the index and every generated file, made anew from the ledger. It calls no model."""

from dataclasses import dataclass

from citewiki.pipeline.commit.late_saves import take_in_removed_pages
from citewiki.pipeline.commit.page_writer import PageChanges
from citewiki.pipeline.commit.run import commit
from citewiki.pipeline.locking import locked
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.pages.assign import settle_subjects
from citewiki.pipeline.pages.retract import follow_source
from citewiki.pipeline.pages.withdraw import retire_groundless
from citewiki.pipeline.reconcile.run import reconcile
from citewiki.pipeline.sync.ledgers import Merged, merge_ledgers
from citewiki.pipeline.sync.pages import join_clones, retire_strays
from citewiki.pipeline.task_runner import TaskRunner
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.render.layouts.text_file import render_text
from citewiki.store import ledger
from citewiki.store.git import pulls
from citewiki.store.history import log
from citewiki.store.queries.names import all_name_keys
from citewiki.store.queries.pages import all_page_ids


@dataclass(frozen=True)
class Changed:
    pages: PageChanges
    warnings: list[str]


def rebuild(runner: TaskRunner) -> Changed:
    """After a pull it joins the clones. A rebase may stop at each commit, and so takes several rounds."""
    outcome, vault = Outcome(), runner.vault
    while True:
        with locked(vault, index="mend") as warnings:
            merged = merge_ledgers(vault) if pulls.is_half_merged(vault) else None
        with open_transaction(runner, care="remake") as transaction:
            pages = _join(transaction, merged) if merged else _remake(transaction)
        outcome.add(transaction, pages, [])
        outcome.warnings += warnings
        with locked(vault, index="mend"):
            left = pulls.conclude(vault) if merged else []
        outcome.warnings += left
        if left or not pulls.is_half_merged(vault):
            outcome.warnings += [f"{path}: {ledger.STRAY_MESSAGE}" for path in ledger.stray_paths(vault)]
            return Changed(outcome.pages, list(dict.fromkeys(outcome.warnings)))


def _remake(transaction: Transaction) -> PageChanges:
    transaction.follow_moves()
    take_in_removed_pages(transaction)
    transaction.report.warnings.extend(
        f"{path} was missing or changed, and is restored." for path in _follow_ledger(transaction)
    )
    return commit(transaction, "rebuild", "from the ledger")


def _join(transaction: Transaction, merged: Merged) -> PageChanges:
    join_clones(transaction, merged)
    _follow_ledger(transaction)
    retire_groundless(transaction)
    retire_strays(transaction)
    reconcile(transaction, sorted(filter(transaction.view.find_source, merged.arrived)))
    return commit(transaction, "rebuild", "two clones joined", log.entry("rebuild", "Two clones joined"))


def _follow_ledger(transaction: Transaction) -> list[str]:
    """Returns the files in text/ that were not as the ledger has them."""
    restored = []
    for source in transaction.view.sources():
        if source.id not in transaction.changes.texts:
            text = render_text(source, ledger.blocks(transaction.vault, source.id))
            restored += [source.text_path] * transaction.journal.update(source.text_path, text.encode())
        follow_source(transaction, source.id)
    keys = all_name_keys(transaction.index)
    transaction.index.touched.update(f"about:{key}" for key in keys)
    settle_subjects(transaction)
    transaction.mark_dirty(all_page_ids(transaction.index))
    return restored
