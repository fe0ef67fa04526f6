"""`citewiki alias`: give a page another name."""

import click

from citewiki.interfaces.cli.options import note_option
from citewiki.interfaces.cli.reports.decisions import decision_lines
from citewiki.interfaces.cli.session import Session, command


@command("alias")
@click.argument("page")
@click.argument("name")
@note_option
def alias(session: Session, page: str, name: str, note: str) -> None:
    """Give a page another name, and collect the mentions of that name."""
    result = session.wiki.alias(page, name, note=note)
    session.print_result(result, decision_lines(result))
