"""`remove` and `undo`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.frame import DONE, Session, command
from citewiki.interfaces.cli.style import dim, next_step, page_changes, plain, some
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.curate.remove import Removed


@command("remove")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--erase", is_flag=True, help="Also destroy every trace, in git's history too. It is for good.")
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def remove(session: Session, sources: tuple[str, ...], erase: bool, dry_run: bool, yes: bool) -> int:
    """Take sources out, with all that rested on them.

    A folder, or a file with several parts, stands for all the sources that came from it.
    """
    asks = not (dry_run or yes or session.as_json) and sys.stdin.isatty() and sys.stdout.isatty()
    if erase:
        from citewiki.interfaces.cli import _erasing

        return _erasing.erase(session, sources, dry_run=dry_run, asks=asks)
    if asks:
        plan = session.wiki.remove(*sources, dry_run=True)
        session.finish(plan, lambda: _plan(plan))
        if not click.confirm("Go ahead?"):
            click.echo("Nothing was changed.")
            return DONE
    result = session.wiki.remove(*sources, dry_run=dry_run)
    session.finish(result, lambda: [*(() if asks else _plan(result)), *_ending(result)])
    return DONE


@command("undo")
def undo(session: Session) -> None:
    """Reverse the last operation. A second undo brings it back."""
    result = session.wiki.undo()
    session.finish(
        result,
        lambda: [
            *some("note", result.warnings),
            f"{click.style('undone', fg='green')} {plain(result.operation)}",
            page_changes(result.pages),
            dim("Another undo reverses this one."),
        ],
    )


def _plan(result: "Removed") -> Iterator[str]:
    yield from some("source", [f"{own.title} ({own.origin})" for own in result.sources], "red")
    yield from some("delete", result.pages.removed, "red")
    yield from some("update", [own for own in result.pages.updated if own not in result.kept], "cyan")
    yield from some("keep  ", [f"{own}, for your text in it" for own in result.kept], "green")
    if result.statements or result.conflicts:
        lost = f"{counted(result.statements, 'statement')} and {counted(result.conflicts, 'conflict')}"
        yield f"{lost} rest on {'it' if len(result.sources) == 1 else 'them'}."


def _ending(result: "Removed") -> Iterator[str]:
    yield from some("note", result.warnings)
    if result.dry_run:
        yield "Dry run, nothing changed."
        return
    yield f"Removed {counted(len(result.sources), 'source')}. {page_changes(result.pages)}"
    yield dim("Your files and their copies in raw/ stay, until --erase. `citewiki undo` reverses this.")
    if result.stale:
        yield next_step(f"citewiki refresh, for {counted(len(result.stale), 'page')} now marked stale")
