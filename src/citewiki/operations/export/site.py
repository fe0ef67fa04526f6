"""The `site` format: the web reader's pages as static files."""

from collections.abc import Iterable

from citewiki.core.errors import MissingExtraError
from citewiki.operations.export.rendered_wiki import RenderedWiki


def site_files(wiki: RenderedWiki) -> Iterable[tuple[str, bytes]]:
    try:
        from citewiki.operations.html.site import Site
    except ModuleNotFoundError as error:
        raise MissingExtraError("A static site", "web") from error
    return Site(wiki.vault, wiki.view).files()
