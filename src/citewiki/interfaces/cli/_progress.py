"""Progress on standard error: one live line on a terminal, and an occasional line elsewhere."""

import shutil
import sys
import time
from typing import NoReturn

import click
from tqdm import tqdm

from citewiki.core.records.progress import Progress
from citewiki.interfaces.cli.style import plain, tokens

_SECONDS_BETWEEN_LINES = 5
_SECONDS_BETWEEN_DRAWS = 0.1


class Meter:
    def __init__(self) -> None:
        self._started = self._printed = time.monotonic()
        self._stage = ""
        self._live: tqdm[NoReturn] | None = None

    def show(self, progress: Progress) -> None:
        now, is_live = time.monotonic(), sys.stderr.isatty()
        is_news = progress.stage != self._stage and (is_live or progress.stage.startswith("Waiting"))
        if is_news or now - self._printed > (_SECONDS_BETWEEN_DRAWS if is_live else _SECONDS_BETWEEN_LINES):
            self._printed, self._stage = now, progress.stage
            line = _described(progress, now - self._started)
            if is_live:
                self._draw(line, progress)
            else:
                click.echo(line, err=True)

    def close(self) -> None:
        if self._live is not None:
            self._live.close()
        self._live = None

    def _draw(self, line: str, progress: Progress) -> None:
        if self._live is None:
            columns, rows = shutil.get_terminal_size()
            self._live = tqdm(
                total=1, bar_format="{bar:12} {desc}", leave=False, ncols=columns - 1, nrows=rows
            )
        self._live.n = progress.done / progress.total if progress.total else 0
        self._live.set_description_str(line)


def _described(progress: Progress, seconds: float) -> str:
    count = f"{progress.done:,}/{progress.total:,}" if progress.total else ""
    spent = f"({tokens(progress.usage)})" if progress.usage.calls else ""
    return " ".join(filter(None, (f"[{seconds:.0f} s]", plain(progress.stage), count, spent)))
