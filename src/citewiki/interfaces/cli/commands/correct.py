"""`citewiki correct`: change a page by instruction, after a look at the diff."""

import functools
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.exit_status import outcome_status
from citewiki.interfaces.cli.options import model_options
from citewiki.interfaces.cli.reports.outcomes import describe_page_changes, outcome_lines, show_page_advice
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import diff_lines, labelled_lines

if TYPE_CHECKING:
    from citewiki.operations.correct.run import Corrected


@command("correct")
@click.argument("page")
@click.argument("instruction")
@click.option("--dry-run", is_flag=True, help="Only show the diff. A later run applies it with no new call.")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@model_options
def correct(session: Session, page: str, instruction: str, dry_run: bool, yes: bool) -> int:
    """Have a model correct a page. Later ingests respect the correction."""
    is_interactive = sys.stdin.isatty() and not (yes or dry_run or session.as_json)
    approve = functools.partial(_confirm_diff, session) if is_interactive else None
    result = session.wiki.correct(page, instruction, dry_run=dry_run, approve=approve)
    session.print_result(result, _result_lines(result, is_interactive=is_interactive, dry_run=dry_run))
    return outcome_status(result)


def _confirm_diff(session: Session, proposed: "Corrected") -> bool:
    session.end_progress()
    left_out = [f"“{passage.text}” ({passage.reason})" for passage in proposed.left_out]
    click.echo("\n".join([*diff_lines(proposed.diff), *labelled_lines("left out", left_out)]))
    return click.confirm("Apply this?")


def _result_lines(result: "Corrected", *, is_interactive: bool, dry_run: bool) -> Iterator[str]:
    if not is_interactive:
        yield from diff_lines(result.diff)
    advice = ""
    if result.applied:
        summary = describe_page_changes(result.pages)
        advice = show_page_advice(result.page)
    elif result.proposals:
        summary = "No page changed yet."
    elif result.pending:
        summary = "The correction waits for your agent."
        if is_interactive or dry_run:
            summary += " Once it has replied, run this again to see the diff."
    elif result.diff:
        summary = "No page changed."
        if dry_run:
            advice = "run it without --dry-run to apply this."
    else:
        summary = "The model gave no change that the claims support."
        advice = "to take a quote out, use `citewiki retract`."
    yield from outcome_lines(result, summary, advice=advice)
