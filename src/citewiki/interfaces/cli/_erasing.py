"""`remove --erase`."""

from collections.abc import Iterator

import click

from citewiki.interfaces.cli.frame import DONE, FAILED, Session
from citewiki.interfaces.cli.style import dim, page_changes, some
from citewiki.team.erasure.run import Erased
from citewiki.text.plurals import counted

_WARNING = (
    "Erasing deletes the originals in this vault and rewrites its git history. It cannot be undone.\n"
    "Other clones, remotes, backups and an enclosing repository are beyond its reach."
)


def erase(session: Session, sources: tuple[str, ...], *, dry_run: bool, asks: bool) -> int:
    click.secho(_WARNING, fg="yellow", err=session.as_json)
    if asks:
        plan = session.wiki.erase(*sources, dry_run=True)
        session.finish(plan, lambda: _plan(plan))
        if not click.confirm("Erase for good?"):
            click.echo("Nothing was changed.")
            return DONE
    result = session.wiki.erase(*sources, dry_run=dry_run)
    session.finish(result, lambda: [*(() if asks else _plan(result)), *_ending(result)])
    return DONE if dry_run or result.finished else FAILED


def _plan(result: Erased) -> Iterator[str]:
    yield from some("source", [f"{own.title} ({own.origin})" for own in result.sources], "red")
    yield from some("delete", result.files, "red")
    yield from some("delete", result.pages.removed, "red")
    yield from some("delete", [f"a person's edit of a line in {own}" for own in result.edits], "red")
    yield from some("delete", [f"the decision: {own}" for own in result.decisions], "red")
    yield from some("update", [*result.pages.updated, *result.digests], "cyan")
    yield from some("keep  ", [f"a person's own text, in {own}" for own in result.kept], "green")
    shared = [f"{own}, as text: the file that it shared is deleted" for own in result.neighbours]
    yield from some("keep  ", shared, "green")
    yield from some("stays ", [f"{own}, whose file lies outside the vault" for own in result.outside])
    yield from some(
        "stays ", [f"{own}, another source that names or repeats it" for own in result.mentioning]
    )
    if result.dry_run and result.left:
        yield from _left(result)
        yield "People's own text is not changed. Delete it first, and it leaves git's history too."


def _left(result: Erased) -> Iterator[str]:
    places = [f"{own.path}{f':{own.line}' * bool(own.line)} has “{own.words}”" for own in result.left]
    return some("left  ", places)


def _ending(result: Erased) -> Iterator[str]:
    if result.dry_run:
        yield "Dry run, nothing changed."
        return
    yield from some("note", result.warnings)
    yield from _left(result)
    if result.finished:
        yield f"Erased {counted(len(result.sources), 'source')}. {page_changes(result.pages)}"
        if result.left:
            yield "What is left is for you to judge. If it is committed, git's history has it too."
        else:
            yield dim("A search of the vault found none of the names and rare words that only it had.")
    if result.stale:
        yield dim(f"`citewiki refresh` writes {counted(len(result.stale), 'stale page')} anew.")
