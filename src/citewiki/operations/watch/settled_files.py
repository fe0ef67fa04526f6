"""Telling when a file is ready to be ingested: it is not temporary, and has stopped changing."""

import os
from collections.abc import Container, Iterable
from dataclasses import dataclass
from pathlib import Path

from citewiki.text.patterns import lazy_compile

_DOWNLOAD_SUFFIXES = (".part", ".partial", ".crdownload", ".download", ".opdownload", ".aria2", ".filepart")
_TEMPORARY_NAME = lazy_compile(
    r"(?i)[.~].*|#.*#|.*~|4913|.*\.(?:te?mp|sw[a-px]|bak|crswap|!qb)|.*___jb_\w+___"
)
_LONGEST_WAIT_FACTOR = 10
"""A settled file waits for the files that came with it, but at most this many times the settling time."""


@dataclass(frozen=True)
class _FileState:
    """What changes whenever a file is written to."""

    size: int
    modified: int
    changed: int


@dataclass(frozen=True)
class _WaitingFile:
    """A file that has been in this state since that time."""

    state: _FileState
    since: float


def is_temporary(path: Path, folder: Path) -> bool:
    """Tell whether any name from the folder down to the path is that of a temporary file or a download."""
    names = path.relative_to(folder).parts
    return any(_TEMPORARY_NAME.fullmatch(name) or name.lower().endswith(_DOWNLOAD_SUFFIXES) for name in names)


class ChangedFiles:
    """The files that have changed since they were last taken. They wait here until they have settled."""

    def __init__(self, settle_seconds: float) -> None:
        self._settle_seconds = settle_seconds
        self._taken: dict[Path, _FileState] = {}
        self._waiting: dict[Path, _WaitingFile] = {}

    def is_waiting(self, path: Path) -> bool:
        return path in self._waiting

    def update(self, paths: Iterable[Path], now: float) -> None:
        """Look at these files, and start the wait again for each that has changed."""
        for path in paths:
            state = _file_state(path)
            if state is None or state == self._taken.get(path):
                self._waiting.pop(path, None)
            elif path not in self._waiting or self._waiting[path].state != state:
                self._waiting[path] = _WaitingFile(state, since=now)

    def keep_only(self, paths: Container[Path]) -> None:
        """Forget the waiting files that a listing has missed, so that the next listing finds them new."""
        self._waiting = {path: waiting for path, waiting in self._waiting.items() if path in paths}

    def take_settled(self, now: float) -> set[Path]:
        """Return each state of a file once, so that a file which fails is retried only when it changes."""
        self.update(list(self._waiting), now)
        ages = {}
        for path, waiting in self._waiting.items():
            if not _is_being_downloaded(path):
                ages[path] = now - waiting.since
        settled = {path for path, age in ages.items() if age >= self._settle_seconds}
        if len(settled) < len(ages) and max(ages.values()) < _LONGEST_WAIT_FACTOR * self._settle_seconds:
            return set()
        for path in settled:
            self._taken[path] = self._waiting.pop(path).state
        return settled


def _file_state(path: Path) -> _FileState | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return _FileState(size=status.st_size, modified=status.st_mtime_ns, changed=status.st_ctime_ns)


def _is_being_downloaded(path: Path) -> bool:
    """Some programs create the file at once, and fill it when the download beside it is complete."""
    return any(os.path.lexists(f"{path}{suffix}") for suffix in _DOWNLOAD_SUFFIXES)
