"""The process that `isolation` starts. It answers each file with documents or an error; None is progress."""

import os
import pickle
import queue
import sys
import threading
from typing import IO, Any

from citewiki.convert.files import File, UnreadableError
from citewiki.convert.registry import read_file


def serve() -> None:
    # Libraries print and read. The pipes move aside, so that neither touches them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    sys.setrecursionlimit(3000)
    waiting: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()

    def send(reply: object) -> None:
        pickle.dump(reply, replies)
        replies.flush()

    while True:
        name, data, options, charset = waiting.get()
        try:
            send(read_file(File(name, data, options, report_progress=lambda: send(None), charset=charset)))
        except UnreadableError as error:
            send(error)


def _listen(requests: IO[bytes], waiting: queue.Queue[Any]) -> None:
    """Ends the process when its parent is gone, even in the middle of a file."""
    try:
        while True:
            waiting.put(pickle.load(requests))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
