"""`correct`, from the model's proposal to the person's approval. Either step may wait for an agent."""

from collections.abc import Callable
from dataclasses import dataclass

from citewiki.compile.change import changing
from citewiki.compile.desk import Desk, PausedError
from citewiki.compile.outcome import Outcome
from citewiki.curate.correct import Proposal, propose
from citewiki.records.ids import derive_id
from citewiki.refresh import jobs


@dataclass
class Corrected(Outcome):
    diff: str = ""
    applied: bool = False


def correct(
    desk: Desk, name: str, instruction: str, *, dry_run: bool, approve: Callable[[Corrected], bool] | None
) -> Corrected:
    result = Corrected()
    desk.work = "correct"
    desk.attempt = jobs.announced(desk.vault, jobs.Job("correct", (name, instruction), desk.vault.actor))

    def proposed() -> Proposal:
        with changing(desk, may_upgrade=not dry_run) as change:
            proposal = propose(change, name, instruction)
        result.left_out = change.left_out
        return proposal

    try:
        proposal = desk.until_answered(proposed)
    except PausedError:
        kind = "preview" if dry_run or approve else "correct"
        return Corrected(**vars(jobs.run(desk, jobs.Job(kind, (name, instruction)))))
    result.page, result.diff = proposal.seen.path, proposal.diff
    result.close(desk)
    if dry_run or not result.diff or (approve and not approve(result)):
        return result
    outcome = jobs.run(desk, jobs.Job("correct", (name, instruction, derive_id(result.diff))))
    return Corrected(**vars(outcome), diff=result.diff, applied=not outcome.pending)
