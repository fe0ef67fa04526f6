"""An adopted wiki's own pages, for `pages` and `show`."""

from collections.abc import Iterator
from pathlib import Path

from citewiki.store.free_pages import FreeLinks, FreePage, free_pages, page_text
from citewiki.store.index import fold_path
from citewiki.store.queries.lookup import AmbiguousNameError
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.free_prose import sentences_of
from citewiki.text.names import name_key
from citewiki.text.page_kinds import NAVIGATION

Row = tuple[str, str, str, list[str], list[str], list[str], str]
"""Title, type, path, aliases, origins, links and summary."""


def adopted_rows(vault: Vault, view: View, kind: str | None) -> Iterator[Row]:
    """Such a page has no origins: citewiki did not see what it was written from."""
    pages = [page for page in free_pages(vault, view) if page.type not in NAVIGATION]
    links = FreeLinks(pages)
    for page in (page for page in pages if kind in (None, page.type)):
        linked = {own.path for target in page.links if (own := links.open(target, page.path))} - {page.path}
        said = (own.text for own in sentences_of(page_text(vault.root, page.path)) if not own.is_heading)
        yield page.title, page.type, page.path, [*page.aliases], [], sorted(linked), next(said, "")


def adopted_markdown(vault: Vault, view: View, name: str) -> str | None:
    """By path, file name, title or alias. The owner's page comes before a generated one of its name."""
    pages, path = free_pages(vault, view), name.replace("\\", "/").removesuffix(".md") + ".md"
    here = [vault.origin(Path(path))] if pages and vault.actor is None else []
    paths = {fold_path(own) for own in (path, f"{vault.layout.home}/{path}", *here)}
    for matches in (
        [page for page in pages if fold_path(page.path) in paths],
        [page for page in pages if _is_called(page, path)],
        [page for page in pages if name_key(name) in page.keys],
    ):
        if len(matches) > 1:
            raise AmbiguousNameError(name, (page.path for page in matches))
        if matches:
            return page_text(vault.root, matches[0].path)
    return None


def _is_called(page: FreePage, path: str) -> bool:
    return fold_path(page.path).endswith(f"/{fold_path(path)}")
