"""Where tasks get their replies.

Planning holds the lock and never waits for a model: it stops with `UnansweredError` wherever a reply is
missing. The replies are then fetched and stored with no lock held, and planning starts again. That
one mechanism is the cache, resuming after a crash, and agent mode.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from citewiki import builtin, models
from citewiki.records.progress import Progress, Report, unreported
from citewiki.records.tasks import Json, ReplyShape, Shape, Task, Usage
from citewiki.store import replies
from citewiki.store.config import Choice
from citewiki.store.vault import Vault

AGENT = "agent"
Item = TypeVar("Item")
Result = TypeVar("Result")
Asked = TypeVar("Asked", bound=ReplyShape)


class UnansweredError(Exception):
    def __init__(self, tasks: Iterable[Task[ReplyShape]]) -> None:
        self.tasks = list({task.id: task for task in tasks}.values())


class AgentNeededError(UnansweredError):
    """All that is left to ask is for the user's agent."""


@dataclass(frozen=True)
class Answer(Generic[Shape]):
    content: Shape
    by: str
    reply: str

    @property
    def is_builtin(self) -> bool:
        return self.by == builtin.NAME


class Desk:
    def __init__(self, vault: Vault, choice: Choice, report: Report = unreported) -> None:
        self.vault, self.choice, self._report = vault, choice, report
        self.usage = Usage()
        self.used: set[str] = set()
        """The stored replies that the current plan rests on."""
        self._ruled: dict[str, Json] = {}
        specs = {choice.model, *choice.by_kind.values()} - {builtin.NAME, AGENT}
        self._models = {
            spec: models.open_model(spec, base_url=choice.address(spec), timeout=choice.timeout)
            for spec in specs
        }

    def replier(self, kind: str) -> str:
        spec = self.choice.replier(kind)
        return self._models[spec].name if spec in self._models else spec

    def has_model(self, kind: str) -> bool:
        return self.replier(kind) != builtin.NAME

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        self._report(Progress(stage, done, total, self.usage))

    def ask(self, task: Task[Asked]) -> Answer[Asked]:
        reply_id = replies.reply_id(task.id, self.replier(task.kind))
        if not self.has_model(task.kind):
            if task.id not in self._ruled:
                self._ruled[task.id] = builtin.reply(task)
            return Answer(task.shape.model_validate(self._ruled[task.id]), builtin.NAME, reply_id)
        stored = replies.find(self.vault, reply_id)
        if stored is None:
            raise UnansweredError([task])
        self.used.add(reply_id)
        return Answer(task.shape.model_validate(stored.content), stored.by, reply_id)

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

    def fetch(self, tasks: Sequence[Task[ReplyShape]]) -> list[models.Failure]:
        """Ask the models, and store each reply as it arrives."""
        if all(self.replier(task.kind) == AGENT for task in tasks):
            raise AgentNeededError(tasks)
        failures = []
        for spec, model in self._models.items():
            own = [task for task in tasks if self.choice.replier(task.kind) == spec]
            stage = f"Asking {model.name} to {', '.join(sorted({task.kind for task in own}))}"
            if own:
                self.report(stage, 0, len(own))
            for done, outcome in enumerate(models.answer_all(model, own, parallel=self.choice.parallel), 1):
                self.usage += outcome.usage
                if isinstance(outcome, models.Failure):
                    failures.append(outcome)
                else:
                    replies.keep(self.vault, model.name, outcome)
                self.report(stage, done, len(own))
        return failures
