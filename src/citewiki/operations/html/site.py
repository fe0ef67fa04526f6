"""The static site: every page and text, and the files that they link to. It opens from a disk too."""

import json
import posixpath
from collections.abc import Iterator
from importlib.resources import files
from urllib.parse import quote, unquote

from citewiki.core.records.sources import Source
from citewiki.operations.html.addresses import Addresses, is_markdown
from citewiki.operations.html.article import open_article
from citewiki.operations.html.environment import render
from citewiki.operations.html.files import Names, openable
from citewiki.operations.html.text import open_text
from citewiki.operations.query.shown import find_markdown
from citewiki.render.links import full_title
from citewiki.render.shown_statements import as_shown
from citewiki.store import ledger
from citewiki.store.free_pages import page_files
from citewiki.store.vault import Vault
from citewiki.store.view import View

_INERT = (
    *(".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tiff", ".txt", ".csv"),
    *(".docx", ".pptx", ".xlsx", ".doc", ".ppt", ".xls", ".odt", ".odp", ".ods", ".rtf", ".epub", ".zip"),
)
"""A file of any other kind gains `.txt`, since a site cannot stop HTML or SVG from running in its origin."""
_ASSETS = (
    *("icon.svg", "frame.css", "prose.css", "screens.css"),
    *("theme.js", "citations.js", "search.js", "site-search.js"),
)


class Site:
    def __init__(self, vault: Vault, view: View) -> None:
        self.vault, self.view, self.names = vault, view, Names(vault, view)
        self._places: dict[str, str] = {}
        self._waiting: list[str] = []

    def files(self) -> Iterator[tuple[str, bytes]]:
        view, layout = self.view, self.vault.layout
        notes = page_files(self.vault) if view.can_show_files else []
        texts = [source.text_path for source in view.sources()]
        for path in (layout.index, *(card.path for card in view.cards()), *notes, *texts):
            self.place_of(path)
        if home := next(filter(self.place_of, (layout.overview, layout.index)), None):
            yield "index.html", self._contents(home, "index.html")
        yield "search.html", self._render("search.html", _Relative(self, "search.html"), title="Search")
        while self._waiting:
            place = self._places[path := self._waiting.pop()]
            yield place, self._contents(path, place)
        yield "static/search-index.js", self._search_index()
        for name in _ASSETS:
            yield f"static/{name}", files(__package__).joinpath("static", name).read_bytes()

    def place_of(self, path: str) -> str:
        """Where the site holds a file of the vault, if it does. To ask is to have it written."""
        if path not in self._places:
            self._places[path] = _place(path) if self._holds(path) else ""
            self._waiting += [path] * bool(self._places[path])
        return self._places[path]

    def _holds(self, path: str) -> bool:
        """Not the log, which has the questions that people asked."""
        vault, view = self.vault, self.view
        if not is_markdown(path):
            return bool(openable(vault, view, path))
        if path.startswith("text/"):
            return bool(view.source_with_text(path))
        if path == vault.layout.log:
            return False
        return bool(
            find_markdown(vault, view, path) or (vault.layout.is_page(path) and openable(vault, view, path))
        )

    def _contents(self, path: str, place: str) -> bytes:
        addresses = _Relative(self, place)
        if not is_markdown(path):
            return self.vault.file(path).read_bytes()
        if path.startswith("text/") and (source := self.view.source_with_text(path)):
            text = open_text(self.vault, self.view, source, addresses)
            return self._render("text.html", addresses, title=full_title(source), text=text)
        article = open_article(self.vault, self.view, path, addresses)
        return self._render("page.html", addresses, title=article.title, article=article)

    def _render(self, template: str, addresses: "_Relative", **values: object) -> bytes:
        layout = self.vault.layout
        menu = [(addresses.link(layout.overview), "Overview"), (addresses.link(layout.index), "Index")]
        frame = {"served": False, "root": addresses.root, "name": self.vault.root.name, "user": None}
        here = addresses.root + quote(addresses.place)
        return render(
            template, addresses, **frame, menu=[own for own in menu if own[0]], here=here, **values
        ).encode()

    def _search_index(self) -> bytes:
        """A script, since a page that is opened from a file may fetch nothing."""
        top = _Relative(self, "search.html")
        pages = [
            [
                top.link(page.path),
                page.title,
                page.type,
                [*page.aliases],
                [[statement.id, statement.text] for statement in as_shown(self.view, page).statements],
            ]
            for page in self.view.pages()
        ]
        texts = [
            [top.link(own.text_path), own.metadata.short_title, self._blocks(own)]
            for own in self.view.sources()
        ]
        index = json.dumps({"pages": pages, "texts": texts}, ensure_ascii=False, separators=(",", ":"))
        return f"window.siteIndex = {index};\n".encode()

    def _blocks(self, source: Source) -> list[list[str]]:
        return [[block.id, *block.sentences] for block in ledger.blocks(self.vault, source.id)]


class _Relative(Addresses):
    """Addresses as seen from one file of the site."""

    def __init__(self, site: Site, place: str) -> None:
        self._site, self.place = site, place
        self.root = "../" * place.count("/")

    def file(self, path: str) -> str:
        place = self._site.place_of(path)
        return place and self.root + quote(place)

    def named(self, name: str, anchor: str, seen_from: str) -> str:
        path = self._site.names.path_of(name, seen_from)
        return self.link(f"{path}#{anchor}") if path else ""

    def asset(self, name: str) -> str:
        return f"{self.root}static/{name}"


def _place(path: str) -> str:
    served = unquote(Addresses().file(posixpath.normpath(path))).lstrip("/")
    return served + (".html" if is_markdown(path) else "" if path.lower().endswith(_INERT) else ".txt")
