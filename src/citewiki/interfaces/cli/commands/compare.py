"""`citewiki compare`: a page that compares two subjects or sources."""

import click

from citewiki.interfaces.cli.options import model_options
from citewiki.interfaces.cli.reports.outcomes import report_outcome
from citewiki.interfaces.cli.session import Session, command


@command("compare")
@click.argument("one", metavar="A")
@click.argument("other", metavar="B")
@model_options
def compare(session: Session, one: str, other: str) -> int:
    """Create a page that compares two subjects or sources, and keep it up to date."""
    return report_outcome(session, session.wiki.compare(one, other))
