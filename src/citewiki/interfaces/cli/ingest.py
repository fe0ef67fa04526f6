"""`ingest`."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from citewiki.interfaces.cli import outcomes
from citewiki.interfaces.cli.frame import FAILED, Session, command, model_options
from citewiki.interfaces.cli.style import dim, next_step, page_changes, plain, some
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.ingest.results import Ingested

_LISTED_SOURCES = 5


@command("ingest")
@click.argument("paths", metavar="[PATH or URL]...", nargs=-1)
@click.option("--focus", metavar="TEXT", help="What to read these sources for.")
@click.option("--note", metavar="TEXT", help="Your own note, shown on each source's page.")
@click.option("--access", metavar="GROUP", help="Close these sources to all other users. Experimental.")
@click.option(
    "--mask/--no-mask",
    default=None,
    help="Replace personal data before any text goes to a model or an agent.",
)
@click.option(
    "--local-only/--no-local-only",
    default=None,
    help="Send these sources to no model but one on this machine.",
)
@click.option("--password", default="", envvar="CITEWIKI_PASSWORD", help="Of locked PDF and ZIP files.")
@click.option("--encoding", metavar="NAME", help="Of text files that are not Unicode, such as windows-1250.")
@click.option("--read-images", is_flag=True, help="Also OCR the images inside documents.")
@click.option("--again", is_flag=True, help="Convert unchanged files too, as after installing OCR.")
@click.option(
    "--fetch-timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=120,
    metavar="SECONDS",
    help="The longest that fetching one address may take (120).",
)
@click.option(
    "--scheduler", metavar="ADDRESS", help="Convert, read and embed on the workers of this Dask scheduler."
)
@click.option("--dry-run", is_flag=True, help="Estimate calls, tokens and money, and change nothing.")
@outcomes.cost_options
@model_options
def ingest(session: Session, paths: tuple[str, ...], **options: Any) -> int:
    """Add files, folders or web addresses, or else what changed in raw/."""
    result = session.wiki.ingest(*paths, **options)
    session.finish(result, lambda: report(result))
    return exit_status(result)


def exit_status(result: "Ingested") -> int:
    return FAILED if result.count("failed") else outcomes.exit_status(result)


def report(result: "Ingested") -> Iterator[str]:
    landed = [source for source in result.sources if source.state in ("added", "updated")]
    for source in landed if len(landed) <= _LISTED_SOURCES and not result.dry_run else ():
        share = dim(f"({source.filed} of {counted(source.sentences, 'sentence')} filed)")
        yield f"{click.style(source.state, fg='green')} {plain(source.title or source.origin)} {share}"
    for source in result.sources:
        if source.error:
            yield f"{click.style('failed', fg='red')} {plain(source.error)} {dim(f'({source.origin})')}"
    yield from some("skipped", [f"{skipped.origin}: {skipped.reason}" for skipped in result.skipped])
    yield from some("note", [f"{own.title}: {warning}" for own in result.sources for warning in own.warnings])
    if result.dry_run:
        yield from some("note", result.warnings)
        price = (
            " Its price is not known: give --price." if result.dollars is None and result.usage.calls else ""
        )
        yield f"Dry run, nothing changed. {counted(len(landed), 'source')} would be read."
        yield plain(f"Estimate for {result.model}: {outcomes.spending(result)}.{price}")
    else:
        yield from outcomes.tell(result, _summary(result), _next_step(result))


def ingest_lines(ingested: "Ingested") -> Iterator[str]:
    """What `ingest` prints. Its next step is left out, unless work waits for it."""
    return (line for line in report(ingested) if ingested.pending or not line.startswith(next_step("")))


def _summary(result: "Ingested") -> str:
    states = Counter(source.state for source in result.sources)
    counts = ", ".join(f"{count:,} {state}" for state, count in sorted(states.items()))
    summary = f"Sources: {counts or 'none new'}. {page_changes(result.pages)}"
    landed = [source for source in result.sources if source.state in ("added", "updated")]
    if len(landed) > _LISTED_SOURCES:
        filed, sentences = sum(own.filed for own in landed), sum(own.sentences for own in landed)
        summary += f"\n{filed:,} of {sentences:,} sentences are filed under subjects. All can be searched."
    if landed and result.model == "builtin":
        summary += "\n" + dim(
            "No language model is chosen, so pages only quote. For prose, see --model in `ingest -h`."
        )
    return summary


def _next_step(result: "Ingested") -> str:
    if result.pages.created or result.pages.updated:
        return 'open the overview, or ask with citewiki query "…"'
    return "" if result.sources else "put files in raw/, or name them: citewiki ingest FILE_OR_FOLDER"
