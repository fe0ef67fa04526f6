"""Agent mode: the user's coding agent takes the tasks, one command at a time.

What waits for it lies in `.citewiki/pending/`, holds no lock, and is planned again against the
current ledger whenever its open tasks run out.
"""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from citewiki import builtin, models
from citewiki.compile.desk import AGENT, AgentNeededError, Desk
from citewiki.errors import CitewikiError
from citewiki.ingest.gather import Arrival
from citewiki.ingest.land import land
from citewiki.ingest.results import Ingested, SourceOutcome
from citewiki.records.ids import derive_id
from citewiki.records.progress import Report
from citewiki.records.tasks import Json, Reply, ReplyShape, Task, Usage, shape_named
from citewiki.store import replies
from citewiki.store.codec import encode, load
from citewiki.store.config import Choice
from citewiki.store.vault import Vault, write_atomically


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


def park(desk: Desk, arrivals: list[Arrival]) -> list[SourceOutcome]:
    for arrival in arrivals:
        write_atomically(
            _folder(desk.vault) / "sources" / f"{derive_id(arrival.origin)}.json", encode(arrival)
        )
    return [SourceOutcome(own.origin, "pending", title=own.document.metadata.title) for own in arrivals]


def pending_origins(vault: Vault) -> list[str]:
    return sorted(arrival.origin for arrival in _parked(vault).values())


def next_task(vault: Vault, choice: Choice, report: Report) -> NextTask:
    landed = None
    if not _open_files(vault):
        landed = _advance(Desk(vault, choice, report))
    if files := _open_files(vault):
        return NextTask(OpenTask(**models.describe_task(_load_task(files[0]))), len(files))
    return NextTask(None, 0, landed)


def agents_choice(saved: Choice) -> Choice:
    """Pending work is the agent's, except for the kinds of task that the config gives to another."""
    return saved if AGENT in (saved.model, *saved.by_kind.values()) else replace(Choice(), model=AGENT)


def submit(vault: Vault, task_id: str, text: str) -> Receipt:
    task = _task(vault, task_id)
    try:
        content = models.parse_reply(task, text)
    except models.MalformedReplyError as error:
        return Receipt(False, error.problems)
    if flaws := content.flaws(task.input):
        return Receipt(False, flaws)
    usage = Usage(1, (len(task.instructions) + len(task.input_text)) // 4, len(text) // 4)
    return _close(vault, task, AGENT, content.model_dump(mode="json", exclude_defaults=True), usage)


def skip(vault: Vault, task_id: str) -> Receipt:
    task = _task(vault, task_id)
    return _close(vault, task, builtin.NAME, builtin.reply(task), Usage())


def cancel(vault: Vault) -> Receipt:
    """Replies that were given are kept, so the same ingest would not ask for them again."""
    shutil.rmtree(_folder(vault), ignore_errors=True)
    return Receipt(True, [])


def _advance(desk: Desk) -> Ingested | None:
    parked, result = _parked(desk.vault), Ingested(model=AGENT)
    try:
        land(desk, sorted(parked.values(), key=lambda arrival: arrival.origin), result)
    except AgentNeededError as needed:
        for position, task in enumerate(needed.tasks):
            stored = _Stored(task.kind, task.instructions, task.input, task.shape.__name__, task.saw)
            write_atomically(_folder(desk.vault) / "tasks" / f"{position:06}-{task.id}.json", encode(stored))
        return None
    for file in parked:
        file.unlink(missing_ok=True)
    result.usage = desk.usage
    return result if parked else None


def _close(vault: Vault, task: Task[ReplyShape], by: str, content: Json, usage: Usage) -> Receipt:
    replies.keep(vault, AGENT, Reply(task.id, task.kind, by, task.saw, content, usage))
    for file in _open_files(vault, task.id):
        file.unlink(missing_ok=True)
    return Receipt(True, [])


def _task(vault: Vault, task_id: str) -> Task[ReplyShape]:
    if files := _open_files(vault, task_id):
        return _load_task(files[0])
    raise UnknownTaskError(task_id)


def _load_task(file: Path) -> Task[ReplyShape]:
    stored = load(_Stored, file)
    return Task(
        stored.kind, stored.instructions, stored.input, shape_named(stored.shape) or ReplyShape, stored.saw
    )


def _open_files(vault: Vault, task_id: str | None = None) -> list[Path]:
    files = sorted((_folder(vault) / "tasks").glob("*.json"))
    return [file for file in files if task_id in (None, file.stem.partition("-")[2])]


def _parked(vault: Vault) -> dict[Path, Arrival]:
    return {file: load(Arrival, file) for file in (_folder(vault) / "sources").glob("*.json")}


def _folder(vault: Vault) -> Path:
    return vault.scratch / "pending"
