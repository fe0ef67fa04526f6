"""`site`: the reader's pages as static files."""

from collections.abc import Iterable

from citewiki.core.errors import MissingExtraError
from citewiki.operations.export.edition import Edition


def site_files(edition: Edition) -> Iterable[tuple[str, bytes]]:
    try:
        from citewiki.operations.html.site import Site
    except ModuleNotFoundError as error:
        raise MissingExtraError("A static site", "web") from error
    return Site(edition.vault, edition.view).files()
