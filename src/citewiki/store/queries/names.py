"""The names of subjects: how sources spell them, which are joined, and which have a page."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from citewiki.store.index import JSON_LIST, Index, as_json_list
from citewiki.store.queries.decisions import JOIN_BY_DECISION

if TYPE_CHECKING:
    from citewiki.store.view import View

_KEY_TABLES = ("page_keys", "source_keys")
_LAST_CHARACTER = chr(0x10FFFF)


class Spelling(NamedTuple):
    """One way in which sources spell a name, with the type of subject that they give it."""

    key: str
    name: str
    type: str
    source_count: int
    """How many sources use it. Others may give it as an alias."""


class NamedSubject(NamedTuple):
    """A subject that `read` found in a source."""

    key: str
    name: str
    is_main: bool


class KeyJoin(NamedTuple):
    key: str
    other_key: str
    is_by_decision: bool
    """A person joined the two, and not a source or a model."""


# Spellings. Triggers keep totals over all sources, so leaving some sources out means counting anew.


def spellings_of(index: Index, keys: Collection[str], *, excluding: Collection[str] = ()) -> list[Spelling]:
    sql, arguments = _spellings_query(f"key IN {JSON_LIST}", [as_json_list(keys)], excluding)
    return [Spelling(*row) for row in index.rows(sql, *arguments)]


def subject_names(index: Index, *, excluding: Collection[str] = ()) -> dict[str, str]:
    spellings, arguments = _spellings_query("1", [], excluding)
    sql = f"SELECT key, min(name) FROM ({spellings}) WHERE used GROUP BY key ORDER BY sum(used) DESC, key"
    return dict(index.rows(sql, *arguments))


def _spellings_query(
    condition: str, arguments: list[str], excluding: Collection[str]
) -> tuple[str, list[str]]:
    if not excluding:
        return f"SELECT key, name, type, used FROM spellings WHERE {condition}", arguments
    sql = (
        "SELECT key, name, type, sum(uses > 0) AS used FROM namings"
        f" WHERE {condition} AND source NOT IN {JSON_LIST} GROUP BY 1, 2, 3"
    )
    return sql, [*arguments, as_json_list(excluding)]


# Which sources name what.


def subjects_named_by(view: View, source_id: str) -> list[NamedSubject]:
    sql = (
        "SELECT source, key, name, main FROM namings WHERE source = ? AND uses"
        " ORDER BY main DESC, uses DESC, key"
    )
    return [NamedSubject(key, name, bool(main)) for _, key, name, main in view.visible_rows(sql, source_id)]


def sources_with_spelling(view: View, key: str, name: str) -> list[str]:
    rows = view.visible_rows("SELECT source FROM namings WHERE key = ? AND name = ?", key, name)
    return sorted(source_id for (source_id,) in rows)


def sources_with_main_subject(view: View, keys: Collection[str]) -> frozenset[str]:
    rows = view.visible_rows(
        f"SELECT source FROM namings WHERE key IN {JSON_LIST} AND main", as_json_list(keys)
    )
    return frozenset(source_id for (source_id,) in rows)


def uses_of_name(view: View, key: str) -> list[tuple[str, int]]:
    """Return each source that has the name, with its number of uses. That is 0 for a mere alias."""
    return list(view.visible_rows("SELECT source, uses FROM namings WHERE key = ?", key))


def most_open_source_naming(view: View, key: str) -> str | None:
    """Return one source that has the name. A source that is open to all users comes first."""
    sql = (
        "SELECT id FROM sources WHERE id IN (SELECT source FROM namings WHERE key = ?)"
        f" AND id NOT IN {JSON_LIST} ORDER BY access, id LIMIT 1"
    )
    source_ids = view.index.column(sql, key, as_json_list(view.hidden_sources))
    return source_ids[0] if source_ids else None


def sources_with_keys(index: Index, keys: Collection[str]) -> list[str]:
    """Return the sources in which `read` found one of these names."""
    return index.column(f"SELECT DISTINCT source FROM namings WHERE key IN {JSON_LIST}", as_json_list(keys))


def keys_named_by(index: Index, source_ids: Collection[str]) -> list[str]:
    return index.column(
        f"SELECT DISTINCT key FROM namings WHERE source IN {JSON_LIST}", as_json_list(source_ids)
    )


def keys_still_named(index: Index, keys: Collection[str]) -> set[str]:
    """Return those of the keys that some source names."""
    return set(index.column(f"SELECT key FROM namings WHERE key IN {JSON_LIST}", as_json_list(keys)))


def all_name_keys(index: Index) -> list[str]:
    """Return each key that a source names or that a page has."""
    return index.column("SELECT key FROM namings UNION SELECT key FROM page_keys")


# Joins.


def joins_from(view: View, keys: Collection[str]) -> list[KeyJoin]:
    """Return the joins of these keys. Those by decision are all there, so check them against the view's."""
    sql = f"SELECT source, key, other FROM joins WHERE key IN {JSON_LIST}"
    joins = []
    for joined_by, key, other_key in view.visible_rows(sql, as_json_list(keys)):
        joins.append(KeyJoin(key, other_key, is_by_decision=joined_by.startswith(JOIN_BY_DECISION)))
    return joins


def joining_sources(index: Index, keys: Collection[str] | None = None) -> list[str]:
    """Return the sources that join one of these keys, or any key, to another."""
    sql = "SELECT DISTINCT source FROM joins"
    if keys is None:
        joiners = index.column(sql)
    else:
        joiners = index.column(f"{sql} WHERE key IN {JSON_LIST}", as_json_list(keys))
    return [joiner for joiner in joiners if not joiner.startswith(JOIN_BY_DECISION)]


# The names of pages and sources. Look each key up in a view before it is shown.


def keys_with_heads(index: Index, heads: Collection[str]) -> set[str]:
    heads_json = as_json_list(heads)
    keys: set[str] = set()
    for table in _KEY_TABLES:
        keys.update(index.column(f"SELECT key FROM {table} WHERE head IN {JSON_LIST}", heads_json))
    return keys


def keys_with_prefix(index: Index, prefix: str, limit: int) -> list[str]:
    """Return up to `limit` keys of pages that start with the prefix, and as many keys of sources."""
    keys = []
    for table in _KEY_TABLES:
        sql = f"SELECT key FROM {table} WHERE key >= ? AND key < ? LIMIT ?"
        keys += index.column(sql, prefix, prefix + _LAST_CHARACTER, limit)
    return keys


def keys_of_page(index: Index, page_id: str) -> list[str]:
    return index.column("SELECT key FROM page_keys WHERE page = ? ORDER BY key", page_id)


def page_ids_by_key(index: Index) -> dict[str, str]:
    return dict(index.rows("SELECT key, page FROM page_keys"))


# How often the subjects of pages are named.


def name_counts_by_page(index: Index) -> dict[str, int]:
    """Return how often `read` named each page's subject, if more than once. The highest count is first."""
    sql = (
        "SELECT page, sum(used) AS total FROM spellings JOIN page_keys USING (key)"
        " GROUP BY page HAVING total > 1 ORDER BY total DESC, page"
    )
    return dict(index.rows(sql))


def is_named_by_several_sources(index: Index, page_id: str) -> bool:
    sql = "SELECT DISTINCT source FROM page_keys JOIN namings USING (key) WHERE page = ? LIMIT 2"
    return len(index.column(sql, page_id)) > 1


def uses_of_page_names(view: View) -> Iterator[tuple[str, str, int]]:
    """Yield the source, the key and the number of uses wherever a source has a name that has a page."""
    return view.visible_rows("SELECT source, key, uses FROM namings JOIN page_keys USING (key)")
