"""`search`, `query`, `context` and `chat`."""

import functools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

import click

from citewiki.core.errors import CitewikiError
from citewiki.interfaces.cli.answers import hit_lines, tell_answer, tell_notes
from citewiki.interfaces.cli.batch import batch_option, one_of, read_batch
from citewiki.interfaces.cli.frame import DONE, PENDING, Command, Session, command, model_options, print_json
from citewiki.interfaces.cli.style import dim, plain, tokens

if TYPE_CHECKING:
    from citewiki.operations.query.chat import Chat
    from citewiki.operations.query.filters import Filters
    from citewiki.operations.query.results import Answer, Format

_CHAT_HELP = "/save [N] files the last answer or the Nth, /new changes the subject, /quit ends."
_TEXT_MAY_START_WITH_A_DASH = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def filter_options(function: Command) -> Command:
    @functools.wraps(function)
    def run(session: Session, **arguments: Any) -> int | None:
        from citewiki.operations.query.filters import Filters

        given = {key: arguments.pop(key) for key in ("type", "tag", "sources", "since", "until")}
        return function(session, filters=Filters(**given), **arguments)

    for option in (
        click.option(
            "--until", default="", metavar="DATE", help="Only sources up to this year, month or day."
        ),
        click.option(
            "--since", default="", metavar="DATE", help="Only sources from this year, month or day on."
        ),
        click.option("--source", "sources", multiple=True, metavar="S", help="Only this source. Repeatable."),
        click.option("--tag", default="", metavar="TAG", help="Only what is on pages with this tag."),
        click.option("--type", default="", metavar="T", help="Only what is on pages of this type."),
    ):
        option(run)
    return run


@command("search")
@click.argument("words", metavar="[Q]", required=False)
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=10, metavar="N")
@click.option("--by", type=click.Choice(["source"]), help="One hit for each source.")
@batch_option('{"query": …}')
@filter_options
def search(
    session: Session,
    words: str | None,
    limit: int,
    by: Literal["source"] | None,
    batch: BinaryIO | None,
    filters: "Filters",
) -> None:
    """Find sentences in the sources and on the pages."""
    words = one_of(_unless_help(words), batch, "query")
    if batch:
        for row in read_batch(batch, "query"):
            print_json({"hits": session.wiki.search(row["query"], limit=limit, by=by, filters=filters)})
    else:
        hits = session.wiki.search(words, limit=limit, by=by, filters=filters)
        session.finish({"hits": hits, "warnings": session.wiki.search_warnings}, lambda: hit_lines(hits))
    if batch or not session.as_json:
        tell_notes(session.wiki.search_warnings)


@command("query")
@click.argument("question", metavar="[Q]", required=False)
@click.option("--save", is_flag=True, help="File the answer under wiki/queries/.")
@click.option("--format", "form", type=click.Choice(["text", "table", "slides", "chart"]), default="text")
@click.option(
    "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write the Markdown or the chart here."
)
@batch_option('{"query": …}')
@filter_options
@model_options
def query(
    session: Session,
    question: str | None,
    save: bool,
    form: "Format",
    output: Path | None,
    batch: BinaryIO | None,
    filters: "Filters",
) -> int:
    """Answer a question from the sources, with quotes."""
    question = one_of(_unless_help(question), batch, "question")
    if batch and output:
        raise click.UsageError("--output takes one answer, so it does not go with --batch.")
    if batch:
        status = DONE
        for row in read_batch(batch, "query"):
            print_json(answer := session.wiki.query(row["query"], save=save, format=form, filters=filters))
            status = PENDING if answer.proposal or answer.pending else status
        return status
    if output:
        from citewiki.operations.export.run import guard_vault

        guard_vault(session.wiki.root, output := output.expanduser().resolve())
    answer = session.wiki.query(question, save=save, format=form, filters=filters)
    if output:
        _write_output(session.wiki.root, answer, output, is_chart=form == "chart")
    as_markdown = answer.statements and form in ("table", "slides") and not output
    session.finish(answer, lambda: [plain(answer.markdown.rstrip())] if as_markdown else tell_answer(answer))
    if not session.as_json:
        _tell_outcome(session, answer)
    return PENDING if answer.proposal or answer.pending else DONE


@command("context")
@click.argument("question")
@click.option(
    "--tokens", type=click.IntRange(1), default=2_000, metavar="N", help="The budget.", show_default=True
)
@filter_options
def context(session: Session, question: str, tokens: int, filters: "Filters") -> None:
    """Print the best cited material, for another program's prompt."""
    _unless_help(question)
    found = session.wiki.context(question, tokens=tokens, filters=filters)
    session.finish(found, lambda: [plain(found.text)])
    too_small = [f"No quote fits into {tokens} tokens."] if found.left_out and not found.citations else []
    tell_notes([*too_small, *session.wiki.search_warnings])


@command("chat")
@filter_options
@model_options
def chat(session: Session, filters: "Filters") -> None:
    """Ask one question after another, a line each."""
    talk = session.wiki.chat(filters=filters)
    for line in _typed_lines():
        if line in ("/quit", "/exit"):
            break
        try:
            _take(session, talk, line)
        except CitewikiError as error:
            tell_notes([str(error)])
    session.finish({"answers": talk.answers}, tuple)
    tell_notes(session.wiki.search_warnings)


def _write_output(root: Path, answer: "Answer", output: Path, *, is_chart: bool) -> None:
    if answer.pending:
        answer.warnings.append(f"Run this command again after the last task, to write {output}.")
        return
    if not (answer.image if is_chart else answer.statements):
        answer.warnings.append(f"Nothing was written to {output}.")
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes((root / answer.image).read_bytes() if answer.image else answer.markdown.encode())
    answer.image = answer.image and str(output)


def _unless_help(text: str | None) -> str | None:
    """-h is no option of these commands, since click would find it inside a query such as "-height"."""
    if text == "-h":
        running = click.get_current_context()
        click.echo(running.get_help())
        running.exit()
    return text


def _typed_lines() -> Iterator[str]:
    from citewiki.text.decoding import decode_text

    if not sys.stdin.isatty():
        yield from filter(None, (decode_text(line).strip() for line in sys.stdin.buffer))
        return
    click.echo(dim(_CHAT_HELP), err=True)
    while True:
        try:
            yield click.prompt("\n>", prompt_suffix=" ", err=True).strip()
        except click.Abort:
            return


def _take(session: Session, talk: "Chat", line: str) -> None:
    match line.split():
        case ["/new"]:
            talk.change_subject()
        case ["/save", *number] if len(number) < 2 and all(map(str.isdecimal, number)):
            saved = talk.save(*map(int, number))
            session.end_progress()
            click.echo(plain(saved.warnings[-1] if saved.proposal else f"Saved as {saved.page}"), err=True)
        case [word, *_] if word.startswith("/") and word[1:].isalpha():
            tell_notes([_CHAT_HELP])
        case _:
            answer = talk.ask(line)
            session.end_progress()
            if not session.as_json:
                click.echo("\n".join([dim(f"Answer {len(talk.answers)}"), *tell_answer(answer), ""]))
                tell_notes([own for own in answer.warnings if own not in session.wiki.search_warnings])


def _tell_outcome(session: Session, answer: "Answer") -> None:
    """On standard error, so that slides and tables can be piped."""
    tell_notes(answer.warnings)
    if answer.usage.calls:
        click.echo(dim(f"{answer.model}: {tokens(answer.usage)}."), err=True)
    if answer.image:
        click.echo(plain(f"Chart: {session.wiki.root / answer.image}"), err=True)
    if answer.page:
        click.echo(plain(f"Saved as {answer.page}"), err=True)


for _asking in (search, query, context):
    _asking.context_settings = _TEXT_MAY_START_WITH_A_DASH
