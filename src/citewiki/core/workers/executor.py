"""Decides where each job runs: on the cluster, on another core, or in this process."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Generic, cast

from citewiki.core.errors import MissingExtraError
from citewiki.core.workers.pool import Outcome, Pool, Result, WorkerLostError, capture_outcome
from citewiki.core.workers.processes import LocalPool

if TYPE_CHECKING:
    from citewiki.core.workers.cluster import Cluster

_MIN_SECONDS_FOR_PROCESSES = 2.0
"""The seconds of work that justify new processes. Less is done before they have loaded their libraries."""
_CHUNK_SECONDS = 0.1
"""Small jobs are sent to a worker together, in chunks of about this much work."""


@dataclass(eq=False)
class Job(Generic[Result]):
    """A call that a worker may run ahead of the moment when its result is needed."""

    call: Callable[[], Result]
    seconds: float
    """A rough estimate of how long the call takes."""
    private: bool = False
    """Whether the call holds text that must not leave this machine."""
    _chunk_outcomes: Future[list[Outcome]] | None = field(default=None, init=False)
    _index_in_chunk: int = field(default=0, init=False)

    def result(self) -> Result:
        """Return the call's result. If no worker got the job, or its worker was lost, run it here."""
        if self._chunk_outcomes is not None:
            with suppress(WorkerLostError):
                outcome = self._chunk_outcomes.result()[self._index_in_chunk]
                return cast("Result", outcome.unwrap())
        return self.call()


class JobExecutor:
    """Hands jobs to the pools that it has. With no pool, every job runs in this process."""

    def __init__(self, local_pool: Pool | None = None, cluster: "Cluster | None" = None) -> None:
        self.cluster = cluster
        self._local_pool = local_pool
        self._has_started_processes = False

    def width(self) -> int:
        """Return how many jobs can run at once."""
        return max((pool.width() for pool in (self._local_pool, self.cluster) if pool), default=1)

    def start(self, jobs: Sequence[Job[Any]]) -> None:
        """Start those jobs that are worth sending to a worker. The others run when their result is read."""
        if self.cluster:
            _submit_jobs(self.cluster, [job for job in jobs if not job.private])
            jobs = [job for job in jobs if job.private]
        if self._local_pool and self._local_pool.width() > 1 and len(jobs) > 1:
            durations = sorted(job.seconds for job in jobs)
            # The longest job takes as long in any process, so only the others can save time.
            if sum(durations[:-1]) >= _MIN_SECONDS_FOR_PROCESSES:
                self._has_started_processes = True
            if self._has_started_processes:
                _submit_jobs(self._local_pool, jobs)


@contextmanager
def open_executor(scheduler: str | None) -> Iterator[JobExecutor]:
    """Yield an executor for this machine's cores, and for the cluster at `scheduler` if one is given."""
    with ExitStack() as stack:
        cluster = None
        if scheduler is not None:
            cluster = stack.enter_context(closing(_connect(scheduler)))
        local_pool = stack.enter_context(closing(LocalPool()))
        yield JobExecutor(local_pool, cluster)


def _connect(scheduler: str) -> "Cluster":
    if not find_spec("distributed"):
        raise MissingExtraError("A scheduler", "cluster")
    from citewiki.core.workers.cluster import Cluster

    return Cluster(scheduler)


def _submit_jobs(pool: Pool, jobs: Iterable[Job[Any]]) -> None:
    for chunk in _split_into_chunks(jobs):
        outcomes = pool.submit(partial(_run_chunk, [job.call for job in chunk]))
        for index, job in enumerate(chunk):
            job._index_in_chunk = index
            job._chunk_outcomes = outcomes


def _split_into_chunks(jobs: Iterable[Job[Any]]) -> Iterator[list[Job[Any]]]:
    chunk = []
    seconds = 0.0
    for job in jobs:
        chunk.append(job)
        seconds += job.seconds
        if seconds >= _CHUNK_SECONDS:
            yield chunk
            chunk = []
            seconds = 0.0
    if chunk:
        yield chunk


def _run_chunk(calls: list[Callable[[], Any]]) -> list[Outcome]:
    return [capture_outcome(call) for call in calls]
