"""`citewiki merge`: join two pages that cover one subject."""

import click

from citewiki.interfaces.cli.options import note_option
from citewiki.interfaces.cli.reports.decisions import decision_lines
from citewiki.interfaces.cli.session import Session, command


@command("merge")
@click.argument("page", metavar="A")
@click.argument("into", metavar="B")
@note_option
def merge(session: Session, page: str, into: str, note: str) -> None:
    """Merge page A into page B. B keeps its title and path, and links to A lead there."""
    result = session.wiki.merge(page, into, note=note)
    session.print_result(result, decision_lines(result))
