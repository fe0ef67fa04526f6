"""Many tasks at once, for a caller that is not asynchronous."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice

import anyio.from_thread

from citewiki.models.answering import Failure, answer
from citewiki.models.calls import Model, ModelUnavailableError
from citewiki.records.tasks import Reply, ReplyShape, Task

# On Windows, Ctrl-C does not interrupt a wait that has no time limit.
WAKE_SECONDS = 0.2

Outcome = Future[Reply | Failure]


def answer_all(
    model: Model, tasks: Sequence[Task[ReplyShape]], *, parallel: int
) -> Iterator[Reply | Failure]:
    """Yield each task's outcome as it arrives. Closing the iterator cancels the calls under way.

    A task starts only once the caller has taken the outcome whose place it takes, so a caller that
    stops, at a cost cap say, has at most `parallel - 1` tasks under way.
    """
    if not tasks:
        return
    # The event loop has a thread of its own, because the caller's thread may be running one.
    with (
        anyio.from_thread.start_blocking_portal() as portal,
        portal.wrap_async_context_manager(model.connect()) as ask,
    ):
        yield from _in_turns(
            lambda task: portal.start_task_soon(answer, ask, model.name, task), tasks, parallel
        )


def _in_turns(
    start: Callable[[Task[ReplyShape]], Outcome], tasks: Sequence[Task[ReplyShape]], parallel: int
) -> Iterator[Reply | Failure]:
    waiting = iter(tasks)
    running: set[Outcome] = set()
    unavailable = None
    try:
        while True:
            if unavailable is None:
                running.update(map(start, islice(waiting, max(parallel, 1) - len(running))))
            if not running:
                break
            for outcome in wait(running, WAKE_SECONDS, FIRST_COMPLETED).done:
                running.remove(outcome)
                try:
                    yield outcome.result()
                except ModelUnavailableError as error:
                    # Calls under way are paid for, so their replies are still collected.
                    unavailable = unavailable or error
    finally:
        for outcome in running:
            outcome.cancel()
    if unavailable:
        raise unavailable
