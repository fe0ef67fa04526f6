"""The seam: an executor whose calls run in other processes, here or elsewhere."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from citewiki.core.errors import CitewikiError

Result = TypeVar("Result")


class WorkerLostError(CitewikiError):
    """The process that had this call died or hung. Other calls may succeed."""

    code = "worker-lost"


Outcome = tuple[Any, CitewikiError | None]


def outcome_of(call: Callable[[], object]) -> Outcome:
    """An error that was raised on purpose travels back as a value."""
    try:
        return call(), None
    except CitewikiError as error:
        return None, error


class Pool(ABC):
    """A call is a module's function or a `partial` of one, and touches no vault."""

    def __init__(self, most_at_once: int) -> None:
        self._threads = ThreadPoolExecutor(most_at_once)

    @abstractmethod
    def call(self, call: Callable[[], Result]) -> Result: ...

    @abstractmethod
    def width(self) -> int:
        """How many calls can run at once."""

    def submit(self, call: Callable[[], Result]) -> Future[Result]:
        return self._threads.submit(self.call, call)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
