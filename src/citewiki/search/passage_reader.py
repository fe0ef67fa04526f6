"""Reading passages from the index, within a view and a scope."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from citewiki.core.records.sources import Quote
from citewiki.search.scope import Scope
from citewiki.search.terms import terms
from citewiki.store.codec import decode
from citewiki.store.index import JSON_LIST, as_json_list
from citewiki.store.view import View

_PER_TITLE = 30

Among = Literal["passages", "sources", "prose"]


@dataclass(frozen=True, eq=False)
class Passage:
    number: int
    source: str | None
    page: str | None
    first: int
    last: int
    language: str
    name: str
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

    @cached_property
    def terms(self) -> frozenset[str]:
        return self.context.union(self.counts)


class PassageReader:
    def __init__(self, view: View, scope: Scope) -> None:
        self.view, self.scope = view, scope
        self._within, self._arguments = scope.condition(view)
        self._passages: dict[int, Passage] = {}
        self._sentences: dict[int, list[Quote]] = {}

    def matching(self, expression: str, limit: int, among: Among = "passages") -> list[Passage]:
        """The best for an FTS5 expression. Among `sources`, each gives only its best passage."""
        owner = "IS NULL" if among == "prose" else "NOT NULL"
        best = "min(score) FROM found GROUP BY source" if among == "sources" else "score FROM found"
        sql = f"""
            WITH found AS MATERIALIZED (
                SELECT number, source, digest, bm25(search, 2, 1, 1) AS score
                FROM search CROSS JOIN passages ON number = search.rowid
                WHERE search MATCH :expression AND +source {owner} AND {self._within})
            SELECT number, {best} ORDER BY 2, digest LIMIT :limit"""
        return self.numbered([row[0] for row in self._rows(sql, expression=expression, limit=limit)])

    def count(self, expression: str) -> int:
        """Up to a number past which a name is too common to matter."""
        sql = "SELECT count(*) FROM (SELECT 1 FROM search WHERE search MATCH ? LIMIT 1000)"
        return int(self.view.index.column(sql, expression)[0])

    def within(self, source: str) -> "PassageReader":
        """For a source that the scope admits."""
        return PassageReader(self.view, replace(self.scope, sources=[source], prose=False))

    def names_among(self, keys: Iterable[str]) -> set[str]:
        sql = f"""
            SELECT keys.value FROM json_each(:keys) AS keys
            WHERE EXISTS (SELECT 1 FROM passages WHERE name = keys.value AND {self._within})"""
        return {key for (key,) in self._rows(sql, keys=as_json_list(set(keys)))}

    def named(self, key: str) -> list[Passage]:
        """The first passages of the sources of this name."""
        sql = f"SELECT number FROM passages WHERE name = :key AND {self._within} LIMIT :limit"
        return self.numbered([number for (number,) in self._rows(sql, key=key, limit=_PER_TITLE)])

    def digests(self) -> dict[int, str]:
        """Of every passage of a source."""
        return dict(
            self._rows(f"SELECT number, digest FROM passages WHERE +source NOT NULL AND {self._within}")
        )

    def _rows(self, sql: str, **arguments: object) -> list[Any]:
        return self.view.index.db.execute(sql, self._arguments | arguments).fetchall()

    def numbered(self, numbers: list[int]) -> list[Passage]:
        for row in self.view.index.db.execute(
            "SELECT number, source, page, first, last, language, name, digest, title, headings, words"
            f" FROM passages CROSS JOIN search ON search.rowid = number WHERE number IN {JSON_LIST}",
            (as_json_list(number for number in numbers if number not in self._passages),),
        ):
            self._passages[row[0]] = self._in_view(Passage(*row))
        return [self._passages[number] for number in numbers]

    def _in_view(self, passage: Passage) -> Passage:
        """A page's stored title may be a name that only closed sources use."""
        if not (passage.page and self.view.is_restricted):
            return passage
        title = self.view.title_of(passage.page)
        return replace(passage, title=" ".join(terms(title, passage.language)), name=f"page:{title}")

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
