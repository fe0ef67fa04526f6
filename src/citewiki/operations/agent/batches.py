"""Many tasks in one turn: replies go in, and the next tasks come out."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

import regex

from citewiki.core.errors import CitewikiError
from citewiki.core.records.tasks import Json
from citewiki.operations.agent.fill_batch import BatchTask, Packed, pack_compact, pack_part, pack_whole
from citewiki.operations.agent.history import Histories, History
from citewiki.operations.agent.markdown_replies import is_markdown
from citewiki.operations.agent.pagination import size_of
from citewiki.operations.agent.sentence_numbers import SUFFIX, stored_id
from citewiki.operations.agent.single import open_task
from citewiki.operations.agent.submit import reply_to
from citewiki.operations.agent.task_queue import TaskQueue
from citewiki.operations.agent.unread import UnreadChecks
from citewiki.operations.agent.work import pending_work
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.query.check import Verdict
from citewiki.operations.query.results import Answer

BATCH_SIZE = 29_000
"""Bytes. Coding agents are shown 30,000 characters of a command's output."""
_MOST_TASKS = 200
_BATCH_FRAME = 400
"""Bytes for the lines that open and close a batch."""
_TASK_KEY = regex.compile(rf'"([0-9a-z]{{16}}(?:{SUFFIX})?)"\s*:')
_NOT_OPEN = "no open task has this id. Check it, unless the task has its reply or is no longer needed"

Replies = str | Mapping[str, object]
"""By task id, or that as JSON text. For None, `builtin` replies. The reply to `write` may be Markdown."""


class BadRepliesError(CitewikiError):
    code = "bad-replies"

    def __init__(self, cause: str) -> None:
        super().__init__(
            f'The replies {cause}. Give one object: {{"TASK_ID": REPLY, "TASK_ID": REPLY}}. '
            "For a file with one task's reply, such as Markdown, name the task with --task ID."
        )


@dataclass
class Batch:
    agent: str
    """The name under which its tasks are held."""
    done: bool = False
    """All has landed."""
    accepted: int = 0
    refused: dict[str, list[str]] = field(default_factory=dict)
    """What to fix, by task id."""
    instructions: dict[str, str] = field(default_factory=dict)
    reply_schemas: dict[str, Json] = field(default_factory=dict)
    """By kind of task. A compact batch leaves out the schemas and instructions that came before."""
    tasks: list[BatchTask] = field(default_factory=list)
    left: int = 0
    """Further tasks that are ready and that nobody holds."""
    waiting: str = ""
    """Why there is no task, though work is pending."""
    landed: Ingested | None = None
    delegated: list[str] = field(default_factory=list)
    """The ids of `check` tasks that the agent holds, and whose text a subagent is to fetch."""
    answers: list[Answer] = field(default_factory=list)
    """To the questions whose last task was answered."""
    verdicts: list[Verdict] = field(default_factory=list)
    """On the statements whose `check` was answered."""

    def fill(self, packed: Packed) -> None:
        self.instructions = packed.instructions
        self.reply_schemas = packed.reply_schemas
        self.tasks = packed.tasks


@dataclass(frozen=True)
class BatchOptions:
    agent: str | None
    size: int
    finish: bool
    compact: bool
    delegate_checks: bool


def exchange(board: TaskQueue, replies: Replies | None, options: BatchOptions) -> Batch:
    """An agent that gives no name is known by the tasks that it answers.

    One that takes tasks without replying may be new, or have lost its context, and so is sent everything.
    """
    texts, leases = _texts({} if replies is None else replies), board.leases
    holders = filter(None, (leases.holder(stored_id(task_id)) for task_id in texts))
    batch = Batch(options.agent or next(holders, f"agent-{secrets.token_hex(3)}"))
    if board.is_outdated:
        batch.landed = board.update()
    _take_in(board, texts, batch)
    available = _move_on(board, batch, finish=options.finish)
    offered = available[:_MOST_TASKS]
    if options.delegate_checks:
        batch.delegated = [task_id for task_id in offered if board.task(task_id).kind == "check"]
        offered = [task_id for task_id in offered if task_id not in batch.delegated]
    room = options.size - _BATCH_FRAME - size_of(asdict(batch))
    if options.compact:
        batch.fill(_compact(board, batch.agent, offered, room, starts_afresh=replies is None))
    else:
        batch.fill(pack_whole(map(board.described, offered), room))

    for task in batch.tasks:
        UnreadChecks(board.vault).note_part(task)
    taken = [*(stored_id(task.id) for task in batch.tasks), *batch.delegated]
    for task_id in available:
        leases.release(task_id)
    leases.grant(batch.agent, taken)
    batch.left = len(available) - len(taken)
    batch.done = not taken and (board.is_empty or not pending_work(board.vault))
    batch.waiting = "" if taken or batch.done else leases.why_none_is_free(board.ids())
    return batch


def show(board: TaskQueue, task_id: str, *, agent: str | None, offset: int, size: int) -> Batch:
    """Return one task, whoever holds it. With `agent`, a later part continues that agent's batch."""
    task = open_task(board, task_id, with_code_marks=True)
    earlier = Histories(board.vault).find(agent).before(task_id) if agent and offset else None
    if agent and offset and earlier is None and task.kind != "check":
        offset = 0  # An offset into the shortened input means nothing in the whole one.
    batch = Batch((agent or "") if earlier else "")
    batch.fill(pack_part(task, offset, size - _BATCH_FRAME, earlier))
    UnreadChecks(board.vault).note_part(batch.tasks[0])
    return batch


def _move_on(board: TaskQueue, batch: Batch, *, finish: bool) -> list[str]:
    """Return the tasks that this agent may take, with those of its refused replies first."""
    refused = set(map(stored_id, batch.refused))
    while True:
        batch.landed = board.update(delivers=True) or batch.landed
        ids = board.ids()
        available = [*board.leases.held_by(batch.agent, ids), *board.leases.free(ids)]
        if not (finish and available) or refused.intersection(available):
            break
        for task_id in available:
            reply_to(board, task_id, None, is_finishing=True)
    batch.answers, batch.verdicts = board.delivered.answers, board.delivered.verdicts
    return sorted(available, key=lambda task_id: task_id not in refused)


def _compact(board: TaskQueue, agent: str, task_ids: list[str], room: int, *, starts_afresh: bool) -> Packed:
    histories = Histories(board.vault)
    if starts_afresh:
        histories.remove_expired()
    history = History() if starts_afresh else histories.find(agent)
    history.forget_oldest()
    tasks = (board.described(task_id, with_source_numbers=True, with_code_marks=True) for task_id in task_ids)
    packed = pack_compact(tasks, room, history)
    histories.save(agent, history)
    return packed


def _take_in(board: TaskQueue, texts: Mapping[str, str | None], batch: Batch) -> None:
    ids = set(board.ids())
    for task_id, text in texts.items():
        problems = reply_to(board, task_id, text).problems if stored_id(task_id) in ids else [_NOT_OPEN]
        if problems:
            batch.refused[task_id] = problems
        else:
            batch.accepted += 1
            ids.remove(stored_id(task_id))


def _texts(replies: Replies) -> Mapping[str, str | None]:
    try:
        given = json.loads(replies) if isinstance(replies, str) else replies
    except (ValueError, RecursionError) as error:
        return _apart(str(replies), error)
    if not isinstance(given, Mapping):
        raise BadRepliesError("are no JSON object")
    texts: dict[str, str | None] = {}
    for task_id, reply in given.items():
        if reply is None or isinstance(reply, str):
            texts[task_id] = reply
        else:
            texts[task_id] = json.dumps(reply, ensure_ascii=False)
    return texts


def _apart(text: str, error: Exception) -> dict[str, str | None]:
    """One slip in a long text must not cost the agent all its other replies."""
    _, *pieces = _TASK_KEY.split(text)
    if not pieces:
        if is_markdown(text):
            raise BadRepliesError("are Markdown that names no task")
        raise BadRepliesError(f"are not valid JSON ({error})" if text.strip() else "are empty")
    parts = zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True)
    return {task_id: _first_value(part) for task_id, part in parts}


def _first_value(text: str) -> str | None:
    """A reply that is a string or null is followed by the punctuation of the object around it."""
    try:
        value, _ = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return text
    return value if value is None or isinstance(value, str) else text
