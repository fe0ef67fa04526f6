"""`serve`."""

import click

from citewiki.core.errors import MissingExtraError
from citewiki.interfaces.cli.frame import Session, command, model_options
from citewiki.interfaces.cli.style import dim, plain


@command("serve")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="8000, or 0 for any free one."
)
@click.option(
    "--host", default="127.0.0.1", metavar="H", help="Beyond this machine only once there are users."
)
@click.option("--public-url", metavar="URL", help="What users type, where a proxy stands before the server.")
@click.option("--log-reads", is_flag=True, help="Log each request, for `citewiki audit`.")
@model_options
def serve(session: Session, port: int, host: str, public_url: str | None, log_reads: bool) -> None:
    """Read the wiki in a browser, and serve its JSON API."""
    try:
        from citewiki.interfaces.auth import Address
        from citewiki.interfaces.web import server
    except ModuleNotFoundError as error:
        raise MissingExtraError("The reader", "web") from error

    def ready(url: str) -> None:
        session.finish({"url": url}, lambda: [plain(f"The wiki is at {url}"), dim("Ctrl-C stops it.")])

    server.serve(session.wiki, Address(host, port, public_url), ready, log_reads=log_reads)
