"""`search` and `query`."""

from collections.abc import Iterator
from typing import BinaryIO, Literal

import click

from citewiki.cli.batch import batch_option, one_of, read_batch
from citewiki.cli.frame import Session, command, model_options, print_json
from citewiki.cli.style import dim, plain, wrapped


@command("search")
@click.argument("words", metavar="[Q]", required=False)
@click.option("--limit", type=click.IntRange(1), default=10, metavar="N")
@click.option("--by", type=click.Choice(["source"]), help="One hit for each source.")
@batch_option('{"query": …}')
def search(
    session: Session, words: str | None, limit: int, by: Literal["source"] | None, batch: BinaryIO | None
) -> None:
    """Find sentences in the sources."""
    words = one_of(words, batch, "query")
    if batch:
        for row in read_batch(batch, "query"):
            print_json({"hits": session.wiki.search(row["query"], limit=limit, by=by)})
        return
    hits = session.wiki.search(words, limit=limit, by=by)

    def lines() -> Iterator[str]:
        for hit in hits:
            place = ", ".join(filter(None, (hit.title, hit.section)))
            yield f"{plain(place, bold=True)}  {dim(hit.location)}"
            yield wrapped(hit.text, "  ")
        if not hits:
            yield "Nothing matches."

    session.finish({"hits": hits}, lines)


@command("query")
@click.argument("question", metavar="[Q]", required=False)
@batch_option('{"query": …}')
@model_options
def query(session: Session, question: str | None, batch: BinaryIO | None) -> None:
    """Answer a question from the sources, with quotes."""
    question = one_of(question, batch, "question")
    if batch:
        for row in read_batch(batch, "query"):
            print_json(session.wiki.query(row["query"]))
        return
    answer = session.wiki.query(question)

    def lines() -> Iterator[str]:
        for statement in answer.statements:
            yield wrapped(f"“{statement.text}”" if statement.kind == "quote" else statement.text)
            for cited in statement.citations:
                about = ", ".join(filter(None, (cited.title, cited.date[:4], cited.standing)))
                yield dim(f"  {about}  {cited.location}")
        if not answer.answered:
            yield "The sources in this wiki do not answer that."

    session.finish(answer, lines)
