"""Many tasks at once, for a caller that is not asynchronous."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

import anyio.from_thread

from citewiki.core.errors import CitewikiError
from citewiki.core.records.tasks import ResponseSchema, Task
from citewiki.llm.backends.calls import Model
from citewiki.llm.backends.remote import Order, answer_remotely
from citewiki.llm.metering import Meter, NoMeter
from citewiki.llm.retry import Backoff, Outcome, answer

if TYPE_CHECKING:
    from citewiki.core.workers.cluster import Cluster

# On Windows, Ctrl-C does not interrupt a wait that has no time limit.
WAKE_SECONDS = 0.2


@dataclass(frozen=True)
class Supervision:
    """What a run brings to all its calls to one model. By default nothing is counted or waited for long."""

    meter: Meter = field(default_factory=NoMeter)
    backoff: Backoff = field(default_factory=lambda: Backoff(is_patient=False))
    on_wake: Callable[[], None] = lambda: None
    """Called in the caller's thread, a few times a second."""


def answer_all(
    model: Model,
    tasks: Sequence[Task[ResponseSchema]],
    *,
    parallel: int,
    supervision: Supervision | None = None,
) -> Iterator[Outcome]:
    """Yield each task's outcome as it arrives. Closing the iterator cancels the calls under way."""
    if not tasks:
        return
    run = supervision or Supervision()
    # The event loop has a thread of its own, because the caller's thread may be running one.
    with (
        anyio.from_thread.start_blocking_portal() as portal,
        portal.wrap_async_context_manager(model.connect()) as ask,
    ):
        yield from _in_turns(
            lambda task: portal.start_task_soon(answer, ask, model.name, task, run.meter, run.backoff),
            tasks,
            lambda: parallel,
            run.on_wake,
        )


def answer_on(
    cluster: "Cluster",
    order: Order,
    tasks: Sequence[Task[ResponseSchema]],
    *,
    parallel: int,
    supervision: Supervision,
) -> Iterator[Outcome]:
    """As `answer_all`, with `parallel` calls for each worker, as far as it has threads."""
    meter, backoff = supervision.meter, supervision.backoff
    with anyio.from_thread.start_blocking_portal() as portal:
        yield from _in_turns(
            lambda task: portal.start_task_soon(answer_remotely, cluster, order, task, meter, backoff),
            tasks,
            lambda: cluster.width(parallel),
            supervision.on_wake,
        )


def _in_turns(
    start: Callable[[Task[ResponseSchema]], Future[Outcome]],
    tasks: Sequence[Task[ResponseSchema]],
    width: Callable[[], int],
    on_wake: Callable[[], None],
) -> Iterator[Outcome]:
    waiting = iter(tasks)
    running: set[Future[Outcome]] = set()
    unavailable = None
    try:
        while True:
            if unavailable is None:
                room = max(max(width(), 1) - len(running), 0)
                running.update(map(start, islice(waiting, room)))
            if not running:
                break
            for call in wait(running, WAKE_SECONDS, FIRST_COMPLETED).done:
                running.remove(call)
                try:
                    yield call.result()
                except CitewikiError as error:
                    # Calls under way are paid for, so their replies are still collected.
                    unavailable = unavailable or error
            on_wake()
    finally:
        for call in running:
            call.cancel()
    if unavailable:
        raise unavailable
