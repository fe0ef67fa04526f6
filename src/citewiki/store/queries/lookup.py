"""Finding the page or the source that a user means."""

import difflib
from collections.abc import Iterable
from pathlib import Path

from citewiki.core.errors import CitewikiError
from citewiki.core.records.pages import INDEX, REDIRECT, SOURCE, Page
from citewiki.core.records.sources import Source
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.names import name_key


class UnknownNameError(CitewikiError):
    code = "not-found"

    def __init__(self, kind: str, name: str, known: Iterable[str]) -> None:
        folded = {own.casefold(): own for own in known}
        near = [own for own in folded if name.casefold() in own][:3]
        near += difflib.get_close_matches(name.casefold(), folded, n=3)
        hint = ", ".join(f"'{folded[own]}'" for own in dict.fromkeys(near))
        way_out = f"Near it: {hint}." if hint else "`citewiki pages` lists what there is."
        super().__init__(f"There is no {kind} '{name}'. {way_out}")


class AmbiguousNameError(CitewikiError):
    code = "ambiguous"

    def __init__(self, name: str, paths: Iterable[str]) -> None:
        super().__init__(f"'{name}' could be any of these, so name one: {', '.join(sorted(paths))}")


def find_page(vault: Vault, view: View, name: str) -> Page:
    """By path, title, alias or a source's origin. A subject comes before a source of the same title."""
    name = _storable(name)
    path = name.replace("\\", "/").removesuffix(".md") + ".md"
    for own in (path, f"{vault.layout.home}/{path}", *_on_this_machine(vault, path)):
        if (page := view.page_at(own)) and (page.type != INDEX or own == path):
            return (view.page(page.of) if page.type == REDIRECT else None) or page
    if (card := view.card(view.key_of(name))) and (page := view.page(card.id)):
        return page
    pages = view.pages()
    matches = [page for page in pages if page.path == path or name_key(name) in _names(page)]
    matches = [page for page in matches if page.type != SOURCE] or matches
    if len(matches) > 1:
        raise AmbiguousNameError(name, (page.path for page in matches))
    if matches:
        return matches[0]
    if (source := view.source_at(name)) and (page := view.page(source.id)):
        return page
    if name_key(name) == INDEX and (page := view.page(INDEX)):
        return page
    raise UnknownNameError("page", name, (own for page in pages for own in (page.title, *page.aliases)))


def find_source(vault: Vault, view: View, name: str) -> Source:
    """By id, origin or path, and else by file name, label or title."""
    name = _storable(name)
    at_origin = map(view.source_at, (name, *_on_this_machine(vault, name)))
    if found := view.find_source(name) or next(filter(None, at_origin), None):
        return found
    sources, path = view.sources(), name.replace("\\", "/")
    matches = [
        source
        for source in sources
        if path in (source.text_path, source.page_path) or source.origin.endswith(f"/{path}")
    ] or [
        s
        for s in sources
        if name_key(name) in map(name_key, (s.slug, s.metadata.title, s.metadata.short_title))
    ]
    if len(matches) > 1:
        raise AmbiguousNameError(name, (source.origin for source in matches))
    if matches:
        return matches[0]
    names = (own for source in sources for own in (source.origin.rpartition("/")[2], source.metadata.title))
    raise UnknownNameError("source", name, names)


def _on_this_machine(vault: Vault, path: str) -> list[str]:
    """A user names no path on the server. On Windows, even to resolve one may contact another machine."""
    return [] if vault.actor or "\0" in path else [vault.origin(Path(path))]


def _storable(name: str) -> str:
    """An argument may hold bytes that are no text. Nothing has such a name."""
    return name.encode(errors="replace").decode()


def _names(page: Page) -> set[str]:
    return set(map(name_key, (page.title, *page.aliases, Path(page.path).stem)))
