"""A person's decisions on names, claims and sources."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.frame import ListsByDefault, Session, command, main
from citewiki.interfaces.cli.style import dim, next_step, page_changes, plain, some, wrapped
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.curate.decisions import Decided

_note = click.option("--note", default="", metavar="T", help="Your reason, for the log.")


@command("merge")
@click.argument("page", metavar="A")
@click.argument("into", metavar="B")
@_note
def merge(session: Session, page: str, into: str, note: str) -> None:
    """Make two pages one. B keeps its title and path, and links to A lead there."""
    _finish(session, session.wiki.merge(page, into, note=note))


@command("split")
@click.argument("page")
@click.argument("name")
@click.option("--source", "sources", multiple=True, metavar="S", help="A source that means NAME.")
@click.option("--claim", "claims", multiple=True, metavar="C", help="A claim that does, by id or words.")
@_note
def split(
    session: Session, page: str, name: str, sources: tuple[str, ...], claims: tuple[str, ...], note: str
) -> None:
    """Part a page that holds two things.

    NAME is one of the page's names, which gets a page of its own. Where one name means two things, NAME
    is a new name for the second, and --source or --claim, as often as needed, say what goes to it.
    """
    _finish(session, session.wiki.split(page, name, sources=sources, claims=claims, note=note))


@command("rename")
@click.argument("page")
@click.argument("title")
@_note
def rename(session: Session, page: str, title: str, note: str) -> None:
    """Give a page a new title and path. Its old name and links still find it."""
    _finish(session, session.wiki.rename(page, title, note=note))


@command("alias")
@click.argument("page")
@click.argument("name")
@_note
def alias(session: Session, page: str, name: str, note: str) -> None:
    """Give a page another name, and gather the mentions of that name."""
    _finish(session, session.wiki.alias(page, name, note=note))


@command("retract")
@click.argument("claim")
@click.option("--source", metavar="S", help="The source, where several have the words.")
@_note
def retract(session: Session, claim: str, source: str | None, note: str) -> None:
    """Take a claim out, with all that rests on it. Name it by its id or its words."""
    _finish(session, session.wiki.retract(claim, source=source, note=note))


@command("mark")
@click.argument("source")
@click.option("--superseded", is_flag=True, help="It is no longer in force.")
@click.option("--superseded-by", "by", metavar="SOURCE", help="This other source has replaced it.")
@click.option("--less-trusted", is_flag=True, help="What rests on it alone must say so.")
@click.option("--label", metavar="T", help='Less trusted, with a word that citations show: "rumour".')
@click.option("--lift", is_flag=True, help="Take your marks off it.")
@_note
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
    """Mark a source as superseded or less trusted, or lift the mark."""
    asked = {"superseded": superseded or by, "less-trusted": less_trusted or label, "lift": lift}
    marks = [name for name, given in asked.items() if given]
    if len(marks) != 1:
        raise click.UsageError("Give one of --superseded, --superseded-by, --less-trusted and --lift.")
    decided = session.wiki.mark(source, None if lift else marks[0], by=by, label=label or "", note=note)
    _finish(session, decided, is_taken_back=lift)


@main.group("decisions", cls=ListsByDefault)
def decisions() -> None:
    """List your merges, retractions and other decisions, or take one back."""


@command("list", decisions)
def list_decisions(session: Session) -> None:
    """List the decisions, oldest first. `citewiki decisions` alone does this too."""
    found = session.wiki.decisions()

    def lines() -> Iterator[str]:
        for own in found:
            yield f"{dim(own.id)}  {dim(' '.join(filter(None, (own.date, own.by))))}  {plain(own.summary)}"
            if own.note:
                yield wrapped(own.note, "  Note: ")
        yield counted(len(found), "decision")
        if found:
            yield next_step("citewiki decisions revoke ID takes one back")

    session.finish({"decisions": found}, lines)


@command("revoke", decisions)
@click.argument("decision", metavar="ID")
def revoke(session: Session, decision: str) -> None:
    """Take a decision back, whatever has happened since."""
    _finish(session, session.wiki.revoke(decision), is_taken_back=True)


def _finish(session: Session, decided: "Decided", *, is_taken_back: bool = False) -> None:
    def lines() -> Iterator[str]:
        if decision := decided.decision:
            yield plain(f"{'Taken back: ' * is_taken_back}{decision.summary}.") + dim(f"  {decision.id}")
        yield from some("note", decided.warnings)
        yield page_changes(decided.pages)
        if decided.page:
            yield next_step(f"citewiki show {decided.page!r}")

    session.finish(decided, lines)
