"""`citewiki split`: separate two subjects that share a page."""

import click

from citewiki.interfaces.cli.options import note_option
from citewiki.interfaces.cli.reports.decisions import decision_lines
from citewiki.interfaces.cli.session import Session, command


@command("split")
@click.argument("page")
@click.argument("name")
@click.option(
    "--source", "sources", multiple=True, metavar="S", help="This source is about NAME. Repeatable."
)
@click.option(
    "--claim",
    "claims",
    multiple=True,
    metavar="C",
    help="This claim, named by its id or words, is about NAME. Repeatable.",
)
@note_option
def split(
    session: Session, page: str, name: str, sources: tuple[str, ...], claims: tuple[str, ...], note: str
) -> None:
    """Split a page that covers two subjects.

    NAME is one of the page's names, which gets a page of its own. If both subjects have the same name, NAME
    is a new name for the second, and --source or --claim say what moves to it.
    """
    result = session.wiki.split(page, name, sources=sources, claims=claims, note=note)
    session.print_result(result, decision_lines(result))
