"""A view of the ledger: all that rendering and search may read.

A view can leave sources out, and with them all that cites or saw them. The files on disk are the
full view. Each method leaves tags in `read`, which name the changes that would alter its answer.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from citewiki.records.pages import SOURCE, UNLISTED, Card, Filing, Page
from citewiki.records.sources import Evidence, Quote, Source
from citewiki.store.codec import decode
from citewiki.store.index import EACH, Index, fold_path, listed
from citewiki.text.mentions import heads
from citewiki.text.names import name_key

ALL_RELATIONS = ("names", "links", "replaces", "replaced-by")


@dataclass(frozen=True)
class Subject:
    """All names that are joined by key, by a stated alias or by `link`."""

    keys: tuple[str, ...]
    title: str
    type: str
    aliases: tuple[str, ...]
    main_in: frozenset[str]
    earns_page: bool


class View:
    def __init__(self, index: Index, without: Collection[str] = ()) -> None:
        self.index = index
        self.without = frozenset(without)
        self.read: set[str] = set()
        self._orders: dict[str, dict[tuple[str, str], int]] = {}
        self._decoded: dict[bytes, Source] = {}

    # Sources

    def source(self, source: str) -> Source:
        self.read.add(f"source:{source}")
        return self._sources("id = ?", source)[0]

    def find_source(self, source: str) -> Source | None:
        return next(iter(self._sources("id = ?", source)), None)

    def source_at(self, origin: str) -> Source | None:
        return next(iter(self._sources("origin = ?", origin)), None)

    def sources_holding(self, sha256: str) -> list[Source]:
        return self._sources("sha256 = ? ORDER BY origin", sha256)

    def sources(self) -> list[Source]:
        return self._sources("1 ORDER BY origin")

    def sentences(self, source: str) -> list[Quote]:
        self.read.add(f"source:{source}")
        rows = self._rows("SELECT source, record FROM sentences WHERE source = ? ORDER BY number", source)
        return [decode(Quote, record) for _, record in rows]

    def position(self, quote: Quote) -> int:
        """Where a quote starts in its source. A quote of several sentences is known by the one before it."""
        order = self._order(quote.source)
        return order.get((quote.block, quote.id), order.get((quote.block, quote.before), 0))

    def has_block(self, source: str, block: str) -> bool:
        return any(own == block for own, _ in self._order(source))

    def _order(self, source: str) -> dict[tuple[str, str], int]:
        """It is kept, so ask only once the source is entered."""
        if source not in self._orders:
            numbered = enumerate(self.sentences(source))
            self._orders[source] = {
                (own.block, mark): n for n, own in numbered for mark in (own.id, own.before)
            }
        return self._orders[source]

    def evidence(self, quote: Quote) -> Evidence:
        successors = tuple(other.metadata.short_title for other in self.successors(quote.source))
        return Evidence(quote, self.source(quote.source).metadata, successors)

    def points_to(self, source: str, relations: Collection[str] = ALL_RELATIONS) -> list[Source]:
        self.read.add(f"points:{source}" if "names" in relations else f"source:{source}")
        keys = self.index.column(
            f"SELECT key FROM pointers WHERE source = ? AND relation IN {EACH}", source, listed(relations)
        )
        return self._each_source(self.source_known_as(key, seen_from=source) for key in keys)

    def pointed_from(self, source: str, relations: Collection[str] = ALL_RELATIONS) -> list[Source]:
        self.read.add(f"source:{source}")
        keys = self.index.column("SELECT key FROM source_keys WHERE source = ?", source)
        self.read |= {f"{relation}:{key}" for key in keys for relation in relations}
        rows = self._rows(
            f"SELECT source, key FROM pointers WHERE key IN {EACH} AND relation IN {EACH}",
            listed(keys),
            listed(relations),
        )
        return self._each_source(
            other for other, key in rows if self.source_known_as(key, seen_from=other) == source
        )

    def successors(self, source: str) -> list[Source]:
        found = self.points_to(source, ["replaced-by"]) + self.pointed_from(source, ["replaces"])
        return self._each_source(other.id for other in found)

    def predecessors(self, source: str) -> list[Source]:
        found = self.points_to(source, ["replaces"]) + self.pointed_from(source, ["replaced-by"])
        return self._each_source(other.id for other in found)

    def source_known_as(self, key: str, *, seen_from: str = "") -> str | None:
        """The one other source that has this name. Of several, the one in the same folder is meant."""
        self.read.add(f"known:{key}")
        found = [row[0] for row in self._rows("SELECT source FROM source_keys WHERE key = ?", key)]
        if seen_from in found:
            return None
        if len(found) > 1 and seen_from:
            folder = self.source(seen_from).origin.rpartition("/")[0]
            found = [other for other in found if self.source(other).origin.rpartition("/")[0] == folder]
        return found[0] if len(found) == 1 else None

    # Subjects

    def subject(self, key: str) -> Subject | None:
        keys = self._joined(key)
        self.read |= {f"about:{key}" for key in keys}
        namings = self._rows(
            f"SELECT source, key, name, type, main, uses FROM namings WHERE key IN {EACH}", listed(keys)
        )
        if not namings:
            return None
        names: Counter[str] = Counter()
        types: Counter[str] = Counter()
        for _, _, name, kind, _, uses in namings:
            names[name] += bool(uses)
            types[kind] += bool(uses)
        title, *others = sorted(names, key=lambda name: (-names[name], len(name), name))
        spellings = {name_key(name): name for name in reversed(others)}
        aliases = sorted(name for other, name in spellings.items() if other != name_key(title))
        filed = self._rows(f"SELECT DISTINCT source FROM filings WHERE key IN {EACH}", listed(keys))
        main_in = frozenset(source for source, _, _, _, main, _ in namings if main)
        kind = min(types, key=lambda kind: (-types[kind], kind))
        return Subject(keys, title, kind, tuple(aliases), main_in, len(filed) >= (1 if main_in else 2))

    def filings(self, keys: Collection[str]) -> list[Filing]:
        self.read |= {f"about:{key}" for key in keys}
        return self._filings(f"key IN {EACH}", listed(keys))

    def filed_from(self, source: str) -> list[Filing]:
        self.read.add(f"filed:{source}")
        return self._filings("source = ?", source)

    def filed_under(self, quotes: Collection[str]) -> list[str]:
        """A key for each filing of these quotes."""
        self.read |= {f"quote:{quote}" for quote in quotes}
        rows = self._rows(f"SELECT source, key FROM filings WHERE quote IN {EACH}", listed(quotes))
        return sorted(key for _, key in rows)

    def named_by(self, source: str) -> list[tuple[str, str, bool]]:
        """The key and name of each subject that `read` found in a source, and whether it is main."""
        self.read.add(f"source:{source}")
        rows = self._rows(
            "SELECT source, key, name, main FROM namings WHERE source = ? AND uses"
            " ORDER BY main DESC, uses DESC, key",
            source,
        )
        return [(key, name, bool(main)) for _, key, name, main in rows]

    def keys_starting(self, words: list[str]) -> set[str]:
        """The keys of pages and sources that a text of these folded words may hold."""
        self.read |= {f"word:{word}" for word in words}
        starts = listed(heads(words))
        return {
            key
            for table in ("page_keys", "source_keys")
            for key in self.index.column(f"SELECT key FROM {table} WHERE head IN {EACH}", starts)
        }

    # Pages

    def page(self, page: str) -> Page | None:
        self.read.add(f"page:{page}")
        return next(iter(self._pages("id = ?", page)), None)

    def page_at(self, path: str) -> Page | None:
        return next(iter(self._pages("folded_path = ?", fold_path(path))), None)

    def pages(self) -> list[Page]:
        return self._pages(f"type NOT IN {EACH} ORDER BY path", listed(UNLISTED))

    def pages_of(self, owner: str, kind: str) -> list[Page]:
        return self._pages('"of" = ? AND +type = ? ORDER BY path', owner, kind)

    def pages_citing(self, source: str) -> list[Page]:
        self.read.add(f"cited:{source}")
        return self._pages("id IN (SELECT page FROM citations WHERE source = ?) ORDER BY path", source)

    def pages_typed(self, kind: str) -> list[Page]:
        return self._pages("type = ? ORDER BY path", kind)

    def pages_about(self, members: Collection[str]) -> list[Page]:
        """The comparisons, themes and answers that have one of these as a member."""
        self.read |= {f"member:{member}" for member in members}
        where = f"id IN (SELECT page FROM members WHERE member IN {EACH}) ORDER BY path"
        pages = self._pages(where, listed(members))
        self.read |= {f"page:{page.id}" for page in pages}
        return pages

    def member_title(self, member: str) -> str:
        if member.startswith("source:"):
            return self.source(member.removeprefix("source:")).metadata.short_title
        subject = self.subject(member)
        return subject.title if subject else member

    def names(self) -> dict[str, str]:
        """A spelling for each key that `read` has named, those in most sources first."""
        sql = f"SELECT key, min(name) FROM namings WHERE uses AND source NOT IN {EACH} GROUP BY key"
        return dict(self.index.db.execute(f"{sql} ORDER BY count(*) DESC, key", (listed(self.without),)))

    def namers(self, name: str) -> list[str]:
        """The sources in which `read` found this very name."""
        rows = self._rows("SELECT source FROM namings WHERE key = ? AND name = ?", name_key(name), name)
        return sorted(source for (source,) in rows)

    def filings_of(self, member: str) -> list[Filing]:
        """All that is filed under a subject, or that `read` filed from a source."""
        if member.startswith("source:"):
            return [own for own in self.filed_from(member.removeprefix("source:")) if not own.mention]
        subject = self.subject(member)
        return self.filings(subject.keys) if subject else []

    def card(self, key: str) -> Card | None:
        """The page of the subject that has this name."""
        self.read.add(f"card:{key}")
        row = self.index.db.execute(
            "SELECT id, type, path, title FROM page_keys JOIN pages ON id = page WHERE key = ?", (key,)
        ).fetchone()
        return self._visible_card(Card(*row)) if row else None

    def catalog(self) -> list[tuple[Card, str]]:
        """Each listed page with its one-line summary, which is from the full view."""
        rows = self.index.db.execute(
            f"SELECT id, type, path, title, summary FROM pages WHERE type NOT IN {EACH}", (listed(UNLISTED),)
        )
        cards = ((self._visible_card(Card(*row[:4])), row[4]) for row in rows)
        return [(card, "" if self.without else summary or "") for card, summary in cards if card]

    def busiest(self, limit: int) -> list[Card]:
        """The subjects that `read` found in most sources."""
        rows = self.index.db.execute(
            "SELECT id, pages.type, path, title FROM namings JOIN page_keys USING (key)"
            " JOIN pages ON id = page"
            f" WHERE source NOT IN {EACH} GROUP BY id HAVING count(DISTINCT source) > 1"
            " ORDER BY count(DISTINCT source) DESC, path LIMIT ?",
            (listed(self.without), limit),
        )
        return [card for row in rows.fetchall() if (card := self._visible_card(Card(*row)))]

    def links(self, page: str) -> list[str]:
        return self.index.column("SELECT path FROM links WHERE page = ? ORDER BY path", page)

    def _rows(self, sql: str, *arguments: object) -> list[tuple[Any, ...]]:
        """Rows whose first column is a source in this view."""
        return [row for row in self.index.db.execute(sql, arguments) if row[0] not in self.without]

    def _sources(self, where: str, *arguments: object) -> list[Source]:
        records = [row[1] for row in self._rows(f"SELECT id, record FROM sources WHERE {where}", *arguments)]
        for record in records:
            if record not in self._decoded:
                self._decoded[record] = decode(Source, record)
        return [self._decoded[record] for record in records]

    def _each_source(self, ids: Iterable[str | None]) -> list[Source]:
        found = [self.source(source) for source in set(ids) if source]
        return sorted(found, key=lambda source: (source.metadata.date, source.slug))

    def _joined(self, key: str) -> tuple[str, ...]:
        keys, frontier = {key}, {key}
        while frontier:
            rows = self._rows(f"SELECT source, other FROM joins WHERE key IN {EACH}", listed(frontier))
            frontier = {other for _, other in rows} - keys
            keys |= frontier
        return tuple(sorted(keys))

    def _filings(self, where: str, argument: str) -> list[Filing]:
        rows = self._rows(
            f"SELECT source, key, rank, mention, record FROM filings WHERE {where}"
            " ORDER BY source, mention, rank, key",
            argument,
        )
        return [
            Filing(key, decode(Quote, record), rank, bool(mention)) for _, key, rank, mention, record in rows
        ]

    def _pages(self, where: str, *arguments: object) -> list[Page]:
        records = self.index.column(f"SELECT record FROM pages WHERE {where}", *arguments)
        pages = (decode(Page, record) for record in records)
        return list(filter(None, map(self._restricted, pages)) if self.without else pages)

    def _visible_card(self, card: Card) -> Card | None:
        if not self.without:
            return card
        page = self.page(card.id)
        return Card(page.id, page.type, page.path, page.title) if page else None

    def _restricted(self, page: Page) -> Page | None:
        if page.type == SOURCE and page.of in self.without:
            return None
        if page.keys:
            subject = self.subject(page.of)
            if subject is None or not subject.earns_page:
                return None
            page = replace(page, title=subject.title, aliases=subject.aliases, keys=subject.keys)
        sections = (
            replace(
                section, statements=tuple(s for s in section.statements if self.without.isdisjoint(s.saw))
            )
            for section in page.sections
        )
        quotes = tuple(quote for quote in page.quotes if quote.source not in self.without)
        page = replace(page, sections=tuple(s for s in sections if s.statements), quotes=quotes)
        shown, held = {statement.id for statement in page.statements}, {quote.id for quote in quotes}
        notes = (n for n in page.personal.notes if shown.issuperset(n.replaces) and held.issuperset(n.cites))
        return replace(page, personal=replace(page.personal, notes=tuple(notes)))
