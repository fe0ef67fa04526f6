"""Reading passages from the index, within a view and a scope."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from citewiki.records.sources import Quote
from citewiki.search.scope import Scope
from citewiki.store.codec import decode
from citewiki.store.index import EACH, listed
from citewiki.store.view import View


@dataclass(frozen=True)
class Passage:
    number: int
    source: str | None
    page: str | None
    first: int
    last: int
    language: str
    name: str | None
    digest: str
    title: str
    headings: str
    words: str
    """The last three hold terms, and `words` has a line for each sentence."""

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.words.split())

    @cached_property
    def context(self) -> frozenset[str]:
        return frozenset(f"{self.title} {self.headings}".split())


class Shelf:
    def __init__(self, view: View, scope: Scope) -> None:
        self.view, self.scope = view, scope
        self._within, self._arguments = scope.condition(view)
        self._passages: dict[int, Passage] = {}
        self._sentences: dict[int, list[Quote]] = {}

    def matching(self, expression: str, limit: int, *, one_each: bool = False) -> list[Passage]:
        """The best for an FTS5 expression, or with `one_each` the best of each source."""
        found = (
            "SELECT number, coalesce(source, page) AS owner, digest, bm25(search, 2, 1, 1) AS score"
            f" FROM search CROSS JOIN passages ON number = search.rowid WHERE search MATCH ? AND {self._within}"
        )
        best = (
            "number, min(score) AS best FROM found GROUP BY owner" if one_each else "number, score FROM found"
        )
        sql = f"WITH found AS MATERIALIZED ({found}) SELECT {best} ORDER BY 2, digest LIMIT ?"
        return self.numbered(self.view.index.column(sql, expression, *self._arguments, limit))

    def count(self, expression: str) -> int:
        """Up to a number past which a name is too common to matter."""
        sql = "SELECT count(*) FROM (SELECT 1 FROM search WHERE search MATCH ? LIMIT 1000)"
        return int(self.view.index.column(sql, expression)[0])

    def within(self, source: str) -> "Shelf":
        sources = [source] if self.scope.admits(self.view, source) else []
        return Shelf(self.view, replace(self.scope, sources=sources, pages=()))

    def names_among(self, keys: Iterable[str]) -> set[str]:
        sql = (
            "SELECT value FROM json_each(?)"
            f" WHERE EXISTS (SELECT 1 FROM passages WHERE name = value AND {self._within})"
        )
        return set(self.view.index.column(sql, listed(set(keys)), *self._arguments))

    def numbers(self, column: str, values: Iterable[str], limit: int) -> list[int]:
        sql = f"SELECT number FROM passages WHERE {column} IN {EACH} AND {self._within} LIMIT ?"
        return self.view.index.column(sql, listed(values), *self._arguments, limit)

    def digests(self) -> dict[int, str]:
        """Of every passage of a source."""
        sql = f"SELECT number, digest FROM passages WHERE +source NOT NULL AND {self._within}"
        return dict(self.view.index.db.execute(sql, self._arguments))

    def numbered(self, numbers: list[int]) -> list[Passage]:
        for row in self.view.index.db.execute(
            "SELECT number, source, page, first, last, language, name, digest, title, headings, words"
            f" FROM passages CROSS JOIN search ON search.rowid = number WHERE number IN {EACH}",
            (listed(number for number in numbers if number not in self._passages),),
        ):
            self._passages[row[0]] = Passage(*row)
        return [self._passages[number] for number in numbers]

    def sentences(self, passage: Passage) -> list[Quote]:
        """Of a source's passage."""
        if passage.number not in self._sentences:
            records = self.view.index.column(
                "SELECT record FROM sentences WHERE number BETWEEN ? AND ?", passage.first, passage.last
            )
            self._sentences[passage.number] = [decode(Quote, record) for record in records]
        return self._sentences[passage.number]


def any_of(terms: Iterable[str]) -> str:
    """An FTS5 expression. Terms hold no quotation marks, so nothing in a query can act as syntax."""
    return "(" + (" OR ".join(f'"{term}"' for term in sorted(terms)) or '""') + ")"
