"""Handing out tasks and accepting replies one at a time."""

from dataclasses import dataclass, field

from citewiki.core.errors import CitewikiError
from citewiki.operations.agent.leases import UNNAMED
from citewiki.operations.agent.replies import Receipt, accept_reply
from citewiki.operations.agent.sentence_numbers import stored_id
from citewiki.operations.agent.task_queue import OpenTask, TaskQueue
from citewiki.operations.agent.unread_checks import UnreadChecks
from citewiki.operations.agent.work import pending_work
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.query.check import Verdict
from citewiki.operations.query.results import Answer
from citewiki.store import pending


class UnknownTaskError(CitewikiError):
    code = "unknown-task"

    def __init__(self, task_id: str) -> None:
        super().__init__(
            f"No open task has the id '{task_id}': it has its reply, or is no longer needed. "
            "Get the next one with `citewiki tasks next`."
        )


class TasksTakenError(CitewikiError):
    code = "tasks-taken"


@dataclass(frozen=True)
class NextTask:
    """An agent's next task, and the results of the work that was finished meanwhile."""

    task: OpenTask | None
    open: int = 0
    """How many tasks are ready, this one included. Their replies may lead to more."""
    landed: Ingested | None = None
    answers: list[Answer] = field(default_factory=list)
    """The answers to the questions whose last task was answered."""
    verdicts: list[Verdict] = field(default_factory=list)
    """The verdicts on the statements whose `check` was answered."""


def next_task(queue: TaskQueue, agent: str | None) -> NextTask:
    """Run the pending work, and lease one task to the agent."""
    landed = queue.update(delivers=True)
    answers = queue.delivered.answers
    verdicts = queue.delivered.verdicts
    open_ids = queue.ids()
    held = queue.leases.held_by(agent or UNNAMED, open_ids)
    free = queue.leases.free(open_ids)
    # Callers with no name cannot be told apart, so they share a task only when no other is free.
    available = held + free if agent else free + held
    if available:
        task_id = available[0]
        queue.leases.grant(agent or UNNAMED, [task_id])
        UnreadChecks(queue.vault).record_all_sent(task_id)
        task = queue.describe(task_id)
        return NextTask(task, open=len(open_ids), landed=landed, answers=answers, verdicts=verdicts)
    if not (queue.is_empty or answers or verdicts) and pending_work(queue.vault):
        raise TasksTakenError(queue.leases.why_none_is_free(open_ids))
    return NextTask(None, landed=landed, answers=answers, verdicts=verdicts)


def open_tasks(queue: TaskQueue) -> list[OpenTask]:
    """List the open tasks. Work that has all its replies is left for `next_task`, which reports it."""
    if not queue.is_planned:
        queue.update()
    ids = queue.ids()
    for task_id in ids:
        UnreadChecks(queue.vault).record_all_sent(task_id)
    return list(map(queue.describe, ids))


def open_task(queue: TaskQueue, task_id: str, *, with_code_marks: bool = False) -> OpenTask:
    """Return one open task, whoever holds it."""
    if not queue.is_planned:
        queue.update()
    if stored_id(task_id) not in queue.ids():
        raise UnknownTaskError(task_id)
    UnreadChecks(queue.vault).record_all_sent(stored_id(task_id))
    is_renumbered = task_id != stored_id(task_id)
    return queue.describe(
        stored_id(task_id), with_source_numbers=is_renumbered, with_code_marks=with_code_marks
    )


def submit(queue: TaskQueue, task_id: str, text: str | None) -> Receipt:
    """Accept or refuse a reply. With no text, the task is skipped and `builtin` replies."""
    if queue.is_outdated:
        queue.update()
    if stored_id(task_id) not in queue.ids():
        raise UnknownTaskError(task_id)
    if queue.leases.holder(stored_id(task_id)) == UNNAMED:
        queue.leases.release(stored_id(task_id))
    return accept_reply(queue, task_id, text)


def cancel(queue: TaskQueue) -> Receipt:
    """Drop all pending work. The replies are kept, so the same ingest would not ask for them again."""
    pending.clear(queue.vault)
    return Receipt(accepted=True, problems=[])
