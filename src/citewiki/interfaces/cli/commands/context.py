"""`citewiki context`: cited material for another program's prompt."""

from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.options import filter_options
from citewiki.interfaces.cli.session import Session, command, show_help_if_asked
from citewiki.interfaces.cli.terminal import escape_controls, print_notes

if TYPE_CHECKING:
    from citewiki.operations.query.filters import Filters


@command("context", takes_free_text=True)
@click.argument("question")
@click.option(
    "--tokens",
    type=click.IntRange(1),
    default=2_000,
    show_default=True,
    metavar="N",
    help="Print at most N tokens.",
)
@filter_options
def context(session: Session, question: str, tokens: int, filters: "Filters") -> None:
    """Print the best cited material, for another program's prompt."""
    show_help_if_asked(question)
    result = session.wiki.context(question, tokens=tokens, filters=filters)
    session.print_result(result, [escape_controls(result.text)])
    if result.left_out and not result.citations:
        print_notes([f"No quote fits into {tokens} tokens."])
    print_notes(session.wiki.search_warnings)
