"""The other end of a `Process`. It answers each call with a value or an error; None is a sign of life."""

import os
import pickle
import queue
import threading
from typing import IO, Any

from citewiki.core.workers.pool import outcome_of

_replies: IO[bytes]


def serve() -> None:
    global _replies
    # Libraries print and read. The pipes move aside, so that neither touches them.
    requests, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    waiting: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
    while True:
        _send(outcome_of(waiting.get()))


def report_progress() -> None:
    _send(None)


def _send(reply: object) -> None:
    pickle.dump(reply, _replies)
    _replies.flush()


def _listen(requests: IO[bytes], waiting: queue.Queue[Any]) -> None:
    """Ends the process when its parent is gone, even in the middle of a call."""
    try:
        while True:
            waiting.put(pickle.load(requests))
    finally:
        os._exit(0)
