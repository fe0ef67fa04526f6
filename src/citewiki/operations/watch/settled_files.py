"""When a file has landed: it is no program's scratch file, and has stopped changing."""

import os
from collections.abc import Container, Iterable
from pathlib import Path

import regex

_DOWNLOADING = (".part", ".partial", ".crdownload", ".download", ".opdownload", ".aria2", ".filepart")
_SCRATCH = regex.compile(r"(?i)[.~].*|#.*#|.*~|4913|.*\.(?:te?mp|sw[a-px]|bak|crswap|!qb)|.*___jb_\w+___")
_PATIENCE = 10
"""A file that is ready waits for the rest of its burst this many times the settling time, at most."""

Stamp = tuple[int, int, int]


def is_temporary(path: Path, folder: Path) -> bool:
    names = path.relative_to(folder).parts
    return any(_SCRATCH.fullmatch(name) or name.lower().endswith(_DOWNLOADING) for name in names)


class Landing:
    """The files that have changed since they were last taken."""

    def __init__(self, settle: float) -> None:
        self._settle = settle
        self._taken: dict[Path, Stamp] = {}
        self._waiting: dict[Path, tuple[Stamp, float]] = {}

    def awaits(self, path: Path) -> bool:
        return path in self._waiting

    def notice(self, paths: Iterable[Path], now: float) -> None:
        for path in paths:
            stamp = _stamp(path)
            if stamp is None or stamp == self._taken.get(path):
                self._waiting.pop(path, None)
            elif path not in self._waiting or self._waiting[path][0] != stamp:
                self._waiting[path] = stamp, now

    def keep_only(self, paths: Container[Path]) -> None:
        """A file that a listing missed must not count as taken, so that the next one finds it new."""
        self._waiting = {path: own for path, own in self._waiting.items() if path in paths}

    def take(self, now: float) -> set[Path]:
        """Each state of a file is taken once, so one that fails is tried again only when it changes."""
        self.notice(list(self._waiting), now)
        ages = {path: now - since for path, (_, since) in self._waiting.items() if not _is_awaited(path)}
        ready = {path for path, age in ages.items() if age >= self._settle}
        if len(ready) < len(ages) and max(ages.values()) < _PATIENCE * self._settle:
            return set()
        self._taken |= {path: self._waiting.pop(path)[0] for path in ready}
        return ready


def _stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_awaited(path: Path) -> bool:
    """Some programs make the file at once, and fill it when the download beside it is complete."""
    return any(os.path.lexists(f"{path}{suffix}") for suffix in _DOWNLOADING)
