"""`citewiki chat`: a conversation with the wiki."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.core.errors import CitewikiError
from citewiki.interfaces.cli.options import budget_option, filter_options, model_options
from citewiki.interfaces.cli.reports.answers import answer_lines
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import dim, escape_controls, print_notes

if TYPE_CHECKING:
    from citewiki.operations.query.chat import Chat
    from citewiki.operations.query.filters import Filters
    from citewiki.operations.query.results import Answer

_CHAT_HELP = "/save [N] saves the last answer or the Nth, /new changes the subject, and /quit ends the chat."


@command("chat")
@budget_option
@filter_options
@model_options
def chat(session: Session, budget: int | None, filters: "Filters") -> None:
    """Ask one question after another, each on its own line."""
    conversation = session.wiki.chat(filters=filters, budget=budget)
    for line in _read_lines():
        if line in ("/quit", "/exit"):
            break
        try:
            _handle_line(session, conversation, line)
        except CitewikiError as error:
            print_notes([str(error)])
    session.print_result({"answers": conversation.answers})
    print_notes(session.wiki.search_warnings)


def _read_lines() -> Iterator[str]:
    """Yield the lines that the user types or pipes in, until the input ends."""
    from citewiki.text.decoding import decode_text

    if not sys.stdin.isatty():
        for raw_line in sys.stdin.buffer:
            line = decode_text(raw_line).strip()
            if line:
                yield line
        return
    click.echo(dim(_CHAT_HELP), err=True)
    while True:
        try:
            yield click.prompt("\n>", prompt_suffix=" ", err=True).strip()
        except click.Abort:
            return


def _handle_line(session: Session, conversation: "Chat", line: str) -> None:
    match line.split():
        case ["/new"]:
            conversation.change_subject()
        case ["/save"]:
            _report_saved(session, conversation.save())
        case ["/save", number] if number.isdecimal():
            _report_saved(session, conversation.save(int(number)))
        case [word, *_] if word.startswith("/") and word[1:].isalpha():
            print_notes([_CHAT_HELP])
        case _:
            _ask(session, conversation, line)


def _report_saved(session: Session, answer: "Answer") -> None:
    session.end_progress()
    # If saving waits for a reviewer, the answer's last warning says so.
    message = answer.warnings[-1] if answer.proposal else f"Saved as {answer.page}"
    click.echo(escape_controls(message), err=True)


def _ask(session: Session, conversation: "Chat", question: str) -> None:
    answer = conversation.ask(question)
    session.end_progress()
    if session.as_json:
        return
    click.echo(dim(f"Question {len(conversation.answers)}"))
    for line in answer_lines(answer):
        click.echo(line)
    click.echo()
    # The warnings about search are the same for every answer, so they are printed once, at the end.
    print_notes(warning for warning in answer.warnings if warning not in session.wiki.search_warnings)
