"""Agent mode: the user's coding agent takes the tasks, one command at a time.

Whenever the open tasks run out, the pending work is planned again against the current ledger.
"""

from dataclasses import dataclass, replace

from citewiki import builtin, models
from citewiki.compile.budget import prompt_tokens
from citewiki.compile.desk import AGENT, Desk, PausedError
from citewiki.errors import CitewikiError
from citewiki.ingest.land import land
from citewiki.ingest.parking import waiting
from citewiki.ingest.results import Ingested
from citewiki.records.progress import Report
from citewiki.records.tasks import Json, Reply, ReplyShape, Task, Usage, shape_named
from citewiki.refresh import jobs
from citewiki.store import pending, replies
from citewiki.store.config import Choice
from citewiki.store.vault import Vault


class UnknownTaskError(CitewikiError):
    code = "unknown-task"

    def __init__(self, task_id: str) -> None:
        super().__init__(f"No open task has the id '{task_id}'. Get the next one with `citewiki tasks next`.")


@dataclass(frozen=True)
class OpenTask:
    id: str
    kind: str
    instructions: str
    input: Json
    reply_schema: Json


@dataclass(frozen=True)
class NextTask:
    task: OpenTask | None
    open: int = 0
    """How many tasks are ready, this one included. Their replies may lead to more."""
    landed: Ingested | None = None


@dataclass(frozen=True)
class Receipt:
    accepted: bool
    problems: list[str]


@dataclass(frozen=True)
class _Stored:
    kind: str
    instructions: str
    input: Json
    shape: str
    saw: tuple[str, ...]

    def as_task(self) -> Task[ReplyShape]:
        return Task(self.kind, self.instructions, self.input, shape_named(self.shape) or ReplyShape, self.saw)


def pending_work(vault: Vault) -> list[str]:
    return [*sorted(arrival.origin for arrival in waiting(vault).all()), *map(str, jobs.waiting(vault).all())]


def next_task(vault: Vault, choice: Choice, report: Report) -> NextTask:
    tray = _open(vault)
    landed = None if tray.names() else _advance(Desk(vault, _agents(choice), report))
    if names := tray.names():
        return NextTask(OpenTask(**models.describe_task(tray.get(names[0]).as_task())), len(names), landed)
    return NextTask(None, 0, landed)


def open_tasks(vault: Vault) -> list[OpenTask]:
    return [OpenTask(**models.describe_task(stored.as_task())) for stored in _open(vault).all()]


def submit(vault: Vault, task_id: str, text: str) -> Receipt:
    name, task = _find(vault, task_id)
    try:
        content = models.parse_reply(task, text)
    except models.MalformedReplyError as error:
        return Receipt(False, error.problems)
    if flaws := content.flaws(task.input):
        return Receipt(False, flaws)
    usage = Usage(1, prompt_tokens(task), len(text) // 4)
    return _close(
        vault,
        name,
        Reply(
            task.id, task.kind, AGENT, task.saw, content.model_dump(mode="json", exclude_defaults=True), usage
        ),
    )


def skip(vault: Vault, task_id: str) -> Receipt:
    name, task = _find(vault, task_id)
    return _close(vault, name, Reply(task.id, task.kind, builtin.NAME, task.saw, builtin.reply(task)))


def cancel(vault: Vault) -> Receipt:
    """Replies that were given are kept, so the same ingest would not ask for them again."""
    pending.clear(vault)
    return Receipt(True, [])


def _agents(saved: Choice) -> Choice:
    """Pending work is the agent's, except for the kinds of task that the config gives to another."""
    return saved if AGENT in (saved.model, *saved.by_kind.values()) else replace(Choice(), model=AGENT)


def _advance(desk: Desk) -> Ingested | None:
    result = Ingested()
    arrivals, queued = waiting(desk.vault).all(), jobs.waiting(desk.vault).all()
    try:
        land(desk, sorted(arrivals, key=lambda arrival: arrival.origin), result)
        for job in queued:
            jobs.carry_out(desk, job, result)
    except PausedError as pause:
        for position, task in enumerate(pause.tasks):
            stored = _Stored(task.kind, task.instructions, task.input, task.shape.__name__, task.saw)
            _open(desk.vault).put(f"{position:06}-{task.id}", stored)
        if not any((result.pages.created, result.pages.updated, result.count("failed"))):
            return None
    result.close(desk)
    result.usage += desk.agent_usage
    return result if arrivals or queued else None


def _find(vault: Vault, task_id: str) -> tuple[str, Task[ReplyShape]]:
    for name in _open(vault).names():
        if name.partition("-")[2] == task_id:
            return name, _open(vault).get(name).as_task()
    raise UnknownTaskError(task_id)


def _close(vault: Vault, name: str, reply: Reply) -> Receipt:
    replies.keep(vault, AGENT, reply)
    _open(vault).remove(name)
    return Receipt(True, [])


def _open(vault: Vault) -> pending.Tray[_Stored]:
    return pending.Tray(vault, "tasks", _Stored)
