"""Telling the model why a reviewer rejected an earlier attempt at the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewiki.core.records.tasks import Task
from citewiki.llm.runner import AnyReply
from citewiki.llm.step import load_prompt
from citewiki.pipeline.request import Request
from citewiki.store import proposals
from citewiki.store.vault import Vault


@dataclass(frozen=True)
class Objections:
    """An `Amendment` that adds the reviewers' reasons to a task's input."""

    reasons: dict[str, tuple[str, ...]]
    """The reasons by source id, for the tasks that see it. Those under "" are for every task."""

    def __call__(self, task: Task[AnyReply]) -> Task[AnyReply]:
        if not self.reasons or not task.accepts_objections:
            return task
        reasons: list[str] = []
        for source_id in ("", *task.saw):
            reasons += self.reasons.get(source_id, ())
        if not reasons:
            return task
        explanation = load_prompt(__package__, "objections.md").strip()
        return replace(
            task,
            instructions=f"{task.instructions}\n\n{explanation}",
            input=task.input | {"objections": list(dict.fromkeys(reasons))},
        )


def earlier_objections(vault: Vault, requests: Sequence[Request]) -> Objections:
    earlier = proposals.items_by_key(vault)
    reasons = {}
    for request in requests:
        if earlier and request.key in earlier:
            _, item = earlier[request.key]
            if item.reasons:
                reasons[request.source] = item.reasons
    return Objections(reasons)
