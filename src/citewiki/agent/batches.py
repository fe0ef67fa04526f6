"""Many tasks in one turn: replies go in, and the next tasks come out with what they share said once."""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby

import regex

from citewiki.agent.board import Board, OpenTask
from citewiki.agent.replying import reply_to
from citewiki.agent.work import pending_work
from citewiki.errors import CitewikiError
from citewiki.ingest.results import Ingested
from citewiki.records.tasks import Json

BATCH_SIZE = 27_000
"""Characters. Coding agents are shown about 30,000 of a command's output."""
_MOST_TASKS, _TASK_FRAME = 200, 100
_TASK_KEY = regex.compile(r'"([0-9a-z]{16})"\s*:')
_NOT_OPEN = "no open task has this id. Check it, unless the task has its reply or is no longer needed"

Replies = str | Mapping[str, object]
"""By task id, or that as JSON text. For None, `builtin` replies."""


class BadRepliesError(CitewikiError):
    code = "bad-replies"

    def __init__(self, cause: str) -> None:
        super().__init__(f'The replies {cause}. Give one object: {{"TASK_ID": REPLY, "TASK_ID": REPLY}}.')


@dataclass(frozen=True)
class BatchTask:
    id: str
    kind: str
    instructions: list[str]
    """Keys of the batch's `instructions`, to be read in this order."""
    input: Json


@dataclass
class Batch:
    agent: str
    """The name under which its tasks are held."""
    done: bool = False
    """All has landed."""
    accepted: int = 0
    refused: dict[str, list[str]] = field(default_factory=dict)
    """What to mend, by task id."""
    instructions: dict[str, str] = field(default_factory=dict)
    reply_schemas: dict[str, Json] = field(default_factory=dict)
    """By kind of task."""
    tasks: list[BatchTask] = field(default_factory=list)
    left: int = 0
    """Further tasks that are ready and that nobody holds."""
    waiting: str = ""
    """Why there is no task, though work is pending."""
    landed: Ingested | None = None


def exchange(board: Board, replies: Replies, *, agent: str | None, size: int, finish: bool) -> Batch:
    """An agent that gives no name is known by the tasks that it answers."""
    texts, leases = _texts(replies), board.leases
    holders = filter(None, map(leases.holder, texts))
    batch = Batch(agent or next(holders, f"agent-{secrets.token_hex(3)}"))
    if board.is_outdated:
        batch.landed = board.update()
    _take_in(board, texts, batch)
    while True:
        batch.landed = board.update() or batch.landed
        ids = board.ids()
        available = [*leases.held_by(batch.agent, ids), *leases.free(ids)]
        if not (finish and available) or batch.refused.keys() & available:
            break
        for task_id in available:
            reply_to(board, task_id, None, is_finishing=True)
    available.sort(key=lambda task_id: task_id not in batch.refused)
    chosen = _fitting(map(board.described, available[:_MOST_TASKS]), size)
    for task_id in available:
        leases.release(task_id)
    leases.grant(batch.agent, (task.id for task in chosen))
    _pack(chosen, batch)
    batch.left = len(available) - len(chosen)
    batch.done = not chosen and (board.is_empty or not pending_work(board.vault))
    batch.waiting = "" if chosen or batch.done else leases.why_none_is_free(ids)
    return batch


def _take_in(board: Board, texts: Mapping[str, str | None], batch: Batch) -> None:
    ids = set(board.ids())
    for task_id, text in texts.items():
        problems = reply_to(board, task_id, text).problems if task_id in ids else [_NOT_OPEN]
        if problems:
            batch.refused[task_id] = problems
        else:
            batch.accepted += 1


def _texts(replies: Replies) -> Mapping[str, str | None]:
    try:
        given = json.loads(replies) if isinstance(replies, str) else replies
    except (ValueError, RecursionError) as error:
        return _apart(str(replies), error)
    if not isinstance(given, Mapping):
        raise BadRepliesError("are no JSON object")
    return {
        task: own if own is None or isinstance(own, str) else json.dumps(own, ensure_ascii=False)
        for task, own in given.items()
    }


def _apart(text: str, error: Exception) -> dict[str, str | None]:
    """One slip in a long text must not cost the agent all its other replies."""
    _, *pieces = _TASK_KEY.split(text)
    if not pieces:
        raise BadRepliesError(f"are not valid JSON ({error})" if text.strip() else "are empty")
    parts = zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True)
    return {task: None if part.startswith("null") else part for task, part in parts}


def _fitting(tasks: Iterable[OpenTask], size: int) -> list[OpenTask]:
    """A task is never cut, so the first is given whatever its size."""
    chosen: list[OpenTask] = []
    said: set[str] = set()
    for task in tasks:
        shared = {*_paragraphs(task), json.dumps(task.reply_schema)} - said
        needed = len(json.dumps([*shared, task.input], ensure_ascii=False)) + _TASK_FRAME
        if needed <= size or not chosen:
            chosen.append(task)
            said |= shared
            size -= needed
    return chosen


def _pack(tasks: list[OpenTask], batch: Batch) -> None:
    """Adjacent paragraphs that the same tasks have become one text."""
    readers: dict[str, set[str]] = defaultdict(set)
    for task in tasks:
        for paragraph in _paragraphs(task):
            readers[paragraph].add(task.id)
    keys: dict[str, str] = {}
    for task in tasks:
        texts = ("\n\n".join(run) for _, run in groupby(_paragraphs(task), readers.get))
        own = [keys.setdefault(text, f"i{len(keys) + 1}") for text in texts]
        batch.tasks.append(BatchTask(task.id, task.kind, own, task.input))
        batch.reply_schemas[task.kind] = task.reply_schema
    batch.instructions = {key: text for text, key in keys.items()}


def _paragraphs(task: OpenTask) -> list[str]:
    return task.instructions.split("\n\n")
