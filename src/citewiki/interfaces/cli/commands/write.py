"""`citewiki write`: check and save pages that a person or an agent wrote."""

from typing import BinaryIO, Literal

import click

from citewiki.interfaces.cli.options import model_options
from citewiki.interfaces.cli.reports.outcomes import report_outcome
from citewiki.interfaces.cli.session import Session, command


@command("write")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--judge", type=click.Choice(["rules"]), help="Check with the rules alone. The page then says so."
)
@click.option("--type", "page_type", metavar="T", help="Give new pages this type, such as concept or theme.")
@click.option("--access", metavar="GROUP", help="Write for this group, and not for everyone.")
@model_options
def write(
    session: Session,
    file: BinaryIO,
    judge: Literal["rules"] | None,
    page_type: str | None,
    access: str | None,
) -> int:
    """Check pages of cited Markdown, and save all of them or none.

    FILE, or - for standard input, holds each page under its `# Title`. Each passage ends in [@key:12] for
    a fact, or in [~key:12] for an inference. `citewiki text` prints a source's key and sentence numbers.
    """
    from citewiki.pipeline.write.authored.files import read_draft_file

    markdown = read_draft_file(file, str(getattr(file, "name", "The input")))
    result = session.wiki.write(markdown, judge=judge, type=page_type, access=access)
    if result.pending == "agent":
        summary = "The draft waits for your agent's verdicts. No page has changed yet."
        return report_outcome(session, result, summary=summary)
    return report_outcome(session, result)
