"""Reusable worker processes on this machine. `child.py` is the code that they run.

They are plain subprocesses: multiprocessing would import the caller's script again on Windows and macOS,
and the pools that do not would let the working folder supply a module.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, cast

from citewiki.core.workers.pool import Outcome, Pool, Result, WorkerLostError

Process = subprocess.Popen[bytes]


class Processes:
    """A set of worker processes. A new one is started only when all others are busy."""

    def __init__(self) -> None:
        self._idle: list[Process] = []
        self._busy: set[Process] = set()
        self._lock = threading.Lock()

    def call(self, call: Callable[[], Result], timeout: float = threading.TIMEOUT_MAX) -> Result:
        """Run the call in a worker. It counts as hung if it sends no heartbeat for `timeout` seconds."""
        process = self._acquire_process()
        try:
            outcome = _send_and_wait(process, pickle.dumps(call), timeout)
        except BaseException:
            _stop_process(process)
            raise
        finally:
            with self._lock:
                self._busy.remove(process)
                self._idle.append(process)
        return cast("Result", outcome.unwrap())

    def stop(self) -> None:
        """Kill all workers. The calls that are running fail with `WorkerLostError`."""
        with self._lock:
            while self._idle:
                _stop_process(self._idle.pop())
            for process in self._busy:
                process.kill()

    def _acquire_process(self) -> Process:
        """Return an idle process that is still alive, or a new one, and mark it as busy."""
        with self._lock:
            while self._idle and self._idle[-1].poll() is not None:
                _stop_process(self._idle.pop())
            process = self._idle.pop() if self._idle else _start_process()
            self._busy.add(process)
            return process


class LocalPool(Pool):
    """A pool with up to one process for each core of this machine."""

    def __init__(self) -> None:
        super().__init__(self.width())
        self._processes = Processes()

    def call(self, call: Callable[[], Result]) -> Result:
        return self._processes.call(call)

    def width(self) -> int:
        if sys.platform == "linux":
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    def close(self) -> None:
        super().close()
        self._processes.stop()
        # Killing the busy processes ends their threads, which return them as idle to be cleaned up.
        self._threads.shutdown()
        self._processes.stop()


def _start_process() -> Process:
    # The working folder may be a vault, and a vault must not be able to supply a module.
    import_paths = [path for path in sys.path if Path(path).resolve() != Path.cwd()]
    import_paths.append(str(Path(__file__).parents[3]))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", "from citewiki.core.workers.child import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(import_paths)},
    )


def _stop_process(process: Process) -> None:
    process.kill()
    # Leaving the process's context closes its pipes and waits for it.
    with contextlib.suppress(OSError), process:
        pass


def _send_and_wait(process: Process, request: bytes, timeout: float) -> Outcome:
    """Send a pickled call and return its outcome. Each heartbeat restarts the timeout."""
    requests = cast("IO[bytes]", process.stdin)
    replies = cast("IO[bytes]", process.stdout)
    timed_out = threading.Event()

    def kill_hung_process() -> None:
        timed_out.set()
        process.kill()

    while True:
        timer = threading.Timer(timeout, kill_hung_process)
        timer.start()
        try:
            requests.write(request)
            requests.flush()
            reply: Outcome | None = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            cause = f"gave no answer in {timeout:.0f} seconds" if timed_out.is_set() else "crashed"
            raise WorkerLostError(cause) from error
        finally:
            timer.cancel()
        if reply is not None:
            return reply
        request = b""  # The call is sent only once.
