"""`citewiki init`: create a vault."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import escape_controls, next_step, note_lines

if TYPE_CHECKING:
    from citewiki.operations.init import InitResult


@command("init", takes_user=False)
@click.argument("folder", metavar="[DIR]", required=False)
@click.option(
    "--preset",
    default="general",
    metavar="NAME",
    help="Start from the schema for research, engineering, team or personal use.",
)
@click.option("--git/--no-git", default=True, help="Create a repository, and commit after each operation.")
def init(session: Session, folder: str | None, preset: str, git: bool) -> None:
    """Create a vault, or refresh the skills and workflows of an existing one."""
    from citewiki.operations.init import init_vault
    from citewiki.team.hooks import HOOKS

    result = init_vault(Path(folder or session.vault), preset=preset, use_git=git, hooks=HOOKS)
    summary = {"vault": str(result.vault.root), "created": result.is_new, "warnings": result.warnings}
    session.print_result(summary, _result_lines(result, typed_folder=folder))


def _result_lines(result: "InitResult", *, typed_folder: str | None) -> Iterator[str]:
    root = result.vault.root
    if result.is_new:
        summary = f"Made a vault in {root}"
    elif result.workflow_files:
        summary = f"{root} is a vault already. Refreshed the workflows in {', '.join(result.workflow_files)}."
    else:
        summary = f"{root} is a vault already. Nothing changed."
    yield escape_controls(summary)
    yield from note_lines(result.warnings)
    yield "Open that folder in Obsidian. AGENTS.md says what the wiki is for, and is yours to edit."
    yield "A coding agent that you start there knows what to do. For MCP, see `citewiki connect -h`."
    advice = "add sources with: citewiki ingest FILE_OR_FOLDER"
    if root != Path.cwd():
        advice = f'cd "{typed_folder or root}", then {advice}'
    yield next_step(advice)
