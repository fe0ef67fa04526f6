"""`citewiki steer`: a standing instruction for a page."""

import click

from citewiki.interfaces.cli.options import model_options
from citewiki.interfaces.cli.reports.outcomes import report_outcome
from citewiki.interfaces.cli.session import Session, command


@command("steer")
@click.argument("page")
@click.argument("instruction")
@click.option("--theme", is_flag=True, help="Start a theme, even if a page has a similar name.")
@model_options
def steer(session: Session, page: str, instruction: str, theme: bool) -> int:
    """Give a page a standing instruction, or start a theme.

    An empty instruction removes the one that the page has.
    """
    return report_outcome(session, session.wiki.steer(page, instruction, theme=theme))
