"""Running a proposal's operation again, as its author, against the ledger as it is now."""

import json
from collections.abc import Callable
from typing import Any

from citewiki.core.roles import AwaitsApprovalError
from citewiki.operations.curate import claims, conflicts, mark, names, revoke, split
from citewiki.operations.curate.decisions import Step, decide
from citewiki.operations.curate.undo import undo
from citewiki.operations.ingest.approval_queue import recalled
from citewiki.operations.ingest.commit_batch import commit_batch
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.query import save
from citewiki.operations.query.answer import Turn, answer
from citewiki.operations.query.write_answer import SparingTaskRunner
from citewiki.operations.refresh import jobs
from citewiki.pipeline.task_runner import TaskRunner
from citewiki.search import Meaning
from citewiki.store import proposals
from citewiki.store.codec import decode
from citewiki.store.proposals import Proposal

_DECISIONS: dict[str, Callable[..., Step]] = {
    "merge": names.merge,
    "split": split.split,
    "rename": names.rename,
    "alias": names.alias,
    "retract": claims.retract,
    "mark": mark.mark,
    "revoke": revoke.revoke,
}


def replay(runner: TaskRunner, proposal: Proposal, result: Ingested) -> None:
    """The desk's hearing says whether it may land. If it does not, `result` names the proposal."""
    first = proposal.items[0]
    if first.door == "source":
        commit_batch(runner, recalled(runner.vault, proposal.items), result)
        return
    payload = proposals.kept(runner.vault, first.payload).read_bytes()
    try:
        if first.door == "job":
            jobs.carry_out(runner, decode(jobs.Job, payload), result)
        elif isinstance(runner, SparingTaskRunner):
            _save(runner, decode(Turn, payload))
        else:
            _command(runner, first.door, json.loads(payload), result)
    except AwaitsApprovalError as held:
        result.hold(held.proposal)


def _command(runner: TaskRunner, door: str, words: list[Any], result: Ingested) -> None:
    match door, words:
        case "decision", [kind, *arguments]:
            result.warnings += decide(runner, kind, _DECISIONS[kind], *arguments).warnings
        case "conflict", ["settle", conflict, keep, note]:
            conflicts.settle(runner, conflict, keep=keep, note=note)
        case "conflict", [_, conflict, _, note]:
            conflicts.dismiss(runner, conflict, note=note)
        case _:
            result.warnings += undo(runner, words[0]).warnings


def _save(runner: SparingTaskRunner, turn: Turn) -> None:
    """An answer whose quotes no longer stand is asked for again."""
    try:
        save.save(runner, turn)
    except save.OvertakenError:
        anew = answer(runner, Meaning(runner.vault), turn.asking)
        if not anew.answer.statements:
            raise
        save.save(runner, anew)
