"""The backend that asks nobody, for running an operation again from the replies that it got before."""

from collections.abc import Sequence

from citewiki.core.records.tasks import Json, ResponseSchema, Task
from citewiki.llm.backends.base import Backend
from citewiki.llm.cache import ReplyCache
from citewiki.llm.errors import TaskFailedError


class NotCachedError(Exception):
    """The operation needs a reply that its earlier run did not get."""


class CacheOnlyBackend(Backend):
    def __init__(self, cache: ReplyCache) -> None:
        self._cache = cache

    def on_cache_miss(self, task: Task[ResponseSchema], reply_id: str) -> Json:
        if self._cache.has_failed(reply_id):
            raise TaskFailedError(task, f"A '{task.kind}' task failed when this was first run.")
        return super().on_cache_miss(task, reply_id)

    def fetch(self, tasks: Sequence[Task[ResponseSchema]], work: str) -> None:
        raise NotCachedError
