"""Showing, replanning, approving and rejecting a proposal."""

from contextlib import suppress
from dataclasses import replace

from citewiki.core.errors import CitewikiError
from citewiki.core.roles import ForbiddenError, may
from citewiki.llm.backends import builtin
from citewiki.operations.curate.decisions import storable
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.query.write_answer import SparingTaskRunner
from citewiki.pipeline.approval.hook import still_stands
from citewiki.pipeline.approval.requests import ReviewReplay
from citewiki.pipeline.commit.audit_only import commit_note
from citewiki.pipeline.commit.page_writer import PageChanges
from citewiki.pipeline.locking import locked, reading
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.task_runner import AGENT, NotRecalledError, PausedError, TaskRunner
from citewiki.store import proposals
from citewiki.store.config import ModelConfig
from citewiki.store.history import audit, log
from citewiki.store.journal import Journal
from citewiki.store.proposals import Proposal
from citewiki.store.vault import Vault
from citewiki.team.approval.list_proposals import (
    ProposalDiff,
    ProposalInfo,
    Replanned,
    Reviewer,
    UnknownProposalError,
    stored_diff,
)
from citewiki.team.approval.replay import replay

_LONGEST_REASON = 2_000
_NEEDS_MODEL = "The wiki has changed since, and planning this again needs a model."


class OwnProposalError(ForbiddenError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} is an author of this proposal, so another reviewer must approve it. "
            "On the command line, name one with --user. `citewiki users add` makes one."
        )


class CannotReviewError(CitewikiError):
    code = "cannot-review"


def show(runner: TaskRunner, name: str) -> ProposalDiff:
    """Return the diff against the current wiki, and record that this reviewer saw it. No model is called."""
    vault, note = runner.vault, ""
    needs_replanning = is_obsolete = False
    found = _reviewer(vault).find(name)
    is_current = found.plan.diff and found.plan.heads == audit.heads(vault) and not vault.is_outdated
    if not found.rejected_by and not is_current:
        try:
            result = _heard(runner, ReviewReplay(found))
            note = "" if result.proposals else "The wiki has all of this by now. Approving only closes it."
        except NotRecalledError:
            needs_replanning = True
            note = f"{_NEEDS_MODEL} That gives a new diff, and changes no page."
        except CitewikiError as error:
            is_obsolete = True
            note = str(_obsolete(vault, error))
    reviewer = _reviewer(vault)
    found = reviewer.find(found.id)
    if found.rejected_by:
        note = "It was rejected. Its author can try again."
    elif not reviewer.sees_plan(found):
        note = "Its diff is for other reviewers."
    info = reviewer.info(found)
    if needs_replanning or is_obsolete:
        info = replace(info, may_approve=False)
    pages = [] if note else stored_diff(vault, found)
    if info.may_approve and not note and reviewer.name not in found.plan.shown_to:
        _record_shown(vault, found.id, reviewer.name)
    return ProposalDiff(**vars(info), pages=pages, note=note, needs_replanning=needs_replanning)


def replan(runner: TaskRunner, name: str) -> Replanned:
    """Plan it against the current wiki, with a model where a reply is missing. Nothing lands."""
    found = _waiting(_reviewer(runner.vault), name)
    outcome = _planned(runner, ReviewReplay(found))
    shown = show(runner, found.id)
    if outcome.pending == AGENT:
        shown = replace(shown, note="It waits for an agent, which `citewiki tasks` gives the work.")
    return Replanned(**vars(shown), outcome=outcome)


def approve(runner: TaskRunner, name: str) -> Outcome:
    """It lands only if the pages that need approval get the lines that this reviewer saw under this id."""
    reviewer = _reviewer(runner.vault)
    found = _waiting(reviewer, name)
    if reviewer.is_author(found):
        raise OwnProposalError(reviewer.name)
    if found.id != name.strip().casefold():
        outcome = Outcome()
        outcome.hold(found.id)
        return outcome
    was_shown = reviewer.name in found.plan.shown_to
    hearing = ReviewReplay(found, runner.vault if was_shown else None)
    outcome = _planned(runner, hearing)
    if not outcome.pending and hearing.landing is None:
        _record(runner.vault, "approve", found, replace(found, items=()), ["Nothing was left to change."])
    elif not outcome.pending and hearing.landing is not None:
        _tidy(runner.vault)
        pages, states = hearing.landing, ("created", "updated", "removed")
        outcome.pages = PageChanges(
            *([page.path for page in pages if page.state == state] for state in states)
        )
    return outcome


def reject(vault: Vault, name: str, reason: str) -> ProposalInfo:
    """An author may withdraw their own in this way."""
    reviewer, reason = _reviewer(vault), storable(reason)
    found = _waiting(reviewer, name)
    if not 0 < len(reason) <= _LONGEST_REASON:
        raise CannotReviewError(
            f"Say why, in up to {_LONGEST_REASON:,} characters. The next attempt sees it."
        )
    items = tuple(replace(own, reasons=(*own.reasons, reason)) for own in found.items)
    rejected = replace(
        found, items=items, plan=replace(found.plan, diff=""), rejected_by=reviewer.name or "?"
    )
    _record(vault, "reject", found, rejected, [reason])
    return reviewer.info(rejected)


def _reviewer(vault: Vault) -> Reviewer:
    with reading(vault) as view:
        return Reviewer(vault, view)


def _waiting(reviewer: Reviewer, name: str) -> Proposal:
    found = reviewer.find(name)
    if not (reviewer.is_author(found) or reviewer.sees_plan(found)):
        raise UnknownProposalError(name)
    if found.rejected_by:
        raise CannotReviewError(f"{found.rejected_by} has rejected {found.id}. Its author can try again.")
    return found


def _record_shown(vault: Vault, proposal_id: str, reviewer: str) -> None:
    with locked(vault):
        for proposal in proposals.every(vault):
            if proposal.id == proposal_id:
                plan = replace(proposal.plan, shown_to=(*proposal.plan.shown_to, reviewer))
                proposals.put(vault, replace(proposal, plan=plan))


def _planned(runner: TaskRunner, hearing: ReviewReplay) -> Outcome:
    """Only a plan from the stored replies can land. Nobody has seen what a new reply leads to."""
    result = None
    try:
        with suppress(NotRecalledError):
            result = _heard(runner, hearing)
    except CitewikiError as error:
        raise _obsolete(runner.vault, error) from error
    if result is None:
        result = _heard(runner, ReviewReplay(hearing.proposal), _successor(runner, hearing.proposal))
    for source in result.sources:
        if source.error:
            raise _obsolete(runner.vault, CannotReviewError(source.error))
    shared = ("pending", "proposals", "model", "usage", "dollars", "warnings")
    return Outcome(**{key: getattr(result, key) for key in shared})


def _heard(reviewers: TaskRunner, hearing: ReviewReplay, choice: ModelConfig | None = None) -> Ingested:
    """With no choice of model, the replies that its author got are all there is."""
    proposal, result = hearing.proposal, Ingested()
    vault = Vault(reviewers.vault.root, proposal.items[0].actor)
    runner = (SparingTaskRunner if proposal.items[0].door == "answer" else TaskRunner)(
        vault, choice or ModelConfig()
    )
    runner.hearing, runner.recalled = hearing, {} if choice else proposal.repliers
    with suppress(PausedError):
        replay(runner, proposal, result)
    result.close(runner)
    return result


def _successor(runner: TaskRunner, proposal: Proposal) -> ModelConfig:
    """A vault is data and chooses no model. Nor does `builtin` take the place of one unasked."""
    names = {name for name, _ in proposal.repliers.values()} - {builtin.NAME}
    is_answer = proposal.items[0].door == "answer"
    if names == {AGENT} and not runner.has_model("write"):
        return ModelConfig(AGENT)
    if runner.has_model("write") and not (is_answer and runner.replier("write") == AGENT):
        return runner.choice
    raise CannotReviewError(
        f"{_NEEDS_MODEL} It was made with {', '.join(sorted(names))}. Choose one with --model, or have "
        f"{proposal.authors[0]} send it again."
    )


def _obsolete(vault: Vault, cause: CitewikiError) -> CitewikiError:
    """The cause is told in the author's view, which may be wider than the reviewer's."""
    why = str(cause) if may(vault.actor, "admin") else "An admin is told why."
    return CannotReviewError(f"This proposal could not be planned again. {why} Try again, or reject it.")


def _record(vault: Vault, kind: str, old: Proposal, new: Proposal, details: list[str]) -> None:
    """A verdict that changes no page."""
    with locked(vault):
        still_stands(vault, old)
        journal = Journal(vault)
        proposals.stage(journal, new)
        commit_note(vault, journal, kind, old.caption, log.entry(kind, old.caption, details))
    _tidy(vault)


def _tidy(vault: Vault) -> None:
    with locked(vault):
        proposals.tidy(vault)
