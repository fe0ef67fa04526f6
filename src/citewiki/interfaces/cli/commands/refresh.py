"""`citewiki refresh`: bring stale sources and pages up to date."""

import click

from citewiki.interfaces.cli.options import Price, cost_options, model_options, password_option
from citewiki.interfaces.cli.reports.outcomes import report_outcome
from citewiki.interfaces.cli.session import Session, command


@command("refresh")
@click.option(
    "--allow",
    metavar="PLACE",
    multiple=True,
    help="Follow the sources that came from this file, folder or address outside the vault, from now on.",
)
@password_option
@cost_options
@model_options
def refresh(
    session: Session, allow: tuple[str, ...], password: str, max_cost: float | None, price: Price | None
) -> int:
    """Redo what is stale after a change of source, converter, schema or model."""
    outcome = session.wiki.refresh(max_cost=max_cost, price=price, allow=allow, password=password)
    return report_outcome(session, outcome)
