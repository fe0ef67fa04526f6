"""One task at a time."""

from dataclasses import dataclass, field

from citewiki.core.errors import CitewikiError
from citewiki.operations.agent.leases import UNNAMED
from citewiki.operations.agent.sentence_numbers import stored_id
from citewiki.operations.agent.submit import Receipt, reply_to
from citewiki.operations.agent.task_queue import OpenTask, TaskQueue
from citewiki.operations.agent.unread import UnreadChecks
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
    task: OpenTask | None
    open: int = 0
    """How many tasks are ready, this one included. Their replies may lead to more."""
    landed: Ingested | None = None
    answers: list[Answer] = field(default_factory=list)
    """To the questions whose last task was answered."""
    verdicts: list[Verdict] = field(default_factory=list)
    """On the statements whose `check` was answered."""


def next_task(board: TaskQueue, agent: str | None) -> NextTask:
    """Callers with no name cannot be told apart, so they share a task only when no other is free."""
    landed, leases = board.update(delivers=True), board.leases
    answers, verdicts = board.delivered.answers, board.delivered.verdicts
    ids = board.ids()
    held, free = leases.held_by(agent or UNNAMED, ids), leases.free(ids)
    if offered := ([*held, *free] if agent else [*free, *held])[:1]:
        leases.grant(agent or UNNAMED, offered)
        UnreadChecks(board.vault).note_whole(offered[0])
        return NextTask(board.described(offered[0]), len(ids), landed, answers, verdicts)
    if not (board.is_empty or answers or verdicts) and pending_work(board.vault):
        raise TasksTakenError(leases.why_none_is_free(ids))
    return NextTask(None, 0, landed, answers, verdicts)


def open_tasks(board: TaskQueue) -> list[OpenTask]:
    """Work whose tasks have all been answered is left for `next_task`, which tells what lands."""
    if not board.is_planned:
        board.update()
    ids = board.ids()
    for task_id in ids:
        UnreadChecks(board.vault).note_whole(task_id)
    return list(map(board.described, ids))


def open_task(board: TaskQueue, task_id: str, *, with_code_marks: bool = False) -> OpenTask:
    if not board.is_planned:
        board.update()
    if stored_id(task_id) not in board.ids():
        raise UnknownTaskError(task_id)
    UnreadChecks(board.vault).note_whole(stored_id(task_id))
    has_suffix = task_id != stored_id(task_id)
    return board.described(
        stored_id(task_id), with_source_numbers=has_suffix, with_code_marks=with_code_marks
    )


def submit(board: TaskQueue, task_id: str, text: str | None) -> Receipt:
    if board.is_outdated:
        board.update()
    if stored_id(task_id) not in board.ids():
        raise UnknownTaskError(task_id)
    if board.leases.holder(stored_id(task_id)) == UNNAMED:
        board.leases.release(stored_id(task_id))
    return reply_to(board, task_id, text)


def cancel(board: TaskQueue) -> Receipt:
    """Replies that were given are kept, so the same ingest would not ask for them again."""
    pending.clear(board.vault)
    return Receipt(True, [])
