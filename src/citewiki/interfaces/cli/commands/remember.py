"""`citewiki remember`: save an agent's note."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import escape_controls, note_lines

if TYPE_CHECKING:
    from citewiki.operations.memory.notes import Remembered


@command("remember")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option(
    "--title", default="", metavar="TEXT", help="Set the title. By default it is the first sentence."
)
@click.option(
    "--author",
    default="",
    envvar="CITEWIKI_AUTHOR",
    metavar="NAME",
    help='Name the author. By default it is "agent".',
)
@click.option("--replaces", metavar="NOTE", help="Replace the outdated note with this id or title.")
def remember(session: Session, words: tuple[str, ...], title: str, author: str, replaces: str | None) -> None:
    """Save an agent's note of what was learned, tried or decided.

    TEXT is Markdown. If it is -, the note is read from standard input.
    """
    from citewiki.text.decoding import decode_text

    text = decode_text(sys.stdin.buffer.read()) if words == ("-",) else " ".join(words)
    note = session.wiki.remember(text, title=title, author=author, replaces=replaces)
    session.print_result(note, _result_lines(note))


def _result_lines(note: "Remembered") -> Iterator[str]:
    yield escape_controls(f"Noted as {note.id}, in {note.page}")
    if note.replaces:
        yield f"It replaces {note.replaces}."
    yield from note_lines(note.warnings)
