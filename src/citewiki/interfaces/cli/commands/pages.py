"""`citewiki pages`: list the pages."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import dim, escape_controls
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.query.browse import PageInfo


@command("pages")
@click.option("--type", "page_type", metavar="T", help="List only this type, such as source or concept.")
def list_pages(session: Session, page_type: str | None) -> None:
    """List the pages."""
    pages = session.wiki.pages(page_type)
    session.print_result({"pages": pages}, _page_lines(pages))


def _page_lines(pages: list["PageInfo"]) -> Iterator[str]:
    for page in pages:
        yield f"{escape_controls(page.title)}  {dim(page.path)}"
    yield counted(len(pages), "page")
