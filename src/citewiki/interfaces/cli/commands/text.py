"""`citewiki text`: print a source in the form in which a draft cites it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import bold, dim, escape_controls

if TYPE_CHECKING:
    from citewiki.operations.query.drafts import SourceText


@command("text")
@click.argument("source")
def show_text(session: Session, source: str) -> None:
    """Print a source with numbered sentences, for citing."""
    source_text = session.wiki.text(source)
    session.print_result(source_text, _source_lines(source_text))


def _source_lines(source: "SourceText") -> Iterator[str]:
    from citewiki.grounding.markdown.numbering import escape_brackets

    yield bold(source.title)
    for name, value in source.details.items():
        yield dim(f"{name}: {value}")
    yield f"key: {source.key} (cite sentence 1 as [@{source.key}:1])\n"

    previous_headings: list[str] = []
    for sentence in source.sentences:
        for depth, heading in enumerate(sentence.headings, 1):
            if sentence.headings[:depth] != previous_headings[:depth]:
                yield bold(f"{'#' * depth} {escape_brackets(heading)}")
        previous_headings = sentence.headings

        text = sentence.text
        if sentence.kind == "code":
            text = f"```\n{text}\n```"
        if sentence.speaker:
            text = f"{sentence.speaker}: {text}"
        number = dim(f"[{sentence.n}]")
        yield f"{number} {escape_controls(escape_brackets(text))}"
