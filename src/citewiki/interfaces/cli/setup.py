"""`init`, `config` and `status`."""

from collections.abc import Iterator

import click

from citewiki.interfaces.cli.frame import Session, command
from citewiki.interfaces.cli.outcomes import spending
from citewiki.interfaces.cli.style import dim, next_step, plain, some
from citewiki.text.plurals import counted


@command("init")
@click.argument("folder", metavar="[DIR]", required=False)
@click.option("--preset", default="general", metavar="NAME", help="research, engineering, team or personal.")
@click.option("--git/--no-git", default=True, help="Make a repository, and a commit for each operation.")
def init(session: Session, folder: str | None, preset: str, git: bool) -> None:
    """Make a vault, or refresh the skills and workflows of an old one."""
    from pathlib import Path

    from citewiki.operations.init import create
    from citewiki.wiki.hooks import HOOKS

    made = create(Path(folder or session.vault), preset=preset, use_git=git, hooks=HOOKS)
    root = made.vault.root

    def lines() -> Iterator[str]:
        news = f"Refreshed the workflows in {', '.join(made.taught)}." if made.taught else "Nothing changed."
        yield plain(f"Made a vault in {root}" if made.is_new else f"{root} is a vault already. {news}")
        yield from some("note", made.warnings)
        yield "Open that folder in Obsidian. AGENTS.md says what the wiki is for, and is yours to edit."
        yield "A coding agent that you start there knows what to do. For MCP, see `citewiki connect -h`."
        enter = "" if root == Path.cwd() else f'cd "{folder or root}", then '
        yield next_step(f"{enter}citewiki ingest FILE_OR_FOLDER")

    session.finish({"vault": str(root), "created": made.is_new, "warnings": made.warnings}, lines)


@command("config")
@click.argument("words", metavar="[KEY [VALUE]]", nargs=-1)
@click.option("--global", "everywhere", is_flag=True, help="For all vaults, not just this one.")
@click.option("--unset", is_flag=True, help="Remove the key.")
def config(session: Session, words: tuple[str, ...], everywhere: bool, unset: bool) -> None:
    """Show or change settings, such as the model.

    The keys are model, model.KIND for one kind of task, base-url, parallel, timeout, pdf-command and
    git. They are saved in your own config, outside the vault, except for git.
    """
    from citewiki.operations.config import change_setting, read_settings

    if len(words) > 2 or (unset and len(words) != 1):
        raise click.UsageError("Give a key and one value, in quotes if it has spaces, or --unset and a key.")
    folder = None if everywhere else session.vault
    if unset or len(words) == 2:
        change_setting(folder, words[0], None if unset else words[1])
    found = read_settings(folder, words[0] if len(words) == 1 and not unset else None)

    def lines() -> Iterator[str]:
        for key, value in found.settings.items():
            yield plain(f"{key} = {str(value).lower() if isinstance(value, bool) else value}")
        yield from some("note", found.warnings)
        yield dim(f"Your config is {found.file}")

    session.finish(found, lines)


@command("status")
def status(session: Session) -> None:
    """Show what the vault holds, what waits and what was spent."""
    found = session.wiki.status()

    def lines() -> Iterator[str]:
        yield plain(found.vault, bold=True)
        yield f"{counted(found.sources, 'source')}, {counted(found.claims, 'claim')}"
        yield plain("Pages: " + (", ".join(f"{n:,} {kind}" for kind, n in found.pages.items()) or "none"))
        yield plain(f"Model: {found.model}")
        if found.usage.calls:
            yield f"Spent: {spending(found)}"
        if found.proposals:
            yield f"Waiting for approval: {counted(len(found.proposals), 'proposal')}. See `citewiki review`."
        yield from some("outdated", found.outdated)
        if found.outdated:
            yield "An older converter made the text of these sources. `citewiki refresh` converts them again."
        yield from some("pending", found.pending)
        if found.pending:
            yield next_step(
                "citewiki tasks next, for an agent. After a cost cap, run the same command again."
            )

    session.finish(found, lines)
