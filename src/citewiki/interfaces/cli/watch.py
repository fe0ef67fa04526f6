"""`watch`."""

import signal
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from citewiki.interfaces.cli import outcomes
from citewiki.interfaces.cli.frame import DONE, PENDING, Session, command, model_options
from citewiki.interfaces.cli.ingest import ingest_lines
from citewiki.interfaces.cli.style import plain

if TYPE_CHECKING:
    from citewiki.operations.ingest.results import Ingested


@command("watch")
@click.argument("folders", metavar="[FOLDER]...", nargs=-1)
@click.option(
    "--settle",
    type=click.FloatRange(0, min_open=True),
    default=2,
    metavar="SECONDS",
    help="How long a file must stay unchanged before it is read (2).",
)
@outcomes.cost_options
@model_options
def watch(session: Session, folders: tuple[str, ...], **options: Any) -> int:
    """Ingest what lands in raw/, or in other folders, until stopped."""
    batches: list[Ingested] = []
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            landings = session.wiki.watch(*folders, **options)
            click.echo(plain(f"Watching {', '.join(folders) or 'for sources'}. Ctrl-C stops."), err=True)
            for batch in landings:
                batches.append(batch)
                session.end_progress()
                click.echo("\n".join(ingest_lines(batch)), err=session.as_json)
    finally:
        signal.signal(signal.SIGTERM, before)
    session.finish({"batches": batches}, lambda: [_summary(batches)])
    return PENDING if batches and batches[-1].pending == "cost" else DONE


def _summary(batches: list["Ingested"]) -> str:
    last = {source.origin: source.state for batch in batches for source in batch.sources}
    counts = ", ".join(f"{count:,} {state}" for state, count in sorted(Counter(last.values()).items()))
    dollars = sum(batch.dollars or 0 for batch in batches)
    unpriced_calls = sum(batch.unpriced_calls for batch in batches)
    spent = f" Spent: {outcomes.money(dollars, unpriced_calls)}." if dollars else ""
    return f"Stopped. Sources in this run: {counts or 'none'}.{spent}"
