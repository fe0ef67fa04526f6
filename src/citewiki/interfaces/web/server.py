"""`serve`."""

from collections.abc import Callable
from contextlib import suppress

from citewiki.interfaces import auth
from citewiki.interfaces.auth.read_log import ReadLogMiddleware
from citewiki.interfaces.web.app import create_app
from citewiki.wiki import Wiki


def serve(owner: Wiki, address: auth.Address, ready: Callable[[str], object], *, log_reads: bool) -> None:
    """An index that is out of date is made first, where its progress can be seen."""
    with owner.session.reading():
        pass
    app = create_app(owner)
    with suppress(KeyboardInterrupt):
        auth.serve(ReadLogMiddleware(app, owner.root) if log_reads else app, owner.root, address, ready)
