"""`citewiki access`: close a source to all but one group, or open it again."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.app import main
from citewiki.interfaces.cli.reports.outcomes import describe_page_changes
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import bold, dim, escape_controls, next_step, note_lines
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.team.access.set_access import AccessChanged, SourceAccess


@main.group("access")
def access() -> None:
    """Choose who may see a source. This is experimental."""


@command("list", access)
def list_closed_sources(session: Session) -> None:
    """List the closed sources, each with its group."""
    sources = session.wiki.closed_sources()
    session.print_result({"sources": sources}, _closed_source_lines(sources))


@command("close", access)
@click.argument("source")
@click.argument("group")
def close_source(session: Session, source: str, group: str) -> None:
    """Hide a source, and all that was derived from it, from everyone but a group."""
    result = session.wiki.set_access(source, group)
    session.print_result(result, _change_lines(result, f"closed to all but {result.source.access}"))


@command("open", access)
@click.argument("source")
def open_source(session: Session, source: str) -> None:
    """Open a source to all users."""
    result = session.wiki.set_access(source, None)
    session.print_result(result, _change_lines(result, "open to all users"))


def _closed_source_lines(sources: list["SourceAccess"]) -> Iterator[str]:
    for source in sources:
        yield f"{bold(source.access)}  {escape_controls(source.title)}  {dim(source.origin)}"
    yield counted(len(sources), "closed source")


def _change_lines(result: "AccessChanged", new_state: str) -> Iterator[str]:
    yield escape_controls(f"{result.source.title} is {new_state}. {describe_page_changes(result.pages)}")
    yield from note_lines(result.warnings)
    if result.pages.updated:
        yield next_step("run `citewiki refresh` to rewrite those pages for their readers.")
