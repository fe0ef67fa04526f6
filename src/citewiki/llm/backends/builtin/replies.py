"""Caches the replies of `builtin` in memory, since planning starts again after each round of tasks."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from citewiki.core.records.tasks import Json, ResponseSchema, Task
from citewiki.core.workers import Job, JobExecutor
from citewiki.llm.backends import builtin

_SECONDS_PER_CHARACTER = 3e-6


class BuiltinReplies:
    """The replies that have been computed, and the jobs that workers are computing."""

    def __init__(self, executor: JobExecutor) -> None:
        self._executor = executor
        self._replies: dict[str, Json] = {}
        self._jobs: dict[str, Job[Json]] = {}

    def reply(self, task: Task[ResponseSchema]) -> Json:
        """Return the task's reply from the cache or from its job, or else compute it here."""
        if task.id not in self._replies:
            job = self._jobs.pop(task.id, None)
            self._replies[task.id] = job.result() if job else builtin.reply(task)
        return self._replies[task.id]

    def prefetch(self, tasks: Iterable[Task[ResponseSchema]], is_private: Callable[[str], bool]) -> None:
        """Start workers on these tasks. A task that holds a private source stays on this machine."""
        jobs = {}
        for task in tasks:
            if task.id not in self._replies and task.id not in self._jobs:
                jobs[task.id] = Job(
                    # The copy leaves out the cached text of the input, which a worker need not be sent.
                    call=partial(builtin.reply, replace(task)),
                    seconds=len(task.input_text) * _SECONDS_PER_CHARACTER,
                    private=any(is_private(source) for source in task.saw),
                )
        self._jobs |= jobs
        self._executor.start(list(jobs.values()))

    def clear(self) -> None:
        """Free the memory, once the commit that needed these replies is made."""
        self._replies.clear()
        self._jobs.clear()
