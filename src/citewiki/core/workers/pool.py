"""The interface of a pool, which runs calls in other processes on this machine or on others."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from citewiki.core.errors import CitewikiError

Result = TypeVar("Result")


class WorkerLostError(CitewikiError):
    """The process that had this call died or hung. Other calls may succeed."""

    code = "worker-lost"


@dataclass(frozen=True)
class Outcome:
    """What a worker sends back for a call: its value, or the error that it raised on purpose."""

    value: Any = None
    error: CitewikiError | None = None

    def unwrap(self) -> Any:
        """Return the value, or raise the error."""
        if self.error is not None:
            raise self.error
        return self.value


def capture_outcome(call: Callable[[], object]) -> Outcome:
    """Run the call. A `CitewikiError` becomes part of the outcome, and any other error propagates."""
    try:
        return Outcome(value=call())
    except CitewikiError as error:
        return Outcome(error=error)


class Pool(ABC):
    """Runs calls in other processes.

    A call is pickled, so it must be a module's function or a `partial` of one. It must not touch a vault.
    """

    def __init__(self, max_concurrent_calls: int) -> None:
        self._threads = ThreadPoolExecutor(max_concurrent_calls)

    @abstractmethod
    def call(self, call: Callable[[], Result]) -> Result:
        """Run the call on a worker, and wait for its result."""

    @abstractmethod
    def width(self) -> int:
        """Return how many calls can run at once."""

    def submit(self, call: Callable[[], Result]) -> Future[Result]:
        """Start the call on a worker, without waiting for its result."""
        return self._threads.submit(self.call, call)

    def close(self) -> None:
        """Cancel the calls that have not started."""
        self._threads.shutdown(wait=False, cancel_futures=True)
