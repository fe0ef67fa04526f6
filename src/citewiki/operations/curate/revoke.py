"""`decisions` and `revoke`: listing a person's decisions, and taking one back."""

from citewiki.core.errors import CitewikiError
from citewiki.core.records.decisions import (
    Curation,
    Merge,
    PageCorrection,
    PageRename,
    Rename,
    Retraction,
    Sense,
    SourceMark,
    oldest_first,
)
from citewiki.core.records.pages import REDIRECT
from citewiki.operations.curate.decisions import DecisionInfo, StagedDecision, change_decisions
from citewiki.operations.curate.lookup import find_by_id, page_for_key
from citewiki.operations.curate.mark import guess_conflicts, update_succession_conflicts
from citewiki.operations.curate.names import move_to_title, set_title
from citewiki.operations.curate.split import divide_statements
from citewiki.pipeline.pages.apply_decisions import refile
from citewiki.pipeline.pages.assign import join_pages, update_subject_pages
from citewiki.pipeline.pages.corrections import restore_statements
from citewiki.pipeline.pages.prune import omit_statements, with_statements
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries.corrections import correction_of
from citewiki.store.view import View


class UnknownDecisionError(CitewikiError):
    code = "not-found"

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no decision '{name}'. `citewiki decisions` lists their ids.")


def list_decisions(view: View) -> list[DecisionInfo]:
    return [DecisionInfo.of(decision) for decision in _revocable_decisions(view)]


def revoke(transaction: Transaction, decision_id: str) -> StagedDecision:
    decision = find_by_id(_revocable_decisions(transaction.users_view()), decision_id)
    if decision is None:
        raise UnknownDecisionError(decision_id)
    _take_back(transaction, decision)
    return StagedDecision(decision, log_title=f"Taken back: {decision.summary}")


def _revocable_decisions(view: View) -> list[Curation]:
    return oldest_first(view.decisions(Curation))


def _take_back(transaction: Transaction, decision: Curation) -> None:
    match decision:
        case Merge():
            _unmerge(transaction, decision)
        case Sense():
            _rejoin(transaction, decision)
        case Rename() | PageRename():
            _restore_title(transaction, decision)
        case Retraction():
            _restore_sentences(transaction, decision)
        case SourceMark():
            transaction.drop_decision(decision)
            update_succession_conflicts(transaction, [decision])
        case PageCorrection():
            _revert_correction(transaction, decision)
        case _:
            change_decisions(transaction, drop=[decision])


def _unmerge(transaction: Transaction, merge: Merge) -> None:
    joint_page = page_for_key(transaction.view, merge.key)
    if joint_page:
        joint_page = transaction.files.with_user_edits(joint_page)
    change_decisions(transaction, drop=[merge])
    kept_page = page_for_key(transaction.view, merge.key)
    other_page = page_for_key(transaction.view, merge.other_key)
    if joint_page and kept_page and other_page and kept_page.id != other_page.id:
        divide_statements(transaction, joint_page, kept_page=kept_page, new_page=other_page)


def _rejoin(transaction: Transaction, sense: Sense) -> None:
    """Revoke a split by meaning. If nothing else keeps the second page, it is joined with the first."""
    kept_page = page_for_key(transaction.view, sense.key)
    other_page = page_for_key(transaction.view, sense.other_key)
    transaction.drop_decision(sense)
    refile(transaction, [sense])
    second_subject = transaction.view.subject(sense.other_key)
    keeps_its_page = second_subject and second_subject.earns_page
    if kept_page and other_page and kept_page.id != other_page.id and not keeps_its_page:
        transaction.put_page(join_pages(transaction, kept_page, other_page))
    update_subject_pages(transaction)


def _restore_title(transaction: Transaction, rename: Rename | PageRename) -> None:
    """A subject's title follows from its decisions. Any other page is given its former title."""
    if isinstance(rename, Rename):
        page = page_for_key(transaction.view, rename.key)
    else:
        page = transaction.view.page(rename.page)
    change_decisions(transaction, drop=[rename])
    if page is None:
        return
    if isinstance(rename, PageRename) and not page.keys:
        set_title(transaction, page, rename.former_title, page.aliases)
    move_to_title(transaction, page.id)


def _restore_sentences(transaction: Transaction, retraction: Retraction) -> None:
    change_decisions(transaction, drop=[retraction])
    if transaction.view.find_source(retraction.source):
        guess_conflicts(transaction, [retraction.source])


def _revert_correction(transaction: Transaction, decision: PageCorrection) -> None:
    """Take out the statements that a correction added, and put back those that it struck."""
    transaction.drop_decision(decision)
    page = transaction.view.page(decision.page)
    if page and page.type == REDIRECT:
        page = transaction.view.page(page.of)
    if page is None:
        return
    correction = correction_of(decision)
    added_ids = {statement.id for statement in correction.added}
    page = omit_statements(transaction.files.with_user_edits(page), added_ids)
    page = restore_statements(transaction.view, page, correction.struck, correction)
    transaction.put_page(with_statements(page, page.statements))
