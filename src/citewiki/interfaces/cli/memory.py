"""`remember` and `brief`."""

import sys
from collections.abc import Iterator

import click

from citewiki.interfaces.cli.frame import Session, command
from citewiki.interfaces.cli.style import dim, plain, some, wrapped


@command("remember")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--title", default="", metavar="TEXT", help="By default, the first sentence.")
@click.option("--author", default="", envvar="CITEWIKI_AUTHOR", metavar="NAME", help="Who notes it (agent).")
@click.option("--replaces", metavar="NOTE", help="The id or title of a note that no longer holds.")
def remember(session: Session, words: tuple[str, ...], title: str, author: str, replaces: str | None) -> None:
    """File an agent's note of what was learned, tried or decided.

    TEXT is Markdown. For -, it is read from standard input.
    """
    from citewiki.text.decoding import decode_text

    text = decode_text(sys.stdin.buffer.read()) if words == ("-",) else " ".join(words)
    note = session.wiki.remember(text, title=title, author=author, replaces=replaces)

    def lines() -> Iterator[str]:
        yield plain(f"Noted as {note.id}, in {note.page}")
        if note.replaces:
            yield f"It replaces {note.replaces}."
        yield from some("note", note.warnings)

    session.finish(note, lines)


@command("brief")
@click.argument("words", metavar="TOPIC", nargs=-1, required=True)
def brief(session: Session, words: tuple[str, ...]) -> None:
    """Show the notes in force on a topic, its best quotes, and what is disputed."""
    found = session.wiki.brief(" ".join(words))

    def lines() -> Iterator[str]:
        for note in found.notes:
            yield plain(f"Note {note.id} by {note.author}, {note.date}", bold=True)
            yield wrapped(note.text, "  ")
        for quote in found.quotes:
            yield plain(quote.credit, bold=True) + dim(f" {quote.location}")
            yield wrapped(quote.marked(), "  ")
        yield from some("disputed", found.disputed)
        yield from some("page", found.pages, "cyan")
        if found.left_out:
            yield dim(f"{found.left_out} more match, which `citewiki search` finds.")
        if not (found.notes or found.quotes):
            yield "The wiki has nothing on this."

    session.finish(found, lines)
