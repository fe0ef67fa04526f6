"""Progress on standard error: one live line on a terminal, and an occasional line elsewhere."""

import sys
import time
from typing import TYPE_CHECKING

import click

from citewiki.cli.style import plain, tokens
from citewiki.records.progress import Progress

if TYPE_CHECKING:
    import rich.progress

_SECONDS_BETWEEN_LINES = 5


class Meter:
    def __init__(self) -> None:
        self._started = self._printed = time.monotonic()
        self._live: rich.progress.Progress | None = None

    def show(self, progress: Progress) -> None:
        count = f"{progress.done:,}/{progress.total:,}" if progress.total else ""
        spent = tokens(progress.usage) if progress.usage.calls else ""
        if sys.stderr.isatty():
            live = self._live = self._live or _start_live()
            live.tasks[0].total, live.tasks[0].finished_time = progress.total or None, None
            live.update(
                live.task_ids[0],
                description=plain(progress.stage),
                completed=progress.done,
                count=count,
                spent=spent,
            )
        elif time.monotonic() - self._printed > _SECONDS_BETWEEN_LINES or progress.stage.startswith(
            "Waiting"
        ):
            self._printed = time.monotonic()
            elapsed = f"[{self._printed - self._started:.0f} s]"
            click.echo(" ".join(filter(None, (elapsed, plain(progress.stage), count, spent))), err=True)

    def close(self) -> None:
        if self._live:
            self._live.stop()
        self._live = None


def _start_live() -> "rich.progress.Progress":
    from rich import console, progress

    live = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(20),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[spent]}"),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    live.add_task("", total=None, count="", spent="")
    live.start()
    return live
