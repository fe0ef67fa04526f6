"""Listing a person's decisions, and taking one back."""

from collections.abc import Callable

from citewiki.core.errors import CitewikiError
from citewiki.core.records.decisions import (
    ALIAS,
    CORRECT,
    DISTRUST,
    MERGE,
    RENAME,
    RETRACT,
    SENSE,
    SPLIT,
    SUPERSEDE,
    Decision,
)
from citewiki.operations.curate.correct import take_back
from citewiki.operations.curate.decisions import DecisionInfo, Step, by_id, enact, page_of, users_view
from citewiki.operations.curate.mark import follow_successions, guess_conflicts
from citewiki.operations.curate.names import move_to_title, retitle
from citewiki.operations.curate.split import share_out
from citewiki.pipeline.pages.apply_decisions import refile
from citewiki.pipeline.pages.assign import join_pages, settle_subjects
from citewiki.pipeline.transaction import Transaction
from citewiki.store.index.senses import in_order
from citewiki.store.queries import decisions
from citewiki.store.view import View


class UnknownDecisionError(CitewikiError):
    code = "not-found"

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no decision '{name}'. `citewiki decisions` lists their ids.")


def list_decisions(view: View) -> list[DecisionInfo]:
    return [DecisionInfo.of(own) for own in _curated(view)]


def revoke(transaction: Transaction, name: str) -> Step:
    if (found := by_id(_curated(users_view(transaction)), name)) is None:
        raise UnknownDecisionError(name)
    _TAKING_BACK[found.kind](transaction, found)
    return Step(found, title=f"Taken back: {found.summary}")


def _curated(view: View) -> list[Decision]:
    return in_order(own for kind in _TAKING_BACK for own in decisions.of_kind(view, kind))


def _drop(transaction: Transaction, decision: Decision) -> None:
    enact(transaction, dropping=[decision])


def _unmerge(transaction: Transaction, decision: Decision) -> None:
    joint = page_of(transaction, decision.about[0])
    joint = joint and transaction.files.with_user_edits(joint)
    _drop(transaction, decision)
    kept, parted = (page_of(transaction, key) for key in decision.about)
    if joint and kept and parted and kept.id != parted.id:
        share_out(transaction, joint, kept, parted)


def _rejoin(transaction: Transaction, decision: Decision) -> None:
    """Where the second meaning's name goes with the decision, its page leads to the first's."""
    kept, parted = (page_of(transaction, key) for key in decision.about[:2])
    transaction.drop_decision(decision)
    refile(transaction, [decision])
    remains = transaction.view.subject(decision.about[1])
    if kept and parted and kept.id != parted.id and not (remains and remains.earns_page):
        transaction.put_page(join_pages(transaction, kept, parted))
    settle_subjects(transaction)


def _name_back(transaction: Transaction, decision: Decision) -> None:
    page = (
        page_of(transaction, decision.about[0])
        if decision.about[1:]
        else transaction.view.page(decision.about[0])
    )
    _drop(transaction, decision)
    if page and not page.keys:
        retitle(transaction, page, decision.value, page.aliases)
    if page:
        move_to_title(transaction, page.id)


def _restore(transaction: Transaction, decision: Decision) -> None:
    _drop(transaction, decision)
    if transaction.view.find_source(decision.about[0]):
        guess_conflicts(transaction, [decision.about[0]])


def _unmark(transaction: Transaction, decision: Decision) -> None:
    transaction.drop_decision(decision)
    follow_successions(transaction, [decision])


_TAKING_BACK: dict[str, Callable[[Transaction, Decision], None]] = {
    MERGE: _unmerge,
    ALIAS: _drop,
    RENAME: _name_back,
    SPLIT: _drop,
    SENSE: _rejoin,
    RETRACT: _restore,
    SUPERSEDE: _unmark,
    DISTRUST: _unmark,
    CORRECT: take_back,
}
