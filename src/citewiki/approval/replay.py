"""Running a proposal's operation again, as its author, against the ledger as it is now."""

import json
from collections.abc import Callable
from typing import Any

from citewiki.access import AwaitsApprovalError
from citewiki.compile.desk import Desk
from citewiki.curate import claims, conflicts, marking, naming, revoking, splitting
from citewiki.curate.deciding import Step, decide
from citewiki.curate.undo import undo
from citewiki.ingest.land import land
from citewiki.ingest.proposing import recalled
from citewiki.ingest.results import Ingested
from citewiki.query import saving
from citewiki.query.answer import Turn, answer
from citewiki.query.wording import SparingDesk
from citewiki.refresh import jobs
from citewiki.search import Meaning
from citewiki.store import proposals
from citewiki.store.codec import decode
from citewiki.store.proposals import Proposal

_DECISIONS: dict[str, Callable[..., Step]] = {
    "merge": naming.merge,
    "split": splitting.split,
    "rename": naming.rename,
    "alias": naming.alias,
    "retract": claims.retract,
    "mark": marking.mark,
    "revoke": revoking.revoke,
}


def replay(desk: Desk, proposal: Proposal, result: Ingested) -> None:
    """The desk's hearing says whether it may land. If it does not, `result` names the proposal."""
    first = proposal.items[0]
    if first.door == "source":
        land(desk, recalled(desk.vault, proposal.items), result)
        return
    payload = proposals.kept(desk.vault, first.payload).read_bytes()
    try:
        if first.door == "job":
            jobs.carry_out(desk, decode(jobs.Job, payload), result)
        elif isinstance(desk, SparingDesk):
            _save(desk, decode(Turn, payload))
        else:
            _command(desk, first.door, json.loads(payload), result)
    except AwaitsApprovalError as held:
        result.hold(held.proposal)


def _command(desk: Desk, door: str, words: list[Any], result: Ingested) -> None:
    match door, words:
        case "decision", [kind, *arguments]:
            result.warnings += decide(desk, kind, _DECISIONS[kind], *arguments).warnings
        case "conflict", ["settle", conflict, keep, note]:
            conflicts.settle(desk, conflict, keep=keep, note=note)
        case "conflict", [_, conflict, _, note]:
            conflicts.dismiss(desk, conflict, note=note)
        case _:
            result.warnings += undo(desk, words[0]).warnings


def _save(desk: SparingDesk, turn: Turn) -> None:
    """An answer whose quotes no longer stand is asked for again."""
    try:
        saving.save(desk, turn)
    except saving.OvertakenError:
        anew = answer(desk, Meaning(desk.vault), turn.asking)
        if not anew.answer.statements:
            raise
        saving.save(desk, anew)
