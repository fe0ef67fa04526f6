"""The ways in which a task can be left without a reply."""

from collections.abc import Iterable, Sequence
from typing import Literal

from citewiki.core.errors import CitewikiError
from citewiki.core.records.tasks import ResponseSchema, Task


class UnansweredError(Exception):
    """Planning stops, since the cache lacks the replies to these tasks. `until_answered` fetches them."""

    def __init__(self, tasks: Iterable[Task[ResponseSchema]]) -> None:
        self.tasks = list({task.id: task for task in tasks}.values())


class PausedError(Exception):
    """The tasks that are left wait for the user's agent, or would pass the cost cap."""

    def __init__(self, reason: Literal["agent", "cost"], tasks: Sequence[Task[ResponseSchema]]) -> None:
        self.reason = reason
        self.tasks = tasks


class TaskFailedError(CitewikiError):
    """A task has failed for good in this run. `reason` suits a caller that goes on without it."""

    code = "task-failed"

    def __init__(self, task: Task[ResponseSchema], reason: str) -> None:
        super().__init__(f"{reason} Nothing was changed, and the replies so far are kept.")
        self.task = task
        self.reason = reason
