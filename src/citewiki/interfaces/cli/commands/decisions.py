"""`citewiki decisions`: list what people have decided, or revoke a decision."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.app import ListByDefaultGroup, main
from citewiki.interfaces.cli.reports.decisions import decision_lines
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import dim, escape_controls, next_step, wrap
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.curate.decisions import DecisionInfo


@main.group("decisions", cls=ListByDefaultGroup)
def decisions_group() -> None:
    """List your merges, retractions and other decisions, or revoke one."""


@command("list", decisions_group)
def list_decisions(session: Session) -> None:
    """List the decisions, oldest first. `citewiki decisions` alone does this too."""
    decisions = session.wiki.decisions()
    session.print_result({"decisions": decisions}, _list_lines(decisions))


@command("revoke", decisions_group)
@click.argument("decision", metavar="ID")
def revoke(session: Session, decision: str) -> None:
    """Revoke a decision, whatever has happened since."""
    result = session.wiki.revoke(decision)
    session.print_result(result, decision_lines(result, is_revoked=True))


def _list_lines(decisions: list["DecisionInfo"]) -> Iterator[str]:
    for decision in decisions:
        date_and_author = " ".join(part for part in (decision.date, decision.by) if part)
        yield f"{dim(decision.id)}  {dim(date_and_author)}  {escape_controls(decision.summary)}"
        if decision.note:
            yield wrap(decision.note, prefix="  Note: ")
    yield counted(len(decisions), "decision")
    if decisions:
        yield next_step("to take one back, run `citewiki decisions revoke ID`.")
