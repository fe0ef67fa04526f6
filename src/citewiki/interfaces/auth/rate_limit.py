"""Limits how many wrong tokens one client may send."""

import math
import time
from collections import OrderedDict
from dataclasses import dataclass

MAX_FAILURES = 10
WINDOW_SECONDS = 60


@dataclass
class _Window:
    """The period that starts with a client's first wrong token."""

    ends_at: float
    failures: int = 0


class RateLimiter:
    """Counts the failures of each client in a fixed window of time."""

    def __init__(self) -> None:
        # The windows are in the order in which they end.
        self._windows: OrderedDict[str, _Window] = OrderedDict()

    def seconds_to_wait(self, client: str) -> int:
        """Return the seconds until this client may try again, or 0 if it may try at once."""
        self._drop_expired_windows()
        window = self._windows.get(client)
        if window is None or window.failures < MAX_FAILURES:
            return 0
        return math.ceil(window.ends_at - time.monotonic())

    def record_failure(self, client: str) -> None:
        if client not in self._windows:
            self._windows[client] = _Window(ends_at=time.monotonic() + WINDOW_SECONDS)
        self._windows[client].failures += 1

    def _drop_expired_windows(self) -> None:
        while self._windows:
            oldest_window = next(iter(self._windows.values()))
            if oldest_window.ends_at > time.monotonic():
                break
            self._windows.popitem(last=False)
