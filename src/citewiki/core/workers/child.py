"""The main loop of a worker process that `processes.py` starts.

The worker reads pickled calls from its parent, and answers each with a pickled `Outcome`.
While a call runs, it may send None as a heartbeat.
"""

import os
import pickle
import queue
import threading
from typing import IO, Any

from citewiki.core.workers.pool import capture_outcome

_replies: IO[bytes]


def serve() -> None:
    """Answer the parent's calls until the parent closes the pipe."""
    global _replies
    # Libraries may use stdin and stdout, so the pipes move to descriptors that they do not touch.
    requests = os.fdopen(os.dup(0), "rb")
    _replies = os.fdopen(os.dup(1), "wb")
    null_device = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_device, 0)
    os.dup2(null_device, 1)

    calls: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_read_calls, args=(requests, calls), daemon=True).start()
    while True:
        _send(capture_outcome(calls.get()))


def report_progress() -> None:
    """Send a heartbeat, which restarts the parent's timeout for the current call."""
    _send(None)


def _send(reply: object) -> None:
    pickle.dump(reply, _replies)
    _replies.flush()


def _read_calls(requests: IO[bytes], calls: queue.Queue[Any]) -> None:
    """Queue the parent's calls. End the process when the parent is gone, even in the middle of a call."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)
