"""A pool of workers on other machines, reached through a Dask scheduler. It needs the extra `cluster`."""

import asyncio
import logging
import pickle
import threading
import time
import uuid
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from typing import cast

import dask.config
from distributed import Client, Event, KilledWorker, Security
from distributed.comm import connect

from citewiki.core.errors import CitewikiError
from citewiki.core.workers.pool import Outcome, Pool, Result, WorkerLostError, capture_outcome

CONNECT_SECONDS = 5.0
EMPTY_SECONDS = 120.0
"""How long a call waits while the cluster has no worker."""
_POLL_SECONDS = 0.5
_MAX_CONCURRENT_CALLS = 1_024


class ClusterError(CitewikiError):
    """The cluster cannot run calls."""

    code = "cluster-unavailable"

    def __init__(self, address: str, cause: str, remedy: str) -> None:
        super().__init__(
            f"The scheduler at {address} {cause}. {remedy} "
            "What has been committed, and all replies so far, are kept."
        )


class Cluster(Pool):
    """Runs calls on the workers of a Dask scheduler."""

    def __init__(self, address: str) -> None:
        super().__init__(_MAX_CONCURRENT_CALLS)
        self._address = address
        self._poll_lock = threading.Lock()
        self._thread_counts: list[int] = []
        self._last_poll_time = 0.0
        self._last_worker_time = time.monotonic()
        # Dask would repeat our errors with tracebacks, and would warn about each large file.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        try:
            self._threads.submit(asyncio.run, _test_connection(address)).result()
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # Dask refuses missing certificates with a TypeError or a RuntimeError.
            remedy = "Check the address, Dask's TLS settings, and that `dask scheduler` is running."
            cause = str(error.__cause__ or error).rpartition(">: ")[2] or "it gives no answer"
            raise ClusterError(address, f"cannot be reached ({cause})", remedy) from None

    def width(self, max_per_worker: int = _MAX_CONCURRENT_CALLS) -> int:
        return max(1, sum(min(threads, max_per_worker) for threads in self._poll_thread_counts()))

    def call(self, call: Callable[[], Result]) -> Result:
        """Run the call on a worker. If that worker dies, Dask repeats the call on another."""
        try:
            outcome = self._run_remotely(call)
        except KilledWorker:
            raise WorkerLostError("each worker that took it died") from None
        except ClusterError:
            raise
        except Exception as error:
            raise self._as_cluster_error(error) from error
        return cast("Result", outcome.unwrap())

    def submit_once(self, call: Callable[[], Result]) -> Future[Result]:
        """Start a call that costs money. If its worker dies, the caller decides whether to retry."""
        return self._threads.submit(self._call_once, call)

    def close(self) -> None:
        super().close()
        with suppress(OSError):
            self._client.close(CONNECT_SECONDS)

    def _run_remotely(self, call: Callable[[], object]) -> Outcome:
        # The call goes as bytes, since Dask would search the arguments and treat some as its own tasks.
        dask_future = self._client.submit(_run_on_worker, _citewiki_version(), pickle.dumps(call), pure=False)
        # Dask's own timeout cancels a transfer that is under way and then fails in odd ways, so we poll.
        future = asyncio.run_coroutine_threadsafe(_as_coroutine(dask_future), self._client.loop.asyncio_loop)
        while not wait([future], _POLL_SECONDS).done:
            self._check_for_workers()
        return cast("Outcome", pickle.loads(future.result()))

    def _call_once(self, call: Callable[[], Result]) -> Result:
        event_name = f"citewiki-{uuid.uuid4()}"
        try:
            return self.call(partial(_run_unless_started, event_name, call))
        finally:
            with suppress(Exception):  # If the scheduler is gone, the event is gone with it.
                if self._client.status == "running":
                    Event(event_name, self._client).clear()

    def _poll_thread_counts(self) -> list[int]:
        """Return the number of threads of each worker. A recent answer of the scheduler is reused."""
        with self._poll_lock:
            if time.monotonic() - self._last_poll_time > _POLL_SECONDS:
                try:
                    self._thread_counts = list(self._client.nthreads().values())
                except Exception as error:
                    raise self._scheduler_lost_error() from error
                self._last_poll_time = time.monotonic()
            return self._thread_counts

    def _check_for_workers(self) -> None:
        """Raise `ClusterError` if the cluster has been without a worker for too long."""
        if self._poll_thread_counts():
            self._last_worker_time = time.monotonic()
        elif time.monotonic() - self._last_worker_time > EMPTY_SECONDS:
            remedy = f"Start one with `dask worker {self._address}`, and run this again."
            raise ClusterError(self._address, f"had no worker for {EMPTY_SECONDS:g} seconds", remedy)

    def _as_cluster_error(self, error: Exception) -> ClusterError:
        if self._client.status != "running" or isinstance(error, CancelledError | OSError):
            return self._scheduler_lost_error()
        remedy = "Install the same version of citewiki, with its extras, on the scheduler and every worker."
        return ClusterError(self._address, f"could not run a job ({error!r:.300})", remedy)

    def _scheduler_lost_error(self) -> ClusterError:
        return ClusterError(self._address, "no longer answers", "Start it again, and run this again.")


async def _as_coroutine(future: Awaitable[bytes]) -> bytes:
    return await future


async def _test_connection(address: str) -> None:
    """Connect once without a `Client`, which is slow to give up and prints a traceback when it does."""
    settings = Security().get_connection_args("client")
    # Dask's own timeout does not cover the handshake, which another kind of server never answers.
    connection = await asyncio.wait_for(connect(address, CONNECT_SECONDS, **settings), CONNECT_SECONDS + 1)
    await connection.close()


@cache
def _citewiki_version() -> str:
    return version("citewiki")


def _run_on_worker(client_version: str, pickled_call: bytes) -> bytes:
    """Run a call on a worker. Errors go back as values, which keeps them out of the worker's log."""
    if _citewiki_version() != client_version:
        raise RuntimeError(f"a worker has citewiki {_citewiki_version()}, and this is {client_version}")
    return pickle.dumps(capture_outcome(pickle.loads(pickled_call)))


def _run_unless_started(event_name: str, call: Callable[[], Result]) -> Result:
    """Run a call on a worker, unless another worker has started it.

    The scheduler holds the event, so the event outlives the worker that set it.
    """
    started = Event(event_name)
    if started.is_set():
        raise WorkerLostError("its worker died")
    started.set()
    return call()
