"""Progress on standard error: a live bar on a terminal, and an occasional line elsewhere."""

import shutil
import sys
import time
from typing import NoReturn

import click
from tqdm import tqdm

from citewiki.core.records.progress import Progress
from citewiki.interfaces.cli.reports.spending import describe_usage
from citewiki.interfaces.cli.terminal import escape_controls

_SECONDS_BETWEEN_LINES = 5
_SECONDS_BETWEEN_DRAWS = 0.1


class ProgressDisplay:
    """Shows the progress that an operation reports."""

    def __init__(self) -> None:
        self._started_at = time.monotonic()
        self._shown_at = self._started_at
        self._shown_stage = ""
        self._bar: tqdm[NoReturn] | None = None

    def show(self, progress: Progress) -> None:
        now = time.monotonic()
        is_terminal = sys.stderr.isatty()
        if not self._is_due(progress, now, is_terminal=is_terminal):
            return
        self._shown_at = now
        self._shown_stage = progress.stage
        line = _describe_progress(progress, seconds=now - self._started_at)
        if is_terminal:
            self._draw_bar(line, progress)
        else:
            click.echo(line, err=True)

    def close(self) -> None:
        """Remove the bar. A later report draws a new one."""
        if self._bar is not None:
            self._bar.close()
        self._bar = None

    def _is_due(self, progress: Progress, now: float, *, is_terminal: bool) -> bool:
        """A terminal shows each new stage at once. A log does so only when the command starts to wait."""
        is_new_stage = progress.stage != self._shown_stage
        if is_new_stage and (is_terminal or progress.stage.startswith("Waiting")):
            return True
        interval = _SECONDS_BETWEEN_DRAWS if is_terminal else _SECONDS_BETWEEN_LINES
        return now - self._shown_at > interval

    def _draw_bar(self, line: str, progress: Progress) -> None:
        if self._bar is None:
            columns, rows = shutil.get_terminal_size()
            self._bar = tqdm(
                total=1, bar_format="{bar:12} {desc}", leave=False, ncols=columns - 1, nrows=rows
            )
        self._bar.n = progress.done / progress.total if progress.total else 0
        self._bar.set_description_str(line)


def _describe_progress(progress: Progress, *, seconds: float) -> str:
    parts = [f"[{seconds:.0f} s]"]
    if progress.stage:
        parts.append(escape_controls(progress.stage))
    if progress.total:
        parts.append(f"{progress.done:,}/{progress.total:,}")
    if progress.usage.calls:
        parts.append(f"({describe_usage(progress.usage)})")
    return " ".join(parts)
