"""What an operation says of itself before it commits, so that it can be taken up again."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from citewiki.core.records.ids import derive_id
from citewiki.core.records.proposals import Door, PageDiff
from citewiki.core.records.tasks import Shape, Task
from citewiki.core.roles import Actor
from citewiki.llm.step import load_prompt
from citewiki.store import proposals
from citewiki.store.proposals import Proposal
from citewiki.store.vault import Vault


@dataclass(frozen=True)
class Request:
    door: Door
    about: tuple[str, ...]
    """Another attempt by the same author with the same values takes its place."""
    actor: Actor | None
    title: str
    """In words that its author gave or may see."""
    payload: Callable[[], bytes]
    saw: tuple[str, ...] = ()
    group: str = ""
    source: str = ""
    original: Callable[[], bytes] | None = None

    @property
    def key(self) -> str:
        return request_key(self.door, self.about, self.actor)


@dataclass
class ReviewReplay:
    """A proposal is being planned again. It lands only with an approver, and only if it is unchanged."""

    proposal: Proposal
    approver: Vault | None = None
    """As that reviewer has opened it."""
    landing: list[PageDiff] | None = None
    """What the approved commit does, once it has passed."""


@dataclass
class PendingRequest:
    requests: Sequence[Request] = ()
    reasons: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Why reviewers rejected earlier attempts, by source. Those under "" are for every task."""

    def amend(self, task: Task[Shape]) -> Task[Shape]:
        if not self.reasons or not task.accepts_objections:
            return task
        reasons = list(dict.fromkeys(own for key in ("", *task.saw) for own in self.reasons.get(key, ())))
        if not reasons:
            return task
        told = f"{task.instructions}\n\n{load_prompt(__package__, 'objections.md').strip()}"
        return replace(task, instructions=told, input=task.input | {"objections": reasons})


def attempt(vault: Vault, *requests: Request) -> PendingRequest:
    earlier = proposals.items(vault)
    found = ((own.source, earlier[own.key][1].reasons) for own in requests if earlier and own.key in earlier)
    return PendingRequest(requests, {source: reasons for source, reasons in found if reasons})


def command(
    vault: Vault, door: Door, words: Sequence[object], title: str, saw: Sequence[str] = ()
) -> PendingRequest:
    """For an operation that needs no model. `words` are its name and its arguments."""
    said = json.dumps(words)
    return PendingRequest([Request(door, (said,), vault.actor, title, said.encode, tuple(saw))])


def request_key(door: Door, about: Sequence[str], actor: Actor | None) -> str:
    return derive_id(door, *about, actor.name if actor else "", length=16)
