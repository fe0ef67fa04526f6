"""Listing a person's decisions, and taking one back."""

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
from citewiki.operations.correct.propose import take_back
from citewiki.operations.curate.decisions import DecisionInfo, Step, by_id, enact, page_of
from citewiki.operations.curate.mark import follow_successions, guess_conflicts
from citewiki.operations.curate.names import move_to_title, retitle
from citewiki.operations.curate.split import share_out
from citewiki.pipeline.pages.apply_decisions import refile
from citewiki.pipeline.pages.assign import join_pages, update_subject_pages
from citewiki.pipeline.transaction import Transaction
from citewiki.store.view import View


class UnknownDecisionError(CitewikiError):
    code = "not-found"

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no decision '{name}'. `citewiki decisions` lists their ids.")


def list_decisions(view: View) -> list[DecisionInfo]:
    return [DecisionInfo.of(own) for own in _curated(view)]


def revoke(transaction: Transaction, name: str) -> Step:
    if (found := by_id(_curated(transaction.users_view()), name)) is None:
        raise UnknownDecisionError(name)
    _take_back(transaction, found)
    return Step(found, title=f"Taken back: {found.summary}")


def _curated(view: View) -> list[Curation]:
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
            follow_successions(transaction, [decision])
        case PageCorrection():
            take_back(transaction, decision)
        case _:
            enact(transaction, dropping=[decision])


def _unmerge(transaction: Transaction, merge: Merge) -> None:
    joint = page_of(transaction.view, merge.key)
    joint = joint and transaction.files.with_user_edits(joint)
    enact(transaction, dropping=[merge])
    kept = page_of(transaction.view, merge.key)
    parted = page_of(transaction.view, merge.other_key)
    if joint and kept and parted and kept.id != parted.id:
        share_out(transaction, joint, kept, parted)


def _rejoin(transaction: Transaction, sense: Sense) -> None:
    """Where the second meaning's name goes with the decision, its page leads to the first's."""
    kept = page_of(transaction.view, sense.key)
    parted = page_of(transaction.view, sense.other_key)
    transaction.drop_decision(sense)
    refile(transaction, [sense])
    second_subject = transaction.view.subject(sense.other_key)
    if kept and parted and kept.id != parted.id and not (second_subject and second_subject.earns_page):
        transaction.put_page(join_pages(transaction, kept, parted))
    update_subject_pages(transaction)


def _restore_title(transaction: Transaction, rename: Rename | PageRename) -> None:
    """A subject's title follows from its decisions. Any other page is given its former title."""
    if isinstance(rename, Rename):
        page = page_of(transaction.view, rename.key)
    else:
        page = transaction.view.page(rename.page)
    enact(transaction, dropping=[rename])
    if page is None:
        return
    if isinstance(rename, PageRename) and not page.keys:
        retitle(transaction, page, rename.former_title, page.aliases)
    move_to_title(transaction, page.id)


def _restore_sentences(transaction: Transaction, retraction: Retraction) -> None:
    enact(transaction, dropping=[retraction])
    if transaction.view.find_source(retraction.source):
        guess_conflicts(transaction, [retraction.source])
