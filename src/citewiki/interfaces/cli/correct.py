"""`correct`: change a page by instruction, after a look at the diff."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.frame import Session, command, model_options
from citewiki.interfaces.cli.outcomes import exit_status, tell
from citewiki.interfaces.cli.style import page_changes, plain, some

if TYPE_CHECKING:
    from citewiki.operations.refresh.correct import Corrected


@command("correct")
@click.argument("page")
@click.argument("instruction")
@click.option("--dry-run", is_flag=True, help="Only show the diff. A later run applies it with no new call.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@model_options
def correct(session: Session, page: str, instruction: str, dry_run: bool, yes: bool) -> int:
    """Have a model correct a page. Later ingests keep to the correction."""
    asks = sys.stdin.isatty() and not (yes or dry_run or session.as_json)

    def approve(proposed: "Corrected") -> bool:
        session.end_progress()
        refused = some("left out", [f"“{own.text}” ({own.reason})" for own in proposed.left_out])
        click.echo("\n".join([*_coloured(proposed.diff), *refused]))
        return click.confirm("Apply this?")

    result = session.wiki.correct(page, instruction, dry_run=dry_run, approve=approve if asks else None)

    def lines() -> Iterator[str]:
        yield from _coloured("" if asks else result.diff)
        if result.applied:
            yield from tell(result, page_changes(result.pages), f"citewiki show {result.page!r}")
        elif result.proposals:
            yield from tell(result, "No page changed yet.", "")
        elif result.pending:
            again = " Once it has replied, run this again to see the diff." * (asks or dry_run)
            yield from tell(result, f"The correction waits for your agent.{again}", "")
        elif result.diff:
            yield from tell(result, "No page changed.", "run it without --dry-run to apply this" * dry_run)
        else:
            instead = "to take a quote out, use citewiki retract"
            yield from tell(result, "The model gave no change that the claims bear out.", instead)

    session.finish(result, lines)
    return exit_status(result)


def _coloured(diff: str) -> Iterator[str]:
    return (
        plain(line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1])) for line in diff.splitlines()
    )
