"""`text` and `write`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO, Literal

import click

from citewiki.interfaces.cli.frame import Session, command, model_options
from citewiki.interfaces.cli.outcomes import exit_status, tell
from citewiki.interfaces.cli.style import dim, page_changes, plain

if TYPE_CHECKING:
    from citewiki.operations.query.drafts import SourceText


@command("text")
@click.argument("source")
def text(session: Session, source: str) -> None:
    """Print a source with numbered sentences, for citing."""
    found = session.wiki.text(source)
    session.finish(found, lambda: _source_lines(found))


@command("write")
@click.argument("file", type=click.File("rb"))
@click.option("--judge", type=click.Choice(["rules"]), help="Do without a language model. The page says so.")
@click.option("--type", "page_type", metavar="T", help="Of the new pages: concept, entity, theme…")
@click.option("--access", metavar="GROUP", help="Write for this group, and not for everyone.")
@model_options
def write(
    session: Session,
    file: BinaryIO,
    judge: Literal["rules"] | None,
    page_type: str | None,
    access: str | None,
) -> int:
    """Check pages of cited Markdown, and land all or nothing.

    FILE, or - for standard input, holds each page under its `# Title`. Each passage ends in [@key:12] for
    a fact, or in [~key:12] for an inference. `citewiki text` prints a source's key and sentence numbers.
    """
    from citewiki.pipeline.write.draft_files import read_draft_file

    markdown = read_draft_file(file, str(getattr(file, "name", "The input")))
    result = session.wiki.write(markdown, judge=judge, type=page_type, access=access)
    summary = page_changes(result.pages)
    if result.pending == "agent":
        summary = "The draft waits for your agent's verdicts. No page has changed yet."
    then = f"citewiki show {result.page!r}" if result.page else ""
    session.finish(result, lambda: tell(result, summary, then))
    return exit_status(result)


def _source_lines(source: "SourceText") -> Iterator[str]:
    from citewiki.grounding.markdown.numbering import shield_brackets

    yield plain(source.title, bold=True)
    for name, value in source.details.items():
        yield dim(f"{name}: {value}")
    yield f"key: {source.key} (cite sentence 1 as [@{source.key}:1])\n"
    headings: list[str] = []
    for sentence in source.sentences:
        for depth, heading in enumerate(sentence.headings, 1):
            if sentence.headings[:depth] != headings[:depth]:
                yield plain(f"{'#' * depth} {shield_brackets(heading)}", bold=True)
        headings = sentence.headings
        words = f"```\n{sentence.text}\n```" if sentence.kind == "code" else sentence.text
        if sentence.speaker:
            words = f"{sentence.speaker}: {words}"
        yield f"{dim(f'[{sentence.n}]')} {plain(shield_brackets(words))}"
