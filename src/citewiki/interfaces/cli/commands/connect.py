"""`citewiki connect`: the settings with which a coding agent starts the MCP server."""

from pathlib import Path

import click

from citewiki.interfaces.cli.commands.mcp import require_mcp_extra
from citewiki.interfaces.cli.options import EXISTING_FOLDER, mcp_permission_options
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import escape_controls, next_step


@command("connect")
@click.argument("client", type=click.Choice(["claude-code", "claude-desktop", "codex", "cursor"]))
@click.option("--write", is_flag=True, help="Add the settings to the client's file, and keep the rest of it.")
@click.option("--project", type=EXISTING_FOLDER, help="Connect only this project, instead of all projects.")
@click.option("--name", default="citewiki", metavar="NAME", help="Name the server. Each vault needs its own.")
@mcp_permission_options
def connect(
    session: Session,
    client: str,
    write: bool,
    project: Path | None,
    name: str,
    read_only: bool,
    allow: tuple[Path, ...],
    allow_fetch: bool,
) -> None:
    """Print or write the MCP settings for a coding agent."""
    require_mcp_extra()
    from citewiki.interfaces.mcp import clients

    server_arguments = ["--vault", str(session.wiki.root)]
    for folder in allow:
        server_arguments += ["--allow", str(folder)]
    if read_only:
        server_arguments.append("--read-only")
    if allow_fetch:
        server_arguments.append("--allow-fetch")
    if session.user:
        server_arguments += ["--user", session.user]

    connection = clients.connect(client, name, server_arguments, project=project, write=write)
    if write:
        advice = f"restart {client}. The settings are in {connection.file}"
    else:
        advice = f"add this to {connection.file}, or run this again with --write."
    session.print_result(connection, [escape_controls(connection.settings.rstrip()), next_step(advice)])
