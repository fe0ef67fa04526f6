"""The open tasks. They are planned again when they run out, and when the work or the ledger has changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from filelock import FileLock

from citewiki.core.records.tasks import Json, ResponseSchema, Task, find_response_schema
from citewiki.core.roles import may_see
from citewiki.llm.response_schema import describe_task
from citewiki.operations.agent.leases import Leases
from citewiki.operations.agent.questions import Delivered, advance_questions
from citewiki.operations.agent.sentence_numbers import renumbered, with_inline_code
from citewiki.operations.agent.work import WorkRound, advance_work, work_fingerprint
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.query.pending_questions import user_folder, waiting_questions
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.locking import reading
from citewiki.store.history import audit
from citewiki.store.pending import PendingQueue
from citewiki.store.vault import FORMAT, Vault


@dataclass(frozen=True)
class OpenTask:
    """A task as an agent is shown it."""

    id: str
    kind: str
    instructions: str
    input: Json
    reply_schema: Json


@dataclass(frozen=True)
class _StoredTask:
    """A task as it is kept on disk, with its response schema by name."""

    kind: str
    instructions: str
    input: Json
    shape: str
    saw: tuple[str, ...]
    original: str
    hidden: dict[str, str]
    source_numbers: tuple[int, ...] = ()
    marked_sentences: dict[int, str] = field(default_factory=dict)
    """A task that was masked or redacted has none, since they hold the real words."""
    version: str = ""

    @classmethod
    def of(cls, task: Task[ResponseSchema]) -> "_StoredTask":
        return cls(
            kind=task.kind,
            instructions=task.instructions,
            input=task.input,
            shape=task.response_schema.__name__,
            saw=task.saw,
            original=task.original,
            hidden=task.hidden,
            source_numbers=task.source_numbers,
            marked_sentences={} if task.original else task.marked_sentences,
            version=task.version,
        )

    def as_task(self) -> Task[ResponseSchema]:
        return Task(
            kind=self.kind,
            instructions=self.instructions,
            input=self.input,
            response_schema=find_response_schema(self.shape) or ResponseSchema,
            saw=self.saw,
            original=self.original,
            hidden=self.hidden,
            source_numbers=self.source_numbers,
            marked_sentences=self.marked_sentences,
            version=self.version,
        )


@dataclass(frozen=True)
class _PlannedTask:
    """What is needed to tell who may see a task."""

    id: str
    saw: tuple[str, ...]
    groups: tuple[str, ...]
    """The groups to which the pending sources that it saw will be closed."""


@dataclass(frozen=True)
class _Plan:
    """The tasks that the last run of the pending work lacked, in order."""

    grounds: frozenset[str] = frozenset()
    """The fingerprint of what it was planned from, under the key that is stored."""
    tasks: tuple[_PlannedTask, ...] = ()
    format: int = 1


class _TaskList:
    """A folder of open tasks, and the plan that lists them."""

    def __init__(self, vault: Vault, *, tasks_folder: str, plan_folder: str) -> None:
        self.tasks = PendingQueue(vault, tasks_folder, _StoredTask)
        self._plans = PendingQueue(vault, plan_folder, _Plan)
        self._plan = self._plans.find("plan") or _Plan()
        if self._plan.format < FORMAT and self._plan.tasks:
            # Its tasks have older response schemas. A fingerprint that matches nothing makes it outdated.
            self._plan = _Plan(grounds=frozenset([f"format {self._plan.format}"]))

    @property
    def fingerprint(self) -> frozenset[str]:
        return self._plan.grounds

    def open_tasks(self) -> list[_PlannedTask]:
        """Return the planned tasks that have no reply yet. A kill may leave others, which do not count."""
        stored_ids = set(self.tasks.names())
        return [task for task in self._plan.tasks if task.id in stored_ids]

    def needs_planning(self, fingerprint: frozenset[str]) -> bool:
        return fingerprint != self.fingerprint or not self.open_tasks()

    def replace(self, fingerprint: frozenset[str], work: WorkRound, leases: Leases) -> None:
        """Store a new plan, and remove the tasks that it does not need."""
        for task_id in set(self.tasks.names()) - {task.id for task in work.tasks}:
            self.tasks.remove(task_id)
            leases.release(task_id)
        planned = []
        for task in work.tasks:
            self.tasks.put(task.id, _StoredTask.of(task))
            groups = {work.groups[source_id] for source_id in task.saw if source_id in work.groups}
            planned.append(_PlannedTask(task.id, saw=task.saw, groups=tuple(sorted(groups))))
        self._plan = _Plan(grounds=fingerprint, tasks=tuple(planned), format=FORMAT)
        self._plans.put("plan", self._plan)


class TaskQueue:
    """The tasks of the work that all users share, and those of this user's own questions."""

    def __init__(self, context: RunContext) -> None:
        vault = context.vault
        self.vault = vault
        self._context = context
        self.leases = Leases(vault)
        self.delivered = Delivered()
        self._work = _TaskList(vault, tasks_folder="tasks", plan_folder="board")
        folder = user_folder(vault)
        self._questions = _TaskList(vault, tasks_folder=f"{folder}/tasks", plan_folder=f"{folder}/board")

    @property
    def is_empty(self) -> bool:
        return not (self._work.open_tasks() or self._questions.open_tasks())

    @property
    def is_outdated(self) -> bool:
        """Whether something that the tasks were planned from has changed. Added work does not count."""
        if not self._work.fingerprint.issubset(work_fingerprint(self.vault)):
            return True
        return not self._questions.fingerprint.issubset(self._questions_fingerprint())

    @property
    def is_planned(self) -> bool:
        """Whether the tasks were planned from exactly what is pending."""
        if self._work.fingerprint != work_fingerprint(self.vault):
            return False
        return self._questions.fingerprint == self._questions_fingerprint()

    def update(self, *, delivers: bool = False) -> Ingested | None:
        """Run the pending work if it needs planning, and return what was committed.

        With `delivers`, the results of finished questions go to `delivered`.
        """
        result = None
        fingerprint = work_fingerprint(self.vault)
        if self._work.needs_planning(fingerprint):
            work = advance_work(self._context)
            self._work.replace(fingerprint, work, self.leases)
            result = work.result

        fingerprint = self._questions_fingerprint()
        has_questions = bool(fingerprint or self._questions.fingerprint)
        if has_questions and self._questions.needs_planning(fingerprint):
            outcome = result or Ingested()
            tasks = advance_questions(self._context, self.delivered if delivers else None, outcome)
            self._questions.replace(self._questions_fingerprint(), WorkRound(tasks=tasks), self.leases)
            if outcome != Ingested():
                result = outcome
        return result

    def ids(self) -> list[str]:
        """Return the open tasks that saw no source which is closed to the user, those of questions first."""
        ids = []
        with reading(self.vault, self._context.progress) as view:
            for task in [*self._questions.open_tasks(), *self._work.open_tasks()]:
                is_member = all(may_see(self.vault.actor, group) for group in task.groups)
                if is_member and not view.hides_any(task.saw):
                    ids.append(task.id)
        return list(dict.fromkeys(ids))

    def task(self, task_id: str) -> Task[ResponseSchema]:
        stored = self._questions.tasks.find(task_id) or self._work.tasks.get(task_id)
        return stored.as_task()

    def describe(
        self, task_id: str, *, with_source_numbers: bool = False, with_code_marks: bool = False
    ) -> OpenTask:
        """Return a task as an agent is shown it. `sentence_numbers.py` explains the options."""
        task = self.task(task_id)
        if with_code_marks:
            task = with_inline_code(task)
        if with_source_numbers:
            task = renumbered(task)
        return OpenTask(**describe_task(task))

    def close(self, task_id: str) -> None:
        self._work.tasks.remove(task_id)
        self._questions.tasks.remove(task_id)
        self.leases.release(task_id)

    def _questions_fingerprint(self) -> frozenset[str]:
        questions = waiting_questions(self.vault).names()
        if not questions:
            return frozenset()
        return frozenset([*questions, *audit.heads(self.vault)])


@contextmanager
def open_task_queue(context: RunContext) -> Iterator[TaskQueue]:
    """Lock the queue for one agent. This is not the writers' lock, and is not held while an agent thinks."""
    with FileLock(context.vault.scratch / "tasks.lock"):
        queue = TaskQueue(context)
        yield queue
        queue.leases.save()
