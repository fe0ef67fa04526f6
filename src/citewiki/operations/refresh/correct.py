"""`correct`, from the model's proposal to the person's approval. Either step may wait for an agent."""

from collections.abc import Callable
from dataclasses import dataclass

from citewiki.core.records.ids import derive_id
from citewiki.operations.curate.correct import Proposal, propose
from citewiki.operations.refresh import jobs
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.task_runner import PausedError, TaskRunner
from citewiki.pipeline.transaction import open_transaction


@dataclass
class Corrected(Outcome):
    diff: str = ""
    applied: bool = False


def correct(
    runner: TaskRunner,
    name: str,
    instruction: str,
    *,
    dry_run: bool,
    approve: Callable[[Corrected], bool] | None,
) -> Corrected:
    result = Corrected()
    runner.work = "correct"
    runner.attempt = jobs.announced(
        runner.vault, jobs.Job("correct", (name, instruction), runner.vault.actor)
    )

    def proposed() -> Proposal:
        with open_transaction(runner, may_upgrade=not dry_run) as transaction:
            proposal = propose(transaction, name, instruction)
        result.left_out = transaction.report.left_out
        return proposal

    try:
        proposal = runner.until_answered(proposed)
    except PausedError:
        kind = "preview" if dry_run or approve else "correct"
        return Corrected(**vars(jobs.run(runner, jobs.Job(kind, (name, instruction)))))
    result.page, result.diff = proposal.seen.path, proposal.diff
    result.close(runner)
    if dry_run or not result.diff or (approve and not approve(result)):
        return result
    outcome = jobs.run(runner, jobs.Job("correct", (name, instruction, derive_id(result.diff))))
    return Corrected(**vars(outcome), diff=result.diff, applied=not outcome.pending)
