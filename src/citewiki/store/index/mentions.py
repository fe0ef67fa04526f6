"""The names that a batch of sources may hold. Thousands can share a head, so each is looked up once."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

from citewiki.store.index import JSON_LIST, Index, listed


@dataclass(frozen=True)
class Names:
    """Keys to look for in a text."""

    subjects: Container[str]
    titles: Container[str]
    starts: Container[str]
    """Their first words."""

    def __contains__(self, key: object) -> bool:
        return key in self.subjects or key in self.titles


class KnownNames:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._subjects: set[str] = set()
        self._titles: set[str] = set()
        self._asked: set[str] = set()
        self._known: set[str] = set()

    def with_heads(self, heads: set[str]) -> Names:
        """All that have one of these heads, and maybe others."""
        new = heads - self._asked
        self._asked |= new
        self._subjects.update(self._keys("namings", new), self._keys("given_names", new))
        self._titles.update(self._keys("source_keys", new))
        return Names(self._subjects, self._titles, {own.split()[0] for own in heads & self._known})

    def _keys(self, table: str, heads: Iterable[str]) -> list[str]:
        sql = f"SELECT DISTINCT head, key FROM {table} WHERE head IN {JSON_LIST}"
        rows = self._index.db.execute(sql, (listed(heads),)).fetchall()
        self._known.update(head for head, _ in rows)
        return [key for _, key in rows]
