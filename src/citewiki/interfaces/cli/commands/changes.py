"""`citewiki changes`: the wiki's history."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.reports.changes import change_headline
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import dim, wrap
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.digest.results import Changes


@command("changes")
@click.option("--since", metavar="DATE", help="Start at a date, a time, today, yesterday or a span like 7d.")
@click.option("--page", metavar="P", help="List only the history of this page.")
@click.option(
    "--limit", type=click.IntRange(1), default=50, show_default=True, metavar="N", help="List at most N."
)
def changes(session: Session, since: str | None, page: str | None, limit: int) -> None:
    """List what changed in the wiki, newest first."""
    result = session.wiki.changes(since, page=page, limit=limit)
    session.print_result(result, _change_lines(result))


def _change_lines(result: "Changes") -> Iterator[str]:
    from citewiki.operations.digest.times import format_local_time

    for change in result.changes:
        time = format_local_time(change.time, "%Y-%m-%d %H:%M")
        yield f"{dim(time)}  {change_headline(change)}"
        yield wrap(change.reason, prefix="  ")
        if change.link:
            yield dim(f"  {change.link}")
    total = counted(len(result.changes), "change")
    yield f"{total}. There are more: raise --limit." if result.more else total
