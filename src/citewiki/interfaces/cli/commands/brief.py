"""`citewiki brief`: what an agent should know about a topic."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.reports.answers import indent_quote
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import bold, dim, labelled_lines, wrap

if TYPE_CHECKING:
    from citewiki.operations.memory.briefing import Briefing


@command("brief")
@click.argument("words", metavar="TOPIC", nargs=-1, required=True)
def brief(session: Session, words: tuple[str, ...]) -> None:
    """Show the current notes on a topic, its best quotes, and what is disputed."""
    briefing = session.wiki.brief(" ".join(words))
    session.print_result(briefing, _briefing_lines(briefing))


def _briefing_lines(briefing: "Briefing") -> Iterator[str]:
    for note in briefing.notes:
        yield bold(f"Note {note.id} by {note.author}, {note.date}")
        yield wrap(note.text, prefix="  ")
    shown_text = ""
    for quote in briefing.quotes:
        yield f"{bold(quote.credit)} {dim(quote.location)}"
        if quote.lead_in and quote.lead_in not in shown_text:
            yield wrap(quote.lead_in, prefix="  ")
        yield indent_quote(quote.marked(), prefix="  ")
        shown_text += f"{quote.lead_in} {quote.quote} "
    yield from labelled_lines("disputed", briefing.disputed)
    yield from labelled_lines("page", briefing.pages, "cyan")
    if briefing.left_out:
        yield dim(f"{briefing.left_out} more match, which `citewiki search` finds.")
    if not (briefing.notes or briefing.quotes):
        yield "The wiki has nothing on this."
