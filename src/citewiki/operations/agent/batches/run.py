"""One turn of an agent: its replies go in, and a batch of the next tasks comes out."""

import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from citewiki.core.records.tasks import Json
from citewiki.operations.agent.batches.fill import (
    BatchContent,
    BatchTask,
    fill_compact,
    fill_whole,
    fill_with_part,
)
from citewiki.operations.agent.batches.history import History, HistoryStore
from citewiki.operations.agent.batches.pagination import size_of
from citewiki.operations.agent.batches.parse_replies import Replies, reply_texts
from citewiki.operations.agent.replies import accept_reply
from citewiki.operations.agent.sentence_numbers import stored_id
from citewiki.operations.agent.single import open_task
from citewiki.operations.agent.task_queue import TaskQueue
from citewiki.operations.agent.unread_checks import UnreadChecks
from citewiki.operations.agent.work import pending_work
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.query.check import Verdict
from citewiki.operations.query.results import Answer

BATCH_SIZE = 29_000
"""The default size in bytes. Coding agents are shown 30,000 characters of a command's output."""
_MOST_TASKS = 200
_BATCH_OVERHEAD = 400
"""The bytes of the lines that open and close a batch."""
_NOT_OPEN = "no open task has this id. Check it, unless the task has its reply or is no longer needed"


@dataclass
class Batch:
    """What became of an agent's replies, and its next tasks."""

    agent: str
    """The name under which its tasks are held."""
    done: bool = False
    """No work is pending any more."""
    accepted: int = 0
    refused: dict[str, list[str]] = field(default_factory=dict)
    """What to fix, by task id."""
    instructions: dict[str, str] = field(default_factory=dict)
    reply_schemas: dict[str, Json] = field(default_factory=dict)
    """The schemas by kind of task. A compact batch leaves out schemas and instructions that came before."""
    tasks: list[BatchTask] = field(default_factory=list)
    left: int = 0
    """How many further tasks are ready, and held by nobody."""
    waiting: str = ""
    """Why there is no task, though work is pending."""
    landed: Ingested | None = None
    delegated: list[str] = field(default_factory=list)
    """The ids of `check` tasks that the agent holds, and whose text a subagent is to fetch."""
    answers: list[Answer] = field(default_factory=list)
    """The answers to the questions whose last task was answered."""
    verdicts: list[Verdict] = field(default_factory=list)
    """The verdicts on the statements whose `check` was answered."""

    def fill(self, content: BatchContent) -> None:
        self.instructions = content.instructions
        self.reply_schemas = content.reply_schemas
        self.tasks = content.tasks


@dataclass(frozen=True)
class BatchOptions:
    """How an agent wants its batch."""

    agent: str | None
    size: int
    finish: bool
    """`builtin` answers all remaining tasks."""
    compact: bool
    """Text that the agent was sent before is left out."""
    delegate_checks: bool
    """`check` tasks are given by id alone, for a subagent to fetch."""


def exchange(queue: TaskQueue, replies: Replies | None, options: BatchOptions) -> Batch:
    """Accept an agent's replies, and lease it the next tasks."""
    texts = {} if replies is None else reply_texts(replies)
    batch = Batch(agent=options.agent or _identify_agent(queue, texts))
    if queue.is_outdated:
        batch.landed = queue.update()
    _accept_replies(queue, texts, batch)
    available = _advance(queue, batch, finish=options.finish)

    offered = available[:_MOST_TASKS]
    if options.delegate_checks:
        batch.delegated = [task_id for task_id in offered if queue.task(task_id).kind == "check"]
        offered = [task_id for task_id in offered if task_id not in batch.delegated]
    room = options.size - _BATCH_OVERHEAD - size_of(asdict(batch))
    if options.compact:
        # An agent that takes tasks without replying may be new, or have lost its context.
        batch.fill(_compact_content(queue, batch.agent, offered, room, resends_all=replies is None))
    else:
        batch.fill(fill_whole(map(queue.describe, offered), room))
    for task in batch.tasks:
        UnreadChecks(queue.vault).record_part_sent(task)

    taken = [stored_id(task.id) for task in batch.tasks] + batch.delegated
    for task_id in available:
        queue.leases.release(task_id)
    queue.leases.grant(batch.agent, taken)
    batch.left = len(available) - len(taken)
    if not taken:
        batch.done = queue.is_empty or not pending_work(queue.vault)
        if not batch.done:
            batch.waiting = queue.leases.why_none_is_free(queue.ids())
    return batch


def show(queue: TaskQueue, task_id: str, *, agent: str | None, offset: int, size: int) -> Batch:
    """Return one task, whoever holds it. With `agent`, a later part continues that agent's batch."""
    task = open_task(queue, task_id, with_code_marks=True)
    batch = Batch(agent="")
    history = None
    if agent and offset:
        history = HistoryStore(queue.vault).find(agent).before(task_id)
        if history is not None:
            batch.agent = agent
        elif task.kind != "check":
            offset = 0  # An offset into the shortened input means nothing in the whole one.
    batch.fill(fill_with_part(task, offset, size - _BATCH_OVERHEAD, history))
    UnreadChecks(queue.vault).record_part_sent(batch.tasks[0])
    return batch


def _identify_agent(queue: TaskQueue, texts: Mapping[str, str | None]) -> str:
    """An agent that gives no name is known by the tasks that it answers, or else gets a new name."""
    for task_id in texts:
        holder = queue.leases.holder(stored_id(task_id))
        if holder:
            return holder
    return f"agent-{secrets.token_hex(3)}"


def _accept_replies(queue: TaskQueue, texts: Mapping[str, str | None], batch: Batch) -> None:
    open_ids = set(queue.ids())
    for task_id, text in texts.items():
        is_open = stored_id(task_id) in open_ids
        problems = accept_reply(queue, task_id, text).problems if is_open else [_NOT_OPEN]
        if problems:
            batch.refused[task_id] = problems
        else:
            batch.accepted += 1
            open_ids.remove(stored_id(task_id))


def _advance(queue: TaskQueue, batch: Batch, *, finish: bool) -> list[str]:
    """Run the pending work. Return the tasks that the agent may take, those with refused replies first."""
    refused = set(map(stored_id, batch.refused))
    while True:
        batch.landed = queue.update(delivers=True) or batch.landed
        open_ids = queue.ids()
        available = queue.leases.held_by(batch.agent, open_ids) + queue.leases.free(open_ids)
        if not finish or not available or refused.intersection(available):
            break
        for task_id in available:
            accept_reply(queue, task_id, None, is_finishing=True)
    batch.answers = queue.delivered.answers
    batch.verdicts = queue.delivered.verdicts
    return sorted(available, key=lambda task_id: task_id not in refused)


def _compact_content(
    queue: TaskQueue, agent: str, task_ids: list[str], room: int, *, resends_all: bool
) -> BatchContent:
    histories = HistoryStore(queue.vault)
    if resends_all:
        histories.remove_expired()
        history = History()
    else:
        history = histories.find(agent)
    history.forget_oldest()
    tasks = (queue.describe(task_id, with_source_numbers=True, with_code_marks=True) for task_id in task_ids)
    content = fill_compact(tasks, room, history)
    histories.save(agent, history)
    return content
