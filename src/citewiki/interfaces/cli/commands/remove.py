"""`citewiki remove`: take sources out of the wiki, or erase every trace of them."""

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.exit_status import DONE, FAILED
from citewiki.interfaces.cli.reports.outcomes import DRY_RUN_NOTICE, describe_page_changes
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import dim, labelled_lines, next_step, note_lines
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.curate.remove import Removed
    from citewiki.team.erasure.run import Erased

_ERASE_WARNING = (
    "Erasing deletes the originals in this vault and rewrites its git history. It cannot be undone.\n"
    "Other clones, remotes, backups and an enclosing repository are beyond its reach."
)


@command("remove")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--erase", is_flag=True, help="Also destroy every trace, in git's history too. This cannot be undone."
)
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")
def remove(session: Session, sources: tuple[str, ...], erase: bool, dry_run: bool, yes: bool) -> int:
    """Remove sources, with all that depends on them.

    A folder, or a file with several parts, stands for all the sources that came from it.
    """
    has_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    is_interactive = has_terminal and not (dry_run or yes or session.as_json)
    if erase:
        return _erase_sources(session, sources, dry_run=dry_run, is_interactive=is_interactive)
    return _remove_sources(session, sources, dry_run=dry_run, is_interactive=is_interactive)


def _remove_sources(
    session: Session, sources: tuple[str, ...], *, dry_run: bool, is_interactive: bool
) -> int:
    if is_interactive:
        plan = session.wiki.remove(*sources, dry_run=True)
        if not _confirm_plan(session, _removal_plan_lines(plan), "Go ahead?"):
            return DONE
    result = session.wiki.remove(*sources, dry_run=dry_run)
    plan_lines = () if is_interactive else _removal_plan_lines(result)
    session.print_result(result, [*plan_lines, *_removal_result_lines(result)])
    return DONE


def _erase_sources(session: Session, sources: tuple[str, ...], *, dry_run: bool, is_interactive: bool) -> int:
    click.secho(_ERASE_WARNING, fg="yellow", err=session.as_json)
    if is_interactive:
        plan = session.wiki.erase(*sources, dry_run=True)
        if not _confirm_plan(session, _erasure_plan_lines(plan), "Erase permanently?"):
            return DONE
    result = session.wiki.erase(*sources, dry_run=dry_run)
    plan_lines = () if is_interactive else _erasure_plan_lines(result)
    session.print_result(result, [*plan_lines, *_erasure_result_lines(result)])
    return DONE if dry_run or result.finished else FAILED


def _confirm_plan(session: Session, plan_lines: Iterable[str], question: str) -> bool:
    session.end_progress()
    for line in plan_lines:
        click.echo(line)
    if click.confirm(question):
        return True
    click.echo("Nothing was changed.")
    return False


def _source_lines(result: "Removed") -> Iterator[str]:
    return labelled_lines("source", [f"{source.title} ({source.origin})" for source in result.sources], "red")


def _removal_plan_lines(result: "Removed") -> Iterator[str]:
    yield from _source_lines(result)
    yield from labelled_lines("delete", result.pages.removed, "red")
    updated = [path for path in result.pages.updated if path not in result.kept]
    yield from labelled_lines("update", updated, "cyan")
    yield from labelled_lines("keep  ", [f"{path}, for your text in it" for path in result.kept], "green")
    if result.statements or result.conflicts:
        dependents = f"{counted(result.statements, 'statement')} and {counted(result.conflicts, 'conflict')}"
        pronoun = "it" if len(result.sources) == 1 else "them"
        yield f"{dependents} depend on {pronoun}."


def _removal_result_lines(result: "Removed") -> Iterator[str]:
    yield from note_lines(result.warnings)
    if result.dry_run:
        yield DRY_RUN_NOTICE
        return
    yield f"Removed {counted(len(result.sources), 'source')}. {describe_page_changes(result.pages)}"
    yield dim("Your files and their copies in raw/ stay, until --erase. `citewiki undo` reverses this.")
    if result.stale:
        yield next_step(f"run `citewiki refresh` to rewrite {counted(len(result.stale), 'stale page')}.")


def _erasure_plan_lines(result: "Erased") -> Iterator[str]:
    edits = [f"a person's edit of a line in {path}" for path in result.edits]
    decisions = [f"the decision: {summary}" for summary in result.decisions]
    kept_text = [f"a person's own text, in {path}" for path in result.kept]
    neighbours = [f"{origin}, as text: the file that it shared is deleted" for origin in result.neighbours]
    outside = [f"{origin}, whose file lies outside the vault" for origin in result.outside]
    mentioning = [f"{origin}, another source that names or repeats it" for origin in result.mentioning]

    yield from _source_lines(result)
    for deleted in (result.files, result.pages.removed, edits, decisions):
        yield from labelled_lines("delete", deleted, "red")
    yield from labelled_lines("update", [*result.pages.updated, *result.digests], "cyan")
    yield from labelled_lines("keep  ", kept_text, "green")
    yield from labelled_lines("keep  ", neighbours, "green")
    yield from labelled_lines("stays ", outside)
    yield from labelled_lines("stays ", mentioning)
    if result.dry_run and result.left:
        yield from _residue_lines(result)
        yield "People's own text is not changed. Delete it first, and it leaves git's history too."


def _erasure_result_lines(result: "Erased") -> Iterator[str]:
    if result.dry_run:
        yield DRY_RUN_NOTICE
        return
    yield from note_lines(result.warnings)
    yield from _residue_lines(result)
    if result.finished:
        yield f"Erased {counted(len(result.sources), 'source')}. {describe_page_changes(result.pages)}"
        if result.left:
            yield "What is left is for you to judge. If it is committed, git's history has it too."
        else:
            yield dim("A search of the vault found none of the names and rare words that only it had.")
    if result.stale:
        yield dim(f"`citewiki refresh` rewrites {counted(len(result.stale), 'stale page')}.")


def _residue_lines(result: "Erased") -> Iterator[str]:
    """List the places where words of the erased sources are still found."""
    descriptions = []
    for residue in result.left:
        place = f"{residue.path}:{residue.line}" if residue.line else residue.path
        descriptions.append(f"{place} has “{residue.words}”")
    return labelled_lines("left  ", descriptions)
