"""`correct`, from the model's proposal to the person's approval. Either step may wait for an agent."""

from collections.abc import Callable
from dataclasses import dataclass

from citewiki.core.records.ids import derive_id
from citewiki.llm.errors import PausedError
from citewiki.operations import jobs
from citewiki.operations.correct.propose import Proposal, propose
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.transaction import open_transaction


@dataclass
class Corrected(Outcome):
    diff: str = ""
    applied: bool = False


def correct(
    context: RunContext,
    name: str,
    instruction: str,
    *,
    dry_run: bool,
    approve: Callable[[Corrected], bool] | None,
) -> Corrected:
    result = Corrected()
    request = jobs.Job("correct", (name, instruction), context.vault.actor).request()
    runner = context.runner_for(context.new_runner(), [request])

    def proposed() -> Proposal:
        with open_transaction(context, runner.report, may_upgrade=not dry_run) as transaction:
            proposal = propose(transaction, runner, name, instruction)
        result.left_out = transaction.report.left_out
        return proposal

    try:
        proposal = runner.until_answered(proposed, work="correct")
    except PausedError:
        kind = "preview" if dry_run or approve else "correct"
        return Corrected(**vars(jobs.run(context, runner, jobs.Job(kind, (name, instruction)))))
    result.page, result.diff = proposal.seen.path, proposal.diff
    result.close(runner)
    if dry_run or not result.diff or (approve and not approve(result)):
        return result
    outcome = jobs.run(context, runner, jobs.Job("correct", (name, instruction, derive_id(result.diff))))
    return Corrected(**vars(outcome), diff=result.diff, applied=not outcome.pending)
