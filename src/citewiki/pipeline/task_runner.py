"""Where tasks get their replies.

Planning holds the lock and never waits for a model: it stops with `UnansweredError` wherever a reply is
missing. The replies are then fetched and stored with no lock held, and planning starts again. That
one mechanism is the cache, resuming after a crash, and agent mode.
"""

import math
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, Literal, TypeVar

from citewiki.core.errors import CitewikiError
from citewiki.core.records.progress import Progress, Report, unreported
from citewiki.core.records.tasks import Json, ResponseSchema, Shape, Task, Usage
from citewiki.core.workers import Job, JobExecutor
from citewiki.llm.backends import builtin
from citewiki.llm.backends.remote import Order
from citewiki.llm.backends.specs import open_model
from citewiki.llm.budget import Budget
from citewiki.llm.cost_meter import CostMeter
from citewiki.llm.outbound import Outbound, is_local
from citewiki.llm.parallel import Supervision, answer_all, answer_on
from citewiki.llm.retry import Backoff, Failure, Outcome, OverCap
from citewiki.pipeline.approval.requests import PendingRequest, ReviewReplay
from citewiki.store import replies
from citewiki.store.config import TASK_KINDS, ModelConfig
from citewiki.store.history import spending
from citewiki.store.vault import Vault

AGENT = "agent"
_BUILTIN_SECONDS_PER_CHARACTER = 3e-6
Item = TypeVar("Item")
Result = TypeVar("Result")
Asked = TypeVar("Asked", bound=ResponseSchema)


class UnansweredError(Exception):
    def __init__(self, tasks: Iterable[Task[ResponseSchema]]) -> None:
        self.tasks = list({task.id: task for task in tasks}.values())


class PausedError(Exception):
    """The tasks that are left wait for the user's agent, or would pass the cost cap."""

    def __init__(self, reason: Literal["agent", "cost"], tasks: Sequence[Task[ResponseSchema]]) -> None:
        self.reason, self.tasks = reason, tasks


class NotRecalledError(Exception):
    """A desk that only recalls has met a task with no stored reply."""


class TaskFailedError(CitewikiError):
    """A task has failed for good in this run. `reason` suits a caller that goes on without it."""

    code = "task-failed"

    def __init__(self, task: Task[ResponseSchema], reason: str) -> None:
        super().__init__(f"{reason} Nothing was changed, and the replies so far are kept.")
        self.task = task
        self.reason = reason


@dataclass(frozen=True)
class TaskResult(Generic[Shape]):
    content: Shape
    by: str
    reply: str

    @property
    def is_builtin(self) -> bool:
        return self.by == builtin.NAME


class TaskRunner:
    work = "other"
    """The kind of operation, under which the spending lists the calls."""

    def __init__(
        self, vault: Vault, choice: ModelConfig, report: Report = unreported, budget: Budget | None = None
    ) -> None:
        self.vault, self.choice, self._report = vault, choice, report
        self.budget = budget or Budget()
        self.spent = spending.Total()
        self._failures: dict[str, str] = {}
        """By task id, why it got no reply. It is not asked again in this run."""
        self.agent_usage = Usage()
        """Of the agent's replies, as far as commits have taken them in."""
        self.used: set[str] = set()
        """The stored replies that the current plan rests on."""
        self.repliers: set[str] = set()
        """Who gave them, and `builtin` if it answered any task."""
        self.notices: dict[str, str] = {}
        """What is off in this run, and why."""
        self.judged: dict[Hashable, str | None] = {}
        self.outbound = Outbound(vault)
        self.attempt = PendingRequest()
        self.hearing: ReviewReplay | None = None
        self.recalled: dict[str, tuple[str, str]] = {}
        """An earlier desk's `lineup`. Its stored replies are then used, and nobody is asked."""
        self.executor = JobExecutor()
        """An ingest brings workers."""
        self._ruled: dict[str, Json] = {}
        self._ruling: dict[str, Job[Json]] = {}
        specs = {choice.model, *choice.by_kind.values()} - {builtin.NAME, AGENT}
        self._models = {
            spec: open_model(spec, base_url=choice.base_url_for(spec), timeout=choice.timeout)
            for spec in specs
        }
        self._backoffs = {spec: Backoff() for spec in specs}

    @property
    def usage(self) -> Usage:
        return self.spent.usage

    @property
    def warnings(self) -> list[str]:
        return [f"{what}: {why}" for what, why in self.notices.items()]

    def lineup(self) -> dict[str, tuple[str, str]]:
        return {kind: (self.replier(kind), self._destination(kind)) for kind in ("", *TASK_KINDS)}

    def replier(self, kind: str) -> str:
        if self.recalled:
            return self.recalled.get(kind, self.recalled[""])[0]
        spec = self.choice.backend_for(kind)
        return self._models[spec].name if spec in self._models else spec

    def has_model(self, kind: str) -> bool:
        return self.replier(kind) != builtin.NAME

    def withheld(self, kind: str) -> set[str]:
        """The sources that are for local models only, where this kind of task would go to another."""
        marked = self.outbound.local_only if self.has_model(kind) else set()
        return marked if marked and not is_local(self._destination(kind)) else set()

    def _destination(self, kind: str) -> str:
        if self.recalled:
            return self.recalled.get(kind, self.recalled[""])[1]
        spec = self.choice.backend_for(kind)
        return self._models[spec].destination if spec in self._models else spec

    def reply_id(self, task: Task[ResponseSchema]) -> str:
        return replies.reply_id(task.id, self.replier(task.kind))

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        self._report(Progress(stage, done, total, self.usage))

    def ask(self, task: Task[Asked]) -> TaskResult[Asked]:
        """Raises `UnansweredError` until the model has been asked, and `TaskFailedError` if that failed."""
        # A reading keeps the plain task's id, or `refresh` would go back to the one that was rejected.
        reply_id, task = self.reply_id(task), self.attempt.amend(task)
        if is_withheld := not self.withheld(task.kind).isdisjoint(task.saw):
            self.notices["A source is for local models only"] = "builtin took its tasks"
        self.repliers.add(builtin.NAME if is_withheld else self.replier(task.kind))
        if is_withheld or not self.has_model(task.kind):
            return self._ask_builtin(task, reply_id)
        stored = replies.find(self.vault, self.reply_id(task))
        if stored is None:
            if task.id in self._failures:
                raise TaskFailedError(task, self._failures[task.id])
            if self.recalled and replies.has_failed(self.vault, self.reply_id(task)):
                raise TaskFailedError(task, f"A '{task.kind}' task failed when this was proposed.")
            raise UnansweredError([task])
        self.used.add(self.reply_id(task))
        return TaskResult(task.shape.model_validate(stored.content), stored.by, reply_id)

    def ask_or_builtin(self, task: Task[Asked]) -> TaskResult[Asked]:
        """For a step that many sources share and that writes no prose, whose failure must not fail them."""
        try:
            return self.ask(task)
        except TaskFailedError as error:
            # The provider's words may quote a source that is closed to this user.
            reason = "the model did not answer it" if self.vault.actor else error.reason
            self.notices[f"builtin's rules took a '{task.kind}' task"] = reason
            self.repliers.add(builtin.NAME)
            return self._ask_builtin(task, self.reply_id(task))

    def _ask_builtin(self, task: Task[Asked], reply_id: str) -> TaskResult[Asked]:
        if task.id not in self._ruled:
            job = self._ruling.pop(task.id, None)
            self._ruled[task.id] = job.result() if job else builtin.reply(task)
        return TaskResult(task.shape.model_validate(self._ruled[task.id]), builtin.NAME, reply_id)

    def forget_rulings(self) -> None:
        """They spare work when a commit is planned again, and are dead weight after it."""
        self._ruled.clear()
        self._ruling.clear()
        self.judged.clear()

    def ask_ahead(self, tasks: Iterable[Task[ResponseSchema]]) -> None:
        """Set workers to those of the tasks that `builtin` will be asked."""
        jobs = {
            task.id: Job(
                partial(builtin.reply, replace(task)),
                len(task.input_text) * _BUILTIN_SECONDS_PER_CHARACTER,
                any(map(self.outbound.is_private, task.saw)),
            )
            for task in map(self.attempt.amend, tasks)
            if task.id not in self._ruled and task.id not in self._ruling
            if not self.has_model(task.kind) or not self.withheld(task.kind).isdisjoint(task.saw)
        }
        self._ruling |= jobs
        self.executor.start(list(jobs.values()))

    def each(self, step: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Take the step for all items, so that the tasks which they lack can be asked at once."""
        results, missing = [], []
        for item in items:
            try:
                results.append(step(item))
            except UnansweredError as unanswered:
                missing += unanswered.tasks
        if missing:
            raise UnansweredError(missing)
        return results

    def isolating_failures(
        self, step: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item]
    ) -> list[Result | TaskFailedError]:
        """Take a step that gives a result for each item. An item whose task has failed gets the error.

        Items may share tasks, as pages share a `check`. So a group with a failure is halved and taken again,
        until the items at fault stand alone. The step must change nothing, since it is repeated.
        """
        try:
            return list(step(items))
        except TaskFailedError as error:
            if len(items) == 1:
                return [error]
        middle = len(items) // 2
        first, second = self.each(partial(self.isolating_failures, step), [items[:middle], items[middle:]])
        return first + second

    def until_answered(self, plan: Callable[[], Result]) -> Result:
        """Run `plan`, fetching what it lacks, until it lacks nothing."""
        while True:
            try:
                return plan()
            except UnansweredError as unanswered:
                self.fetch(unanswered.tasks)

    def fetch(self, tasks: Sequence[Task[ResponseSchema]]) -> list[Failure]:
        """Ask the models, and store each reply as it arrives. `ask` raises for the failures from then on."""
        if self.recalled:
            raise NotRecalledError
        for kind in {task.kind for task in tasks}:
            self.outbound.check(self._destination(kind))
        tasks = [self.outbound.sendable(task) for task in tasks]
        if all(self.replier(task.kind) == AGENT for task in tasks):
            raise PausedError("agent", tasks)
        failures: list[Failure] = []
        for spec in self._models:
            failures += self._fetch_from(
                spec, [task for task in tasks if self.choice.backend_for(task.kind) == spec]
            )
        return failures

    def _fetch_from(self, spec: str, tasks: Sequence[Task[ResponseSchema]]) -> list[Failure]:
        model, backoff = self._models[spec].name, self._backoffs[spec]
        meter = CostMeter(self.budget, model, self._record_call, self.notices)
        stage = f"{model}: {', '.join(sorted({task.kind for task in tasks}))}"
        failures: list[Failure] = []
        over_cap: list[Task[ResponseSchema]] = []
        done, reported = 0, ("", 0)

        def report_news() -> None:
            nonlocal reported
            news = (f"{stage} (overloaded, waiting to retry)" if backoff.waiting else stage, done)
            if tasks and news != reported:
                reported = news
                self.report(*news, len(tasks))

        report_news()
        with closing(self._answers(spec, tasks, Supervision(meter, backoff, report_news))) as outcomes:
            for outcome in outcomes:
                if isinstance(outcome, OverCap):
                    over_cap.append(outcome.task)
                    continue
                if isinstance(outcome, Failure):
                    failures.append(outcome)
                    self._failures[outcome.task.id] = outcome.message
                    replies.mark_failed(self.vault, self.reply_id(outcome.task))
                else:
                    replies.keep(self.vault, model, outcome)
                done += 1
                report_news()
        if over_cap:
            self.notices["The cost cap stopped this run"] = (
                f"the next call may cost up to ${meter.least_needed:.4f}"
                if meter.least_needed < math.inf
                else "a reply was cut off where the money ended, so the same cap will not get further"
            )
            raise PausedError("cost", over_cap)
        return failures

    def _answers(
        self, spec: str, tasks: Sequence[Task[ResponseSchema]], supervision: Supervision
    ) -> Generator[Outcome, None, None]:
        """A user's program runs on their machine, and what saw a local-only source does not leave it."""
        model, choice = self._models[spec], self.choice
        if self.executor.cluster and model.destination != "command":
            order = Order(model.name, spec, choice.base_url_for(spec), choice.timeout, model.destination)
            away = [task for task in tasks if self.outbound.local_only.isdisjoint(task.saw)]
            tasks = [task for task in tasks if not self.outbound.local_only.isdisjoint(task.saw)]
            yield from answer_on(
                self.executor.cluster, order, away, parallel=choice.parallel, supervision=supervision
            )
        yield from answer_all(model, tasks, parallel=choice.parallel, supervision=supervision)

    def _record_call(self, call: spending.Spending) -> None:
        self.spent = self.spent.plus(call)
        spending.keep_receipt(self.vault, replace(call, work=self.work, month=spending.this_month()))
