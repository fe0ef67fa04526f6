"""The open tasks. They are planned again when they run out, and when the work or the ledger has changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from filelock import FileLock

from citewiki.core.records.tasks import Json, ResponseSchema, Task, shape_named
from citewiki.core.roles import may_see
from citewiki.llm.response_schema import describe_task
from citewiki.operations.agent import work
from citewiki.operations.agent.leases import Leases
from citewiki.operations.agent.questions import Delivered, advance_questions
from citewiki.operations.agent.sentence_numbers import marked, renumbered
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.query.pending_questions import user_folder, waiting_questions
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.locking import reading
from citewiki.store.history import audit
from citewiki.store.pending import PendingQueue
from citewiki.store.vault import FORMAT, Vault


@dataclass(frozen=True)
class OpenTask:
    id: str
    kind: str
    instructions: str
    input: Json
    reply_schema: Json


@dataclass(frozen=True)
class _Stored:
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
    def of(cls, task: Task[ResponseSchema]) -> "_Stored":
        return cls(
            kind=task.kind,
            instructions=task.instructions,
            input=task.input,
            shape=task.shape.__name__,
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
            shape=shape_named(self.shape) or ResponseSchema,
            saw=self.saw,
            original=self.original,
            hidden=self.hidden,
            source_numbers=self.source_numbers,
            marked_sentences=self.marked_sentences,
            version=self.version,
        )


@dataclass(frozen=True)
class _Listed:
    id: str
    saw: tuple[str, ...]
    groups: tuple[str, ...]
    """Those to which the sources that it saw are closed, as far as these have not landed."""


@dataclass(frozen=True)
class _Plan:
    grounds: frozenset[str] = frozenset()
    tasks: tuple[_Listed, ...] = ()
    format: int = 1


class _Queue:
    """Open tasks, and the plan that lists them."""

    def __init__(self, vault: Vault, tasks_folder: str, plan_folder: str) -> None:
        self.tasks = PendingQueue(vault, tasks_folder, _Stored)
        self._plans = PendingQueue(vault, plan_folder, _Plan)
        self.plan = self._plans.find("plan") or _Plan()
        if self.plan.format < FORMAT and self.plan.tasks:
            # Its tasks ask for replies of other shapes. Grounds that nothing has make it outdated.
            self.plan = _Plan(frozenset([f"format {self.plan.format}"]))

    def open(self) -> list[_Listed]:
        """A kill may leave tasks that no plan lists, and that nobody would be offered."""
        names = set(self.tasks.names())
        return [task for task in self.plan.tasks if task.id in names]

    def is_due(self, grounds: frozenset[str]) -> bool:
        return grounds != self.plan.grounds or not self.open()

    def replace(self, grounds: frozenset[str], step: work.Step, leases: Leases) -> None:
        for name in set(self.tasks.names()) - {task.id for task in step.tasks}:
            self.tasks.remove(name)
            leases.release(name)
        listed = []
        for task in step.tasks:
            self.tasks.put(task.id, _Stored.of(task))
            groups = {step.groups[source] for source in task.saw if source in step.groups}
            listed.append(_Listed(task.id, task.saw, tuple(sorted(groups))))
        self.plan = _Plan(grounds, tuple(listed), FORMAT)
        self._plans.put("plan", self.plan)


class TaskQueue:
    """The tasks of the work that all users share, and those of this user's own questions."""

    def __init__(self, context: RunContext) -> None:
        vault = context.vault
        self.vault = vault
        self._context = context
        self.leases = Leases(vault)
        self.delivered = Delivered()
        self._work = _Queue(vault, "tasks", "board")
        self._questions = _Queue(vault, f"{user_folder(vault)}/tasks", f"{user_folder(vault)}/board")

    @property
    def is_empty(self) -> bool:
        return not (self._work.open() or self._questions.open())

    @property
    def is_outdated(self) -> bool:
        """Work that was only added leaves the open tasks worth answering."""
        return not (
            self._work.plan.grounds <= work.grounds(self.vault)
            and self._questions.plan.grounds <= self._question_grounds()
        )

    @property
    def is_planned(self) -> bool:
        return (
            self._work.plan.grounds == work.grounds(self.vault)
            and self._questions.plan.grounds == self._question_grounds()
        )

    def update(self, *, delivers: bool = False) -> Ingested | None:
        """Return what has landed. With `delivers`, the results of finished questions go to `delivered`."""
        landed = None
        grounds = work.grounds(self.vault)
        if self._work.is_due(grounds):
            step = work.advance(self._context)
            self._work.replace(grounds, step, self.leases)
            landed = step.landed
        grounds = self._question_grounds()
        if (grounds or self._questions.plan.grounds) and self._questions.is_due(grounds):
            outcome = landed or Ingested()
            delivered = self.delivered if delivers else None
            tasks = advance_questions(self._context, delivered, outcome)
            self._questions.replace(self._question_grounds(), work.Step(tasks=tasks), self.leases)
            landed = landed if outcome == Ingested() else outcome
        return landed

    def ids(self) -> list[str]:
        """Of the open tasks that saw no source which is closed to the user. A question's come first."""
        ids = []
        with reading(self.vault, self._context.progress) as view:
            for task in [*self._questions.open(), *self._work.open()]:
                is_member = all(may_see(self.vault.actor, group) for group in task.groups)
                if is_member and not view.hides_any(task.saw):
                    ids.append(task.id)
        return list(dict.fromkeys(ids))

    def task(self, task_id: str) -> Task[ResponseSchema]:
        stored = self._questions.tasks.find(task_id) or self._work.tasks.get(task_id)
        return stored.as_task()

    def described(
        self, task_id: str, *, with_source_numbers: bool = False, with_code_marks: bool = False
    ) -> OpenTask:
        task = marked(self.task(task_id)) if with_code_marks else self.task(task_id)
        return OpenTask(**describe_task(renumbered(task) if with_source_numbers else task))

    def close(self, task_id: str) -> None:
        self._work.tasks.remove(task_id)
        self._questions.tasks.remove(task_id)
        self.leases.release(task_id)

    def _question_grounds(self) -> frozenset[str]:
        questions = waiting_questions(self.vault).names()
        return frozenset([*questions, *audit.heads(self.vault)] if questions else ())


@contextmanager
def opened(context: RunContext) -> Iterator[TaskQueue]:
    """One agent at a time. This is not the writers' lock, and nobody holds it while an agent thinks."""
    with FileLock(context.vault.scratch / "tasks.lock"):
        board = TaskQueue(context)
        yield board
        board.leases.save()
