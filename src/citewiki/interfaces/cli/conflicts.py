"""`conflicts`: where sources disagree, and deciding it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, get_args

import click

from citewiki.core.records.conflicts import State
from citewiki.interfaces.cli.frame import ListsByDefault, Session, command, main
from citewiki.interfaces.cli.style import dim, next_step, plain, wrapped
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.curate.conflicts import ConflictInfo, SideInfo


@main.group("conflicts", cls=ListsByDefault)
def conflicts() -> None:
    """List where sources disagree, or settle or dismiss a conflict."""


@command("list", conflicts)
@click.option("--state", type=click.Choice(get_args(State)), help="Only those in this state.")
@click.option(
    "--candidates", is_flag=True, help="Every group of close quotes, in conflict or not (experimental)."
)
def list_conflicts(session: Session, state: str | None, candidates: bool) -> None:
    """List the conflicts. `citewiki conflicts` alone does this too."""
    found = [own for own in session.wiki.conflicts(candidates=candidates) if state in (None, own.state)]

    def lines() -> Iterator[str]:
        for conflict in found:
            yield from (*_described(conflict), "")
        yield counted(len(found), "group" if candidates else "conflict")
        if any(conflict.state in ("possible", "open") for conflict in found):
            yield next_step("citewiki conflicts settle ID --keep SOURCE, or citewiki conflicts dismiss ID")

    session.finish({"conflicts": found}, lines)


@command("settle", conflicts)
@click.argument("conflict", metavar="ID")
@click.option("--keep", metavar="SOURCE", help="A source that gives the right answer, or that answer's id.")
@click.option("--note", default="", metavar="T", help="Your reason, which the list of conflicts shows.")
def settle(session: Session, conflict: str, keep: str | None, note: str) -> None:
    """Decide a conflict. Later ingests leave your decision alone."""
    settled = session.wiki.settle(conflict, keep=keep, note=note)
    session.finish(settled, lambda: _described(settled))


@command("dismiss", conflicts)
@click.argument("conflict", metavar="ID")
@click.option("--note", default="", metavar="T", help="Your reason.")
def dismiss(session: Session, conflict: str, note: str) -> None:
    """Say that the quotes do not conflict. It is not raised again."""
    dismissed = session.wiki.dismiss(conflict, note=note)
    session.finish(dismissed, lambda: _described(dismissed))


def _described(conflict: "ConflictInfo") -> Iterator[str]:
    yield f"{dim(conflict.id)}  {plain(conflict.state, fg='yellow')}  {plain(conflict.question, bold=True)}"
    for number, answer in enumerate(conflict.answers, 1):
        yield f"  Answer {number}  {dim(answer.id)}" + plain("  holds", fg="green") * answer.holds
        yield from _quoted(answer.sides)
    if not conflict.answers:
        yield from _quoted(conflict.sides)
    if conflict.note:
        yield wrapped(conflict.note, "  Note: ")


def _quoted(sides: "list[SideInfo]") -> Iterator[str]:
    for side in sides:
        yield wrapped(f"“{side.quote}”", "    ", "     ")
        about = ", ".join(filter(None, (side.title, side.date, side.standing)))
        yield dim(f"      {about}  {side.origin}")
