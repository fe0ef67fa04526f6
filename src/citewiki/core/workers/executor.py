"""Which worker gets which job."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Generic, cast

from citewiki.core.errors import MissingExtraError
from citewiki.core.workers.pool import Outcome, Pool, Result, WorkerLostError, outcome_of
from citewiki.core.workers.processes import Cores

if TYPE_CHECKING:
    from citewiki.core.workers.cluster import Cluster

_WORTH_PROCESSES = 2.0
"""Seconds of work. Less is done before new processes have loaded their libraries."""
_SECONDS_AT_ONCE = 0.1
"""Small jobs travel together."""


@dataclass(eq=False)
class Job(Generic[Result]):
    call: Callable[[], Result]
    seconds: float
    """A rough guess."""
    private: bool = False
    """It holds words that may not leave this machine."""
    _place: tuple[Future[list[Outcome]], int] | None = field(default=None, init=False)

    def result(self) -> Result:
        """A job that nobody was given, or whose worker was lost, is done here and now."""
        if self._place:
            parcel, position = self._place
            with suppress(WorkerLostError):
                value, error = parcel.result()[position]
                if error:
                    raise error
                return cast("Result", value)
        return self.call()


class JobExecutor:
    """With neither pool, every job is left to this process."""

    def __init__(self, cores: Pool | None = None, cluster: "Cluster | None" = None) -> None:
        self.cluster, self._cores = cluster, cores
        self._cores_are_warm = False

    def width(self) -> int:
        return max((pool.width() for pool in (self._cores, self.cluster) if pool), default=1)

    def start(self, jobs: Sequence[Job[Any]]) -> None:
        if self.cluster:
            _hand_out(self.cluster, [job for job in jobs if not job.private])
            jobs = [job for job in jobs if job.private]
        if self._cores and self._cores.width() > 1 and len(jobs) > 1:
            seconds = sorted(job.seconds for job in jobs)
            # The longest job takes as long in any process.
            self._cores_are_warm |= sum(seconds[:-1]) >= _WORTH_PROCESSES
            _hand_out(self._cores, jobs if self._cores_are_warm else [])


@contextmanager
def open_crew(scheduler: str | None) -> Iterator[JobExecutor]:
    with ExitStack() as stack:
        cluster = None if scheduler is None else stack.enter_context(closing(_connect(scheduler)))
        yield JobExecutor(stack.enter_context(closing(Cores())), cluster)


def _connect(scheduler: str) -> "Cluster":
    if not find_spec("distributed"):
        raise MissingExtraError("A scheduler", "cluster")
    from citewiki.core.workers.cluster import Cluster

    return Cluster(scheduler)


def _hand_out(pool: Pool, jobs: Iterable[Job[Any]]) -> None:
    for parcel in _parcels(jobs):
        outcomes = pool.submit(partial(_do_all, [job.call for job in parcel]))
        for position, job in enumerate(parcel):
            job._place = (outcomes, position)


def _parcels(jobs: Iterable[Job[Any]]) -> Iterator[list[Job[Any]]]:
    parcel, seconds = [], 0.0
    for job in jobs:
        parcel.append(job)
        seconds += job.seconds
        if seconds >= _SECONDS_AT_ONCE:
            yield parcel
            parcel, seconds = [], 0.0
    if parcel:
        yield parcel


def _do_all(calls: list[Callable[[], Any]]) -> list[Outcome]:
    return list(map(outcome_of, calls))
