"""Workers on other machines, through a Dask scheduler. It needs the extra `cluster`."""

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
from citewiki.core.workers.pool import Pool, Result, WorkerLostError, outcome_of

CONNECT_SECONDS = 5.0
EMPTY_SECONDS = 120.0
"""How long work waits for a first worker, or for one to come back."""
_LOOK_SECONDS = 0.5
_MOST_AT_ONCE = 1_024
_SAME_INSTALL = "Install the same version of citewiki, with its extras, on the scheduler and every worker."


class ClusterError(CitewikiError):
    code = "cluster-unavailable"

    def __init__(self, address: str, cause: str, remedy: str) -> None:
        super().__init__(
            f"The scheduler at {address} {cause}. {remedy} What has landed, and all replies so far, are kept."
        )


class Cluster(Pool):
    def __init__(self, address: str) -> None:
        super().__init__(_MOST_AT_ONCE)
        self._address, self._turn = address, threading.Lock()
        self._threads_by_worker: list[int] = []
        self._looked, self._last_manned = 0.0, time.monotonic()
        # Dask would report with tracebacks what the errors here say, and warn of each large file.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        try:
            self._threads.submit(asyncio.run, _greet(address)).result()
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # Dask refuses missing certificates with a TypeError or a RuntimeError.
            remedy = "Check the address, Dask's TLS settings, and that `dask scheduler` is running."
            cause = str(error.__cause__ or error).rpartition(">: ")[2] or "it gives no answer"
            raise ClusterError(address, f"cannot be reached ({cause})", remedy) from None

    def width(self, most_for_each: int = _MOST_AT_ONCE) -> int:
        return max(1, sum(min(threads, most_for_each) for threads in self._workers()))

    def call(self, call: Callable[[], Result]) -> Result:
        """Dask repeats the call elsewhere if its worker dies."""
        try:
            # As bytes, since Dask would look through the arguments and take some for its own.
            future = self._client.submit(_run, _version(), pickle.dumps(call), pure=False)
            # Dask's own time limit cancels a transfer that is under way, and then fails in odd ways.
            arrival = asyncio.run_coroutine_threadsafe(_awaited(future), self._client.loop.asyncio_loop)
            while not wait([arrival], _LOOK_SECONDS).done:
                self._check_manned()
            value, refusal = pickle.loads(arrival.result())
        except KilledWorker:
            raise WorkerLostError("each worker that took it died") from None
        except ClusterError:
            raise
        except Exception as error:
            raise self._explain(error) from error
        if refusal:
            raise refusal
        return cast("Result", value)

    def submit_once(self, call: Callable[[], Result]) -> Future[Result]:
        """For a call that costs money. If its worker dies, the caller decides whether it is made again."""
        return self._threads.submit(self._call_once, call)

    def close(self) -> None:
        super().close()
        with suppress(OSError):
            self._client.close(CONNECT_SECONDS)

    def _call_once(self, call: Callable[[], Result]) -> Result:
        name = f"citewiki-{uuid.uuid4()}"
        try:
            return self.call(partial(_unless_begun, name, call))
        finally:
            with suppress(Exception):  # The mark goes with a scheduler that is gone.
                if self._client.status == "running":
                    Event(name, self._client).clear()

    def _workers(self) -> list[int]:
        with self._turn:
            if time.monotonic() - self._looked > _LOOK_SECONDS:
                try:
                    self._threads_by_worker = list(self._client.nthreads().values())
                except Exception as error:
                    raise self._gone() from error
                self._looked = time.monotonic()
            return self._threads_by_worker

    def _check_manned(self) -> None:
        if self._workers():
            self._last_manned = time.monotonic()
        elif time.monotonic() - self._last_manned > EMPTY_SECONDS:
            remedy = f"Start one with `dask worker {self._address}`, and run this again."
            raise ClusterError(self._address, f"had no worker for {EMPTY_SECONDS:g} seconds", remedy)

    def _explain(self, error: Exception) -> ClusterError:
        if self._client.status != "running" or isinstance(error, CancelledError | OSError):
            return self._gone()
        return ClusterError(self._address, f"could not run a job ({error!r:.300})", _SAME_INSTALL)

    def _gone(self) -> ClusterError:
        return ClusterError(self._address, "no longer answers", "Start it again, and run this again.")


async def _awaited(future: Awaitable[bytes]) -> bytes:
    return await future


async def _greet(address: str) -> None:
    """A `Client` that fails to connect is slow to give up, and prints a traceback as it goes."""
    settings = Security().get_connection_args("client")
    # Dask's own limit leaves out the handshake, which another kind of server never answers.
    await (await asyncio.wait_for(connect(address, CONNECT_SECONDS, **settings), CONNECT_SECONDS + 1)).close()


@cache
def _version() -> str:
    return version("citewiki")


def _run(wanted: str, call: bytes) -> bytes:
    """On a worker. Errors go back as values, which keeps them out of its log."""
    if _version() != wanted:
        raise RuntimeError(f"a worker has citewiki {_version()}, and this is {wanted}")
    return pickle.dumps(outcome_of(pickle.loads(call)))


def _unless_begun(name: str, call: Callable[[], Result]) -> Result:
    """On a worker. The scheduler keeps the mark, so it outlives the worker that set it."""
    begun = Event(name)
    if begun.is_set():
        raise WorkerLostError("its worker died")
    begun.set()
    return call()
