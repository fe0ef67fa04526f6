"""Reusable processes on this machine.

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
from typing import IO, Any, cast

from citewiki.core.workers.pool import Pool, Result, WorkerLostError

Process = subprocess.Popen[bytes]


class Processes:
    """One is started only when all others are busy."""

    def __init__(self) -> None:
        self._idle: list[Process] = []
        self._busy: set[Process] = set()
        self._turn = threading.Lock()

    def call(self, call: Callable[[], Result], patience: float = threading.TIMEOUT_MAX) -> Result:
        """A call that gives no sign of life for `patience` seconds counts as hung."""
        process = self._take()
        try:
            value, error = _ask(process, pickle.dumps(call), patience)
        except BaseException:
            _stop(process)
            raise
        finally:
            with self._turn:
                self._busy.remove(process)
                self._idle.append(process)
        if error:
            raise error
        return cast("Result", value)

    def stop(self) -> None:
        with self._turn:
            while self._idle:
                _stop(self._idle.pop())
            for process in self._busy:
                process.kill()

    def _take(self) -> Process:
        with self._turn:
            while self._idle and self._idle[-1].poll() is not None:
                _stop(self._idle.pop())
            process = self._idle.pop() if self._idle else _start()
            self._busy.add(process)
            return process


class Cores(Pool):
    def __init__(self) -> None:
        super().__init__(self.width())
        self._processes = Processes()

    def call(self, call: Callable[[], Result]) -> Result:
        return self._processes.call(call)

    def width(self) -> int:
        return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1

    def close(self) -> None:
        super().close()
        self._processes.stop()
        self._threads.shutdown()
        self._processes.stop()


def _start() -> Process:
    # The working folder may be a vault, and a vault must not be able to supply a module.
    paths = [path for path in sys.path if Path(path).resolve() != Path.cwd()]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", "from citewiki.core.workers.child import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join([*paths, str(Path(__file__).parents[3])])},
    )


def _stop(process: Process) -> None:
    process.kill()
    with contextlib.suppress(OSError), process:
        pass


def _ask(process: Process, request: bytes, patience: float) -> Any:
    requests, replies = cast("IO[bytes]", process.stdin), cast("IO[bytes]", process.stdout)
    gave_up = threading.Event()

    def give_up() -> None:
        gave_up.set()
        process.kill()

    while True:
        timer = threading.Timer(patience, give_up)
        timer.start()
        try:
            requests.write(request)
            requests.flush()
            reply = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            cause = f"gave no answer in {patience:.0f} seconds" if gave_up.is_set() else "crashed"
            raise WorkerLostError(cause) from error
        finally:
            timer.cancel()
        if reply is not None:
            return reply
        request = b""
