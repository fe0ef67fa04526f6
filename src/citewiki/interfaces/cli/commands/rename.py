"""`citewiki rename`: give a page a new title."""

import click

from citewiki.interfaces.cli.options import note_option
from citewiki.interfaces.cli.reports.decisions import decision_lines
from citewiki.interfaces.cli.session import Session, command


@command("rename")
@click.argument("page")
@click.argument("title")
@note_option
def rename(session: Session, page: str, title: str, note: str) -> None:
    """Give a page a new title and path. Its old name and links still find it."""
    result = session.wiki.rename(page, title, note=note)
    session.print_result(result, decision_lines(result))
