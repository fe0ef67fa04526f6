"""`citewiki retract`: withdraw one claim."""

import click

from citewiki.interfaces.cli.options import note_option
from citewiki.interfaces.cli.reports.decisions import decision_lines
from citewiki.interfaces.cli.session import Session, command


@command("retract")
@click.argument("claim")
@click.option("--source", metavar="S", help="Name the source, if several have the same words.")
@note_option
def retract(session: Session, claim: str, source: str | None, note: str) -> None:
    """Withdraw a claim, with all that depends on it. Name it by its id or its words."""
    result = session.wiki.retract(claim, source=source, note=note)
    session.print_result(result, decision_lines(result))
