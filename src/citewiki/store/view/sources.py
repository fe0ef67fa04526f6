"""Sources, their sentences, and how they point at each other."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Literal

from citewiki.core.records.decisions import DISTRUST, LESS_TRUSTED, SUPERSEDE, Decision
from citewiki.core.records.sources import Evidence, Quote, Source
from citewiki.store.codec import decode
from citewiki.store.index import JSON_LIST, listed
from citewiki.store.queries import decisions
from citewiki.store.view.base import BaseView, asked_once, remembered

ALL_RELATIONS = ("names", "links", "replaces", "replaced-by")


class SourceView(BaseView):
    @asked_once
    def source(self, source: str) -> Source:
        """With a person's marks in its standing, so this is for showing and never for storing."""
        self.read_tags.add(f"source:{source}")
        found = self._sources("id = ?", source)[0]
        marks = self._marks(source)
        return _marked(found, marks) if marks else found

    def find_source(self, source: str) -> Source | None:
        return next(iter(self._sources("id = ?", source)), None)

    def source_at(self, origin: str) -> Source | None:
        return next(iter(self._sources("origin = ?", origin)), None)

    def sources_with_hash(self, sha256: str) -> list[Source]:
        return self._sources("sha256 = ? ORDER BY origin", sha256)

    def sources_with_numbering(self, numbering_hash: str) -> list[Source]:
        """Those whose key ends in this hash."""
        return self._sources(
            "id IN (SELECT source FROM numberings WHERE hash = ?) ORDER BY origin", numbering_hash
        )

    def sources(self) -> list[Source]:
        return self._sources("1 ORDER BY origin")

    def count_sources_by(self, fact: Literal["origin", "language", "date"]) -> Counter[str]:
        """How many sources have each value. It is far quicker than `sources`."""
        sql = f"SELECT {fact}, count(*) FROM sources WHERE id NOT IN {JSON_LIST} GROUP BY 1"
        return Counter(dict(self.index.db.execute(sql, (listed(self.hidden_sources),))))

    def source_slugs(self, sources: Collection[str]) -> dict[str, str]:
        """Their file names. It leaves no tag, since a source keeps its name for as long as its filings."""
        return {own.id: own.slug for own in self._sources(f"id IN {JSON_LIST}", listed(sources))}

    def latest_sources(self, limit: int) -> list[Source]:
        """Those that were added last. Of one day's, the newest."""
        order = "added DESC, date DESC, json_extract(CAST(record AS TEXT), '$.slug')"
        return self._sources(
            f"id NOT IN {JSON_LIST} ORDER BY {order} LIMIT ?", listed(self.hidden_sources), limit
        )

    def sentences(self, source: str) -> list[Quote]:
        self.read_tags.add(f"source:{source}")
        rows = self._rows("SELECT source, record FROM sentences WHERE source = ? ORDER BY number", source)
        return [decode(Quote, record) for _, record in rows]

    def position(self, quote: Quote) -> int:
        """Where a quote starts in its source. A quote of several sentences is known by the one before it."""
        order = self._order(quote.source)
        return order.get((quote.block, quote.id), order.get((quote.block, quote.before), 0))

    def has_block(self, source: str, block: str) -> bool:
        return any(own == block for own, _ in self._order(source))

    def evidence(self, quote: Quote) -> Evidence:
        successors = tuple(other.metadata.short_title for other in self.successors(quote.source))
        return Evidence(quote, self.source(quote.source).metadata, successors)

    def referenced_sources(self, source: str, relations: Collection[str] = ALL_RELATIONS) -> list[Source]:
        self.read_tags.add(f"points:{source}" if "names" in relations else f"source:{source}")
        keys = self.index.column(
            f"SELECT key FROM pointers WHERE source = ? AND relation IN {JSON_LIST}",
            source,
            listed(relations),
        )
        return self._each_source(self.source_known_as(key, seen_from=source) for key in keys)

    def referring_sources(self, source: str, relations: Collection[str] = ALL_RELATIONS) -> list[Source]:
        self.read_tags.add(f"source:{source}")
        keys = self.index.column("SELECT key FROM source_keys WHERE source = ?", source)
        self.read_tags |= {f"{relation}:{key}" for key in keys for relation in relations}
        rows = self._rows(
            f"SELECT source, key FROM pointers WHERE key IN {JSON_LIST} AND relation IN {JSON_LIST}",
            listed(keys),
            listed(relations),
        )
        return self._each_source(
            other for other, key in rows if self.source_known_as(key, seen_from=other) == source
        )

    @asked_once
    def successors(self, source: str) -> list[Source]:
        return list(self._open_successors(source)) if self.hidden_sources else self._successors(source)

    @remembered
    def _open_successors(self, source: str) -> tuple[Source, ...]:
        return tuple(self._successors(source))

    def _successors(self, source: str) -> list[Source]:
        found = self.referenced_sources(source, ["replaced-by"]) + self.referring_sources(
            source, ["replaces"]
        )
        marked = [new for own in self._marks(source) if own.kind == SUPERSEDE for new in own.about[1:]]
        return self._each_source([*(other.id for other in found), *filter(self._is_there, marked)])

    def predecessors(self, source: str) -> list[Source]:
        found = self.referenced_sources(source, ["replaces"]) + self.referring_sources(
            source, ["replaced-by"]
        )
        marked = [
            own.about[0] for own in decisions.about(self, SUPERSEDE, [source]) if source in own.about[1:]
        ]
        return self._each_source([*(other.id for other in found), *filter(self._is_there, marked)])

    def source_known_as(self, key: str, *, seen_from: str = "") -> str | None:
        """The one other source that has this name. Of several, the one in the same folder is meant."""
        self.read_tags.add(f"known:{key}")
        found = [row[0] for row in self._rows("SELECT source FROM source_keys WHERE key = ?", key)]
        if seen_from in found:
            return None
        if len(found) > 1 and seen_from:
            folder = self.source(seen_from).origin.rpartition("/")[0]
            found = [other for other in found if self.source(other).origin.rpartition("/")[0] == folder]
        return found[0] if len(found) == 1 else None

    def _marks(self, source: str) -> list[Decision]:
        self.read_tags.add(f"decided:{source}")
        if not self.index.column("SELECT 1 FROM decided WHERE about = ? LIMIT 1", source):
            return []
        found = (own for kind in (SUPERSEDE, DISTRUST) for own in decisions.about(self, kind, [source]))
        return [own for own in found if own.about[0] == source]

    def _is_there(self, source: str) -> bool:
        self.read_tags.add(f"source:{source}")
        return self.find_source(source) is not None

    def _order(self, source: str) -> dict[tuple[str, str], int]:
        """It is kept, so ask only once the source is entered."""
        if source not in self._orders:
            numbered = enumerate(self.sentences(source))
            self._orders[source] = {
                (own.block, mark): n for n, own in numbered for mark in (own.id, own.before)
            }
        return self._orders[source]

    def _sources(self, where: str, *arguments: object) -> list[Source]:
        records = [row[1] for row in self._rows(f"SELECT id, record FROM sources WHERE {where}", *arguments)]
        for record in records:
            if record not in self._decoded:
                self._decoded[record] = decode(Source, record)
        return [self._decoded[record] for record in records]

    def _each_source(self, ids: Iterable[str | None]) -> list[Source]:
        found = [self.source(source) for source in set(ids) if source]
        return sorted(found, key=lambda source: (source.metadata.date, source.slug))


def _marked(source: Source, marks: list[Decision]) -> Source:
    is_superseded = any(own.kind == SUPERSEDE for own in marks)
    trust = [LESS_TRUSTED + (own.value and f": {own.value}") for own in marks if own.kind == DISTRUST]
    standing = "Superseded" if is_superseded else source.metadata.standing
    return replace(
        source, metadata=replace(source.metadata, standing=", ".join(filter(None, (standing, *trust))))
    )
