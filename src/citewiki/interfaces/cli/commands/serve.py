"""`citewiki serve`: run the web reader."""

import click

from citewiki.core.errors import MissingExtraError
from citewiki.interfaces.cli.options import PORT, model_options
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import dim, escape_controls


@command("serve", takes_user=False)
@click.option(
    "--port",
    type=PORT,
    default=8000,
    show_default=True,
    metavar="N",
    help="Use this port. 0 picks a free one.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="H",
    help="Listen on this address. To serve other machines, the vault needs users.",
)
@click.option("--public-url", metavar="URL", help="Give the address that users type, behind a reverse proxy.")
@click.option("--log-reads", is_flag=True, help="Log each request for `citewiki audit`.")
@model_options
def serve(session: Session, port: int, host: str, public_url: str | None, log_reads: bool) -> None:
    """Read the wiki in a browser, and serve its JSON API."""
    try:
        from citewiki.interfaces.auth import Address
        from citewiki.interfaces.web import server
    except ModuleNotFoundError as error:
        raise MissingExtraError("The reader", "web") from error

    def announce(url: str) -> None:
        session.print_result(
            {"url": url}, [escape_controls(f"The wiki is at {url}"), dim("Ctrl-C stops it.")]
        )

    server.serve(session.wiki, Address(host, port, public_url), announce, log_reads=log_reads)
