"""The limit on wrong tokens from one client."""

import math
import time
from collections import OrderedDict

MOST_FAILURES, WINDOW_SECONDS = 10, 60


class Attempts:
    def __init__(self) -> None:
        self._failures: OrderedDict[str, tuple[float, int]] = OrderedDict()
        """When each client's window ends, soonest first, and its failures in it."""

    def wait(self, client: str) -> int:
        """The seconds until this client may try again."""
        self._forget_old()
        end, failures = self._failures.get(client, (0, 0))
        return math.ceil(end - time.monotonic()) if failures >= MOST_FAILURES else 0

    def fail(self, client: str) -> None:
        end, failures = self._failures.get(client, (time.monotonic() + WINDOW_SECONDS, 0))
        self._failures[client] = (end, failures + 1)

    def _forget_old(self) -> None:
        while self._failures and next(iter(self._failures.values()))[0] <= time.monotonic():
            self._failures.popitem(last=False)
