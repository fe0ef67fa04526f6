"""Pages, with only what rests on the sources in view."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby, islice, starmap
from typing import Any, NamedTuple, Self

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import INDEX, OVERVIEW, SOURCE, THEME, UNLISTED, Card, Page
from citewiki.store.codec import decode
from citewiki.store.index import JSON_LIST, Index, fold_path, listed
from citewiki.store.index.index_rows import spine
from citewiki.store.view.base import remembered
from citewiki.store.view.projection import ProjectingView
from citewiki.store.view.visible_identity import FURTHER, Row, VisibleIdentity
from citewiki.text.names import name_key


class Outline(NamedTuple):
    """What only a page's layout can tell."""

    summary: str = ""
    links: tuple[str, ...] = ()


class PageView(ProjectingView):
    def __init__(
        self,
        index: Index,
        hidden_sources: Collection[str] = (),
        outline: Callable[[Any, Page], Outline] | None = None,
    ) -> None:
        """`outline` lays out a page whose stored summary and links may rest on a source that is left out."""
        super().__init__(index, hidden_sources)
        self._lay_out = outline
        self._audience += (outline is None,)

    def leaving_out(self, sources: Collection[str]) -> Self:
        return type(self)(self.index, self.hidden_sources.union(sources), self._lay_out) if sources else self

    def page(self, page: str) -> Page | None:
        """The full view takes the id of any page that a restricted view shows, and gives the stored page."""
        self.read_tags.add(f"page:{page}")
        pages = self._pages("id = ?", page.partition(FURTHER)[0])
        return next((own for own in pages if own.id == page or not self.hidden_sources), None)

    def page_at(self, path: str) -> Page | None:
        if self.hidden_sources:
            return next((self.page(face.id) for face in self._faces_at(path)), None)
        return next(iter(self._pages("folded_path = ?", fold_path(path))), None)

    def pages(self) -> list[Page]:
        return self._pages(f"type NOT IN {JSON_LIST} ORDER BY path", listed(UNLISTED))

    def pages_of(self, owner: str, kind: str) -> list[Page]:
        pages = self._pages('"of" = ? AND +type = ? ORDER BY path', owner.partition(FURTHER)[0], kind)
        return [page for page in pages if page.of == owner]

    def pages_citing(self, source: str) -> list[Page]:
        self.read_tags.add(f"cited:{source}")
        pages = self._pages("id IN (SELECT page FROM citations WHERE source = ?) ORDER BY path", source)
        return [page for page in pages if any(quote.source == source for quote in page.quotes)]

    def pages_of_type(self, kind: str) -> list[Page]:
        return [page for page in self._pages("type = ? ORDER BY path", kind) if page.type == kind]

    def pages_about(self, members: Collection[str]) -> list[Page]:
        """The comparisons, themes and answers that have one of these as a member."""
        self.read_tags |= {f"member:{member}" for member in members}
        where = f"id IN (SELECT page FROM members WHERE member IN {JSON_LIST}) ORDER BY path"
        pages = self._pages(where, listed(members))
        self.read_tags |= {f"page:{page.id}" for page in pages}
        return pages

    def card(self, key: str) -> Card | None:
        """The page of the subject that has this name."""
        self.read_tags.add(f"card:{key}")
        return self._open_card(key) if self.hidden_sources else next(map(_card, self._holders(key)), None)

    def card_titled(self, title: str) -> Card | None:
        """The page that a writer's `[[Title]]` means. A subject comes first, and a source last."""
        if card := self.card(self.key_of(title)):
            return card
        self.read_tags.add(f"title:{title.casefold()}")
        rows = self._page_rows(
            f"title = ? COLLATE NOCASE AND type NOT IN {JSON_LIST}", title, listed(UNLISTED)
        )
        rows += self._page_rows("id = ?", derive_id(THEME, name_key(title)))
        cards = [_card(page) for row in rows for page in self._known_as(row) if page.title == row.title]
        if source := self.source_known_as(name_key(title)):
            cards += [
                _card(page) for row in self._page_rows("id = ?", source) for page in self._known_as(row)
            ]
        self.read_tags |= {f"page:{card.id}" for card in cards}
        return min(cards, key=lambda card: (card.type == SOURCE, card.path), default=None)

    def title_of(self, page: str) -> str:
        """Empty for a page that the view lacks."""
        return next((own.title for row in self._page_rows("id = ?", page) for own in self._known_as(row)), "")

    def cards(self) -> list[Card]:
        """Each listed page."""
        rows = self._page_rows(f"type NOT IN {JSON_LIST}", listed(UNLISTED))
        return [_card(own) for row in rows for own in self._known_as(row)]

    def cards_of(self, path: str) -> list[Card]:
        """How this view knows the page that is stored at a path: not at all, as one page, or as several."""
        rows = self._page_rows("folded_path = ?", fold_path(path))
        return [_card(own) for row in rows for own in self._known_as(row)]

    def catalog(self) -> list[tuple[Card, str]]:
        """Each listed page with its one-line summary."""
        if self.hidden_sources:
            return [(card, self._open_summary(card.id)) for card in self.cards()]
        rows = self.index.db.execute(
            f"SELECT id, type, path, title, summary FROM pages WHERE type NOT IN {JSON_LIST}",
            (listed(UNLISTED),),
        )
        return [(Card(*row[:4]), row[4] or "") for row in rows]

    def index_sections(self) -> dict[str, list[tuple[str, int, int]]]:
        """By type, the id, size and mark of each listed page's spine, in the order of the index."""
        if self.hidden_sources:
            spines = groupby(sorted(starmap(spine, self.catalog())), key=lambda own: own.type)
            return {kind: [(own.page, own.size, own.mark) for own in run] for kind, run in spines}
        sql = "SELECT page, size, mark FROM spines WHERE type = ? ORDER BY title, path"
        kinds = self.index.column("SELECT DISTINCT type FROM spines")
        return {kind: self.index.db.execute(sql, (kind,)).fetchall() for kind in kinds}

    def summaries(self, pages: Collection[str]) -> dict[str, tuple[Card, str]]:
        """A few rows of the `catalog`, by id."""
        if self.hidden_sources:
            rows = self._page_rows(f"id IN {JSON_LIST}", listed(page.partition(FURTHER)[0] for page in pages))
            cards = (_card(own) for row in rows for own in self._known_as(row))
            return {card.id: (card, self._open_summary(card.id)) for card in cards}
        sql = f"SELECT id, type, path, title, summary FROM pages WHERE id IN {JSON_LIST}"
        return {
            row[0]: (Card(*row[:4]), row[4] or "") for row in self.index.db.execute(sql, (listed(pages),))
        }

    def busiest_subjects(self, limit: int) -> list[Card]:
        """The subjects that `read` named most often, and in more than one source."""
        if self.hidden_sources:
            return self._open_busiest(limit)
        uses: dict[str, int] = dict(
            self.index.db.execute(
                "SELECT page, sum(used) AS n FROM spellings JOIN page_keys USING (key)"
                " GROUP BY page HAVING n > 1 ORDER BY n DESC, page"
            )
        )
        sql = "SELECT DISTINCT source FROM page_keys JOIN namings USING (key) WHERE page = ? LIMIT 2"
        pages = list(islice((own for own in uses if len(self.index.column(sql, own)) > 1), limit))
        cards = (card for card, _ in self.summaries(pages).values())
        return sorted(cards, key=lambda card: (-uses[card.id], card.path))

    def links(self, page: str) -> list[str]:
        if self.hidden_sources and (FURTHER in page or self._is_mixed(page)):
            return list(self._outline(page).links)
        return self._stored_links(page)

    def linking_to(self, page: Page) -> Iterator[Card]:
        """The listed pages that link here. A restricted view may lay each out, so take only few."""
        sql = (
            'SELECT id, type, pages.path, title, "of" FROM links CROSS JOIN pages ON id = page'
            f" WHERE links.path = (SELECT path FROM pages WHERE id = ?) AND type NOT IN {JSON_LIST}"
        )
        for row in starmap(
            Row, self.index.db.execute(sql, (page.id.partition(FURTHER)[0], listed(UNLISTED)))
        ):
            for own in self._known_as(row):
                if own.id != page.id and (isinstance(own, Row) or self._links_openly(own, page)):
                    yield _card(own)

    def _links_openly(self, face: VisibleIdentity, page: Page) -> bool:
        """A stored link tells nothing closed if an open quote joins the pages. That spares a layout."""
        keys = face.subject.keys if face.subject else ()
        if face.type == SOURCE or page.type == SOURCE:
            source, keys = (face.of, page.keys) if face.type == SOURCE else (page.of, keys)
            sql = f"SELECT source FROM filings WHERE key IN {JSON_LIST} AND source = ?"
            shared = self.index.db.execute(sql, (listed(keys), source))
        else:
            sql = (
                "SELECT own.source FROM filings AS own CROSS JOIN filings AS other ON other.quote = own.quote"
                f" WHERE own.key IN {JSON_LIST} AND +other.key IN {JSON_LIST}"
            )
            shared = self.index.db.execute(sql, (listed(page.keys), listed(keys)))
        return any(source not in self.hidden_sources for (source,) in shared) or page.path in self.links(
            face.id
        )

    def _known_as(self, row: Row) -> Sequence[Row | VisibleIdentity]:
        return self._placed(row) if self.hidden_sources else [row]

    def _pages(self, where: str, *arguments: object) -> list[Page]:
        if self.hidden_sources:
            rows = self._page_rows(where, *arguments)
            pages = (self._projected(row, face) for row in rows for face in self._placed(row))
            return sorted(pages, key=lambda page: page.path)
        records = self.index.column(f"SELECT record FROM pages WHERE {where}", *arguments)
        return [decode(Page, record) for record in records]

    @remembered
    def _open_card(self, key: str) -> Card | None:
        faces = (face for row in self._holders(key) for face in self._placed(row))
        return next((_card(face) for face in faces if face.subject and key in face.subject.keys), None)

    def _open_busiest(self, limit: int) -> list[Card]:
        """A stored page may be several here, so they cannot be counted in the index."""
        sources: dict[Card, set[str]] = defaultdict(set)
        uses: Counter[Card] = Counter()
        for source, key, used in self._rows(
            "SELECT source, key, uses FROM namings JOIN page_keys USING (key)"
        ):
            if card := self.card(key):
                sources[card].add(source)
                uses[card] += bool(used)
        shared = (card for card in sources if len(sources[card]) > 1 and uses[card] > 1)
        chosen = sorted(shared, key=lambda card: (-uses[card], card.id))[:limit]
        return sorted(chosen, key=lambda card: (-uses[card], card.path))

    @remembered
    def _open_summary(self, page: str) -> str:
        """Laying out costs much, so the stored summary is kept wherever it is known to be open."""
        shown = self.page(page)
        if shown is None or shown.type in (INDEX, OVERVIEW):
            return ""
        if self._reads_closed_conflict(page.partition(FURTHER)[0]):
            return self._outline(page).summary
        if shown.statements and not shown.statements[0].section:
            return shown.statements[0].summary
        stored: str = (
            self.index.column("SELECT summary FROM pages WHERE id = ?", page.partition(FURTHER)[0])[0] or ""
        )
        is_excerpt = shown.type == SOURCE and not self._stored(page).statements
        return stored if is_excerpt or self._is_open_quote(stored, shown) else self._outline(page).summary

    def _is_open_quote(self, text: str, page: Page) -> bool:
        words = "json_extract(CAST(record AS TEXT), '$.text')"
        sql = f"SELECT source FROM filings WHERE key IN {JSON_LIST} AND {words} = ?"
        sources = self.index.column(sql, listed(page.keys), text)
        return bool(sources) and self.hidden_sources.isdisjoint(sources)

    @remembered
    def _outline(self, page: str) -> Outline:
        shown = self.page(page)
        return self._lay_out(self, shown) if shown and self._lay_out else Outline()


def _card(page: Row | VisibleIdentity) -> Card:
    return Card(page.id, page.type, page.path, page.title)
