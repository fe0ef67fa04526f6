"""`citewiki mark`: record that a source is superseded or less trusted."""

import click

from citewiki.interfaces.cli.options import note_option
from citewiki.interfaces.cli.reports.decisions import decision_lines
from citewiki.interfaces.cli.session import Session, command


@command("mark")
@click.argument("source")
@click.option("--superseded", is_flag=True, help="The source is no longer in force.")
@click.option("--superseded-by", "by", metavar="SOURCE", help="This other source has replaced it.")
@click.option("--less-trusted", is_flag=True, help="A statement that rests on this source alone must say so.")
@click.option("--label", metavar="T", help='Mark it as less trusted, and cite it with a word like "rumour".')
@click.option("--lift", is_flag=True, help="Remove your marks from the source.")
@note_option
def mark(
    session: Session,
    source: str,
    superseded: bool,
    by: str | None,
    less_trusted: bool,
    label: str | None,
    lift: bool,
    note: str,
) -> None:
    """Mark a source as superseded or less trusted, or remove the mark."""
    standings: list[str | None] = []
    if superseded or by:
        standings.append("superseded")
    if less_trusted or label:
        standings.append("less-trusted")
    if lift:
        standings.append(None)
    if len(standings) != 1:
        raise click.UsageError("Give one of --superseded, --superseded-by, --less-trusted and --lift.")
    result = session.wiki.mark(source, standings[0], by=by, label=label or "", note=note)
    session.print_result(result, decision_lines(result, is_revoked=lift))
