"""`ingest`."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.cli.frame import DONE, FAILED, PENDING, Session, command, model_options
from citewiki.cli.style import counted, dim, next_step, page_changes, plain, some, tokens

if TYPE_CHECKING:
    from citewiki.ingest.results import Ingested


@command("ingest")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--focus", metavar="TEXT", help="What to read these sources for.")
@click.option("--note", metavar="TEXT", help="Your own note, shown on each source's page.")
@model_options
def ingest(session: Session, paths: tuple[str, ...], focus: str | None, note: str | None) -> int:
    """Add files or folders, or else what changed in raw/."""
    result = session.wiki.ingest(*paths, focus=focus, note=note)
    session.finish(result, lambda: report(result))
    return exit_status(result)


def exit_status(result: "Ingested") -> int:
    return FAILED if result.count("failed") else PENDING if result.count("pending") else DONE


def report(result: "Ingested") -> Iterator[str]:
    landed = [source for source in result.sources if source.state in ("added", "updated")]
    for source in landed if len(landed) <= 5 else ():
        share = dim(f"({source.filed} of {counted(source.sentences, 'sentence')} filed)")
        yield f"{click.style(source.state, fg='green')} {plain(source.title or source.origin)} {share}"
    for source in result.sources:
        if source.error:
            yield f"{click.style('failed', fg='red')} {plain(source.error)} {dim(f'({source.origin})')}"
    yield from some("skipped", [f"{skipped.origin}: {skipped.reason}" for skipped in result.skipped])
    notes = [f"{source.title}: {warning}" for source in result.sources for warning in source.warnings]
    yield from some("note", [*result.warnings, *notes])
    yield from some("left out", [f"“{own.text}” ({own.reason})" for own in result.left_out])
    states = Counter(source.state for source in result.sources)
    counts = [f"{count:,} {state}" for state, count in sorted(states.items())]
    yield f"Sources: {', '.join(counts) or 'none found'}. {page_changes(result.pages)}"
    if result.usage.calls:
        yield plain(f"{result.model}: {tokens(result.usage)}.")
    if landed and result.model == "builtin":
        yield dim("No language model is chosen, so pages only quote. For prose, see --model in `ingest -h`.")
    if result.count("pending"):
        yield next_step("citewiki tasks next")
    elif landed:
        yield next_step('open wiki/index.md, or ask with citewiki query "…"')
    elif not result.sources:
        yield next_step("put files in raw/, or name them: citewiki ingest FILE_OR_FOLDER")
