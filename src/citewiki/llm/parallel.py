"""Answering many tasks at once, for a caller that is not asynchronous."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

import anyio.from_thread

from citewiki.core.errors import CitewikiError
from citewiki.core.records.tasks import ResponseSchema, Task
from citewiki.llm.backends.calls import LanguageModel
from citewiki.llm.backends.remote import RemoteModel, answer_remotely
from citewiki.llm.metering import Meter, NoMeter
from citewiki.llm.retry import Backoff, TaskOutcome, answer

if TYPE_CHECKING:
    from citewiki.core.workers.cluster import Cluster

# On Windows, Ctrl-C does not interrupt a wait that has no time limit.
WAKE_SECONDS = 0.2


@dataclass(frozen=True)
class Supervision:
    """What all calls of a run to one model share. By default none is counted, or waits out an overload."""

    meter: Meter = field(default_factory=NoMeter)
    backoff: Backoff = field(default_factory=lambda: Backoff(is_patient=False))
    on_wake: Callable[[], None] = lambda: None
    """It is called in the caller's thread, a few times a second."""


def answer_all(
    model: LanguageModel,
    tasks: Sequence[Task[ResponseSchema]],
    *,
    parallel: int,
    supervision: Supervision | None = None,
) -> Iterator[TaskOutcome]:
    """Yield each task's outcome as it arrives. Closing the iterator cancels the calls under way."""
    if not tasks:
        return
    supervision = supervision or Supervision()
    meter = supervision.meter
    backoff = supervision.backoff
    # The event loop has a thread of its own, because the caller's thread may be running one.
    with (
        anyio.from_thread.start_blocking_portal() as portal,
        portal.wrap_async_context_manager(model.connect()) as ask,
    ):

        def start(task: Task[ResponseSchema]) -> Future[TaskOutcome]:
            return portal.start_task_soon(answer, ask, model.name, task, meter, backoff)

        yield from _run_concurrently(start, tasks, lambda: parallel, supervision.on_wake)


def answer_on_cluster(
    cluster: "Cluster",
    model: RemoteModel,
    tasks: Sequence[Task[ResponseSchema]],
    *,
    parallel: int,
    supervision: Supervision,
) -> Iterator[TaskOutcome]:
    """Do as `answer_all` does, with `parallel` calls for each worker, as far as it has threads."""
    with anyio.from_thread.start_blocking_portal() as portal:

        def start(task: Task[ResponseSchema]) -> Future[TaskOutcome]:
            return portal.start_task_soon(
                answer_remotely, cluster, model, task, supervision.meter, supervision.backoff
            )

        yield from _run_concurrently(start, tasks, lambda: cluster.width(parallel), supervision.on_wake)


def _run_concurrently(
    start: Callable[[Task[ResponseSchema]], Future[TaskOutcome]],
    tasks: Sequence[Task[ResponseSchema]],
    current_limit: Callable[[], int],
    on_wake: Callable[[], None],
) -> Iterator[TaskOutcome]:
    """Keep up to `current_limit()` tasks running. After an error that concerns them all, start no more."""
    waiting = iter(tasks)
    running: set[Future[TaskOutcome]] = set()
    first_error = None
    try:
        while True:
            if first_error is None:
                limit = max(current_limit(), 1)
                free_slots = max(limit - len(running), 0)
                running.update(map(start, islice(waiting, free_slots)))
            if not running:
                break
            for future in wait(running, WAKE_SECONDS, FIRST_COMPLETED).done:
                running.remove(future)
                try:
                    yield future.result()
                except CitewikiError as error:
                    # Calls under way are paid for, so their replies are still collected.
                    first_error = first_error or error
            on_wake()
    finally:
        for future in running:
            future.cancel()
    if first_error:
        raise first_error
