"""Running a proposal's operation again, as its author, against the ledger as it is by now."""

from dataclasses import dataclass, replace

from citewiki.core.records.proposals import PageDiff
from citewiki.core.roles import AwaitsApprovalError
from citewiki.llm.backends.cache_only import CacheOnlyBackend
from citewiki.llm.errors import PausedError
from citewiki.llm.routing import ModelRouting
from citewiki.llm.runner import TaskRunner
from citewiki.operations.operation import Operation, StoredRequest, find_operation
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.hooks import BatchPolicy
from citewiki.pipeline.outcome import Outcome
from citewiki.store import proposals
from citewiki.store.config import ModelConfig
from citewiki.store.proposals import Proposal
from citewiki.store.vault import Vault
from citewiki.team.approval.hook import ReviewHook


@dataclass(frozen=True)
class Replay:
    outcome: Outcome
    approved_pages: list[PageDiff] | None
    """What the commit did, if one was made."""


def replay_from_cache(context: RunContext, proposal: Proposal, *, approves: bool = False) -> Replay:
    """Use only the replies that the author got, and raise `NotCachedError` if they are not enough.

    With `approves`, the commit is made in the name of the context's user, unless its diff has changed.
    """
    hook = ReviewHook(proposal, approver=context.vault if approves else None, is_from_cache=True)
    authors_context = _as_author(context, proposal, hook, ModelConfig())
    runner = authors_context.new_runner()
    runner = runner.with_backend(CacheOnlyBackend(runner.cache), ModelRouting(proposal.repliers))
    return Replay(_run(authors_context, runner, proposal), hook.approved_pages)


def replay_with_models(context: RunContext, proposal: Proposal, models: ModelConfig) -> Replay:
    """Ask these models for what is missing. Nothing is committed, since nobody has seen where that leads."""
    hook = ReviewHook(proposal, approver=None, is_from_cache=False)
    authors_context = _as_author(context, proposal, hook, models)
    return Replay(_run(authors_context, authors_context.new_runner(), proposal), None)


def operation_type(proposal: Proposal) -> type[Operation]:
    return find_operation(proposal.items[0].door)


def _as_author(context: RunContext, proposal: Proposal, hook: ReviewHook, models: ModelConfig) -> RunContext:
    """A proposal is one commit, so its documents are not cut into batches again."""
    hooks = replace(context.hooks, before_commit=hook, batches=BatchPolicy())
    return RunContext(Vault(context.vault.root, proposal.items[0].actor), hooks, models)


def _run(context: RunContext, runner: TaskRunner, proposal: Proposal) -> Outcome:
    requests = []
    for item in proposal.items:
        original = proposals.blob_path(context.vault, item.original) if item.original else None
        requests.append(StoredRequest(proposals.blob_path(context.vault, item.payload), original))
    operation = operation_type(proposal).from_stored(requests)
    try:
        outcome = operation.run_again(context, runner)
    except AwaitsApprovalError as held:
        outcome = Outcome()
        outcome.hold(held.proposal)
    except PausedError as pause:
        outcome = Outcome(pending=pause.reason)
    outcome.close(runner)
    return outcome
