"""`rebuild`: the index and every generated file, made anew from the ledger. It calls no model."""

from dataclasses import dataclass

from citewiki.compile.change import Change, changing
from citewiki.compile.clones.ledgers import Merged, merge_ledgers
from citewiki.compile.clones.pages import join_clones, retire_strays
from citewiki.compile.desk import Desk
from citewiki.compile.late_saves import take_in_removed_pages
from citewiki.compile.opening import locked
from citewiki.compile.outcome import Outcome
from citewiki.compile.press import PageChanges
from citewiki.compile.publish import publish
from citewiki.compile.reconcile import reconcile
from citewiki.compile.retract import follow_source
from citewiki.compile.settle import settle_subjects
from citewiki.compile.withdraw import retire_groundless
from citewiki.pages.text_file import render_text
from citewiki.store import ledger, log, pulls


@dataclass(frozen=True)
class Changed:
    pages: PageChanges
    warnings: list[str]


def rebuild(desk: Desk) -> Changed:
    """After a pull it joins the clones. A rebase may stop at each commit, and so takes several rounds."""
    outcome, vault = Outcome(), desk.vault
    while True:
        with locked(vault, index="mend") as warnings:
            merged = merge_ledgers(vault) if pulls.is_half_merged(vault) else None
        with changing(desk, care="remake") as change:
            pages = _join(change, merged) if merged else _remake(change)
        outcome.add(change, pages, [])
        outcome.warnings += warnings
        with locked(vault, index="mend"):
            left = pulls.conclude(vault) if merged else []
        outcome.warnings += left
        if left or not pulls.is_half_merged(vault):
            outcome.warnings += [f"{path}: {ledger.STRAY_MESSAGE}" for path in ledger.stray_paths(vault)]
            return Changed(outcome.pages, list(dict.fromkeys(outcome.warnings)))


def _remake(change: Change) -> PageChanges:
    change.follow_moves()
    take_in_removed_pages(change)
    change.warnings += [f"{path} was missing or changed, and is restored." for path in _follow_ledger(change)]
    return publish(change, "rebuild", "from the ledger")


def _join(change: Change, merged: Merged) -> PageChanges:
    join_clones(change, merged)
    _follow_ledger(change)
    retire_groundless(change)
    retire_strays(change)
    reconcile(change, sorted(filter(change.view.find_source, merged.arrived)))
    return publish(change, "rebuild", "two clones joined", log.entry("rebuild", "Two clones joined"))


def _follow_ledger(change: Change) -> list[str]:
    """Returns the files in text/ that were not as the ledger has them."""
    restored = []
    for source in change.view.sources():
        if source.id not in change.texts:
            text = render_text(source, ledger.blocks(change.vault, source.id))
            restored += [source.text_path] * change.journal.update(source.text_path, text.encode())
        follow_source(change, source.id)
    keys = change.index.column("SELECT key FROM namings UNION SELECT key FROM page_keys")
    change.index.touched |= {f"about:{key}" for key in keys}
    settle_subjects(change)
    change.dirty |= set(change.index.column("SELECT id FROM pages"))
    return restored
