"""Runs the web server for the `serve` command."""

from collections.abc import Callable
from contextlib import suppress

from starlette.types import ASGIApp

from citewiki.interfaces import auth
from citewiki.interfaces.auth.read_log import ReadLogMiddleware
from citewiki.interfaces.web.app import create_app
from citewiki.wiki import Wiki


def serve(owner: Wiki, address: auth.Address, on_ready: Callable[[str], object], *, log_reads: bool) -> None:
    """Serve a wiki until interrupted. `on_ready` is called with the URL once connections are accepted."""
    # Opening a view rebuilds an outdated index. That is done here, where its progress can be seen.
    with owner.session.reading():
        pass
    app: ASGIApp = create_app(owner)
    if log_reads:
        app = ReadLogMiddleware(app, owner.root)
    with suppress(KeyboardInterrupt):
        auth.serve(app, owner.root, address, on_ready)
