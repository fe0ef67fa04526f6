"""`mcp` and `connect`."""

from collections.abc import Iterator
from pathlib import Path

import click

from citewiki.core.errors import MissingExtraError
from citewiki.interfaces.cli.frame import Command, Session, command, model_options
from citewiki.interfaces.cli.style import dim, next_step, plain

_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
_HTTP_OPTIONS = ("host", "port", "public_url", "log_reads")


def _allowances(function: Command) -> Command:
    for option in (
        click.option("--allow-fetch", is_flag=True, help="Let agents ingest web addresses."),
        click.option("--allow", type=_FOLDER, multiple=True, help="Let agents ingest from this folder too."),
        click.option("--read-only", is_flag=True, help="Offer no tool that writes."),
    ):
        function = option(function)
    return function


@command("mcp")
@_allowances
@click.option("--http", is_flag=True, help="Serve streamable HTTP, instead of standard input and output.")
@click.option("--host", default="127.0.0.1", metavar="H", help="With --http. By default this machine alone.")
@click.option("--port", type=click.IntRange(0, 65535), default=8001, metavar="N", help="With --http (8001).")
@click.option("--public-url", metavar="URL", help="With --http: the address of a proxy before the server.")
@click.option("--log-reads", is_flag=True, help="With --http: log each request, for `citewiki audit`.")
@model_options
def mcp(
    session: Session,
    read_only: bool,
    allow: tuple[Path, ...],
    allow_fetch: bool,
    http: bool,
    host: str,
    port: int,
    public_url: str | None,
    log_reads: bool,
) -> None:
    """Serve the vault to agents, over the Model Context Protocol."""
    _check_transport(session, http)
    _require_extra()
    from citewiki.interfaces.auth import Address
    from citewiki.interfaces.mcp.policy import Policy
    from citewiki.interfaces.mcp.transports import serve_http, serve_stdio

    def ready(url: str) -> None:
        session.finish({"url": url}, lambda: [plain(f"Serving MCP at {url}"), dim("Ctrl-C stops it.")])

    policy = Policy(session.wiki.root, read_only, allow, allow_fetch, session.choice)
    if http:
        serve_http(policy, Address(host, port, public_url), ready, log_reads=log_reads)
    else:
        serve_stdio(policy, session.user)


@command("connect")
@click.argument("client", type=click.Choice(["claude-code", "claude-desktop", "codex", "cursor"]))
@click.option("--write", is_flag=True, help="Add the settings to the client's file, and keep the rest of it.")
@click.option("--project", type=_FOLDER, help="For this project's folder, instead of for all.")
@click.option("--name", default="citewiki", metavar="NAME", help="Of the server. Give each vault its own.")
@_allowances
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
    _require_extra()
    from citewiki.interfaces.mcp import clients

    arguments = [
        "--vault",
        str(session.wiki.root),
        *(own for path in allow for own in ("--allow", str(path))),
    ]
    arguments += ["--read-only"] * read_only + ["--allow-fetch"] * allow_fetch
    arguments += ["--user", session.user] if session.user else []
    made = clients.connect(client, name, arguments, project=project, write=write)

    def lines() -> Iterator[str]:
        yield plain(made.settings.rstrip())
        if write:
            yield next_step(f"restart {client}. The settings are in {made.file}")
        else:
            yield next_step(f"add this to {made.file}, or run this again with --write.")

    session.finish(made, lines)


def _check_transport(session: Session, http: bool) -> None:
    source = click.get_current_context().get_parameter_source
    if not http and any(source(own) is click.core.ParameterSource.COMMANDLINE for own in _HTTP_OPTIONS):
        raise click.UsageError("--host, --port, --public-url and --log-reads go with --http.")
    if http and session.user:
        raise click.UsageError("Over HTTP each request's token says who calls. Leave --user out.")


def _require_extra() -> None:
    from importlib.util import find_spec

    if find_spec("mcp") is None:
        raise MissingExtraError("The MCP server", "mcp")
