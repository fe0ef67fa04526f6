"""Filings: the quotes that are filed under each name."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from citewiki.core.records.pages import Filing
from citewiki.core.records.sources import Quote
from citewiki.store.codec import decode
from citewiki.store.index import JSON_LIST, Index, as_json_list

if TYPE_CHECKING:
    from citewiki.store.view import View

_FILINGS = "SELECT source, key, rank, mention, record FROM filings"
_TEXT = "json_extract(CAST(record AS TEXT), '$.text')"


class FilingRef(NamedTuple):
    """A filing without the words of its quote."""

    source: str
    key: str
    quote_id: str


# Whole filings.


def filings_under(index: Index, keys: Collection[str]) -> list[Filing]:
    return _select(index, f"key IN {JSON_LIST}", as_json_list(keys))


def filings_under_in(index: Index, keys: Collection[str], source_ids: Collection[str]) -> list[Filing]:
    condition = f"key IN {JSON_LIST} AND source IN {JSON_LIST}"
    return _select(index, condition, as_json_list(keys), as_json_list(source_ids))


def filings_from(index: Index, source_id: str) -> list[Filing]:
    return _select(index, "source = ?", source_id)


def best_filings(
    view: View, keys: Collection[str], main_sources: Collection[str], limit: int
) -> list[Filing]:
    """Return some filings under these keys: those of the main sources first, and claims before mentions."""
    sql = f"{_FILINGS} WHERE key IN {JSON_LIST} ORDER BY source NOT IN {JSON_LIST}, mention, rank, source"
    rows = view.visible_rows(sql, as_json_list(keys), as_json_list(main_sources))
    return _decode_filings(islice(rows, limit))


def claims_under_joined_keys(index: Index, key: str, limit: int) -> list[Quote]:
    """Return some claims that are filed under a key, or under one that is directly joined to it."""
    sql = (
        "SELECT record FROM filings WHERE key IN (SELECT ?1 UNION SELECT other FROM joins WHERE key = ?1)"
        " AND NOT mention LIMIT ?2"
    )
    return [decode(Quote, record) for record in index.column(sql, key, limit)]


def sample_texts_under(view: View, key: str, limit: int) -> list[str]:
    """Return the words of some quotes that are filed under a key."""
    sql = f"SELECT {_TEXT} FROM filings WHERE key = ? AND source NOT IN {JSON_LIST} LIMIT ?"
    return view.index.column(sql, key, as_json_list(view.hidden_sources), limit)


def _select(index: Index, condition: str, *arguments: str) -> list[Filing]:
    sql = f"{_FILINGS} WHERE {condition} ORDER BY source, mention, rank, key"
    return _decode_filings(index.rows(sql, *arguments))


def _decode_filings(rows: Iterable[tuple[Any, ...]]) -> list[Filing]:
    return [Filing(key, decode(Quote, record), rank, bool(mention)) for _, key, rank, mention, record in rows]


# Where quotes are filed.


def all_filing_refs(view: View) -> Iterator[FilingRef]:
    return map(FilingRef._make, view.visible_rows("SELECT source, key, quote FROM filings"))


def filing_refs_of_quotes(index: Index, quote_ids: Collection[str]) -> list[FilingRef]:
    sql = f"SELECT source, key, quote FROM filings WHERE quote IN {JSON_LIST}"
    return [FilingRef(*row) for row in index.rows(sql, as_json_list(quote_ids))]


def filing_refs_using_name(view: View, source_ids: Collection[str], key: str) -> list[FilingRef]:
    """Return where these sources' uses of a name are filed, which differs where a person split the name."""
    sql = f"SELECT source, key, quote FROM filings WHERE source IN {JSON_LIST} AND named = ? ORDER BY key"
    return [FilingRef(*row) for row in view.visible_rows(sql, as_json_list(source_ids), key)]


def is_filed(index: Index, quote_id: str) -> bool:
    return bool(index.column("SELECT 1 FROM filings WHERE quote = ? LIMIT 1", quote_id))


def count_filed_quotes(index: Index) -> int:
    return int(index.column("SELECT count(DISTINCT quote) FROM filings")[0])


def count_filed_quotes_by_source(index: Index, source_ids: Collection[str]) -> dict[str, int]:
    sql = f"SELECT source, count(DISTINCT quote) FROM filings WHERE source IN {JSON_LIST} GROUP BY source"
    return dict(index.rows(sql, as_json_list(source_ids)))


# Which sources are filed under a name.


def sources_filed_under(index: Index, keys: Collection[str]) -> list[str]:
    return index.column(f"SELECT DISTINCT source FROM filings WHERE key IN {JSON_LIST}", as_json_list(keys))


def visible_sources_filed_under(view: View, key: str) -> set[str]:
    return {source_id for (source_id,) in view.visible_rows("SELECT source FROM filings WHERE key = ?", key)}


def count_sources_filed_under(view: View, keys: Collection[str], *, up_to: int) -> int:
    sql = (
        f"SELECT DISTINCT source FROM filings WHERE key IN {JSON_LIST} AND source NOT IN {JSON_LIST} LIMIT ?"
    )
    return len(view.index.column(sql, as_json_list(keys), as_json_list(view.hidden_sources), up_to))


def sources_filing_text(index: Index, keys: Collection[str], text: str) -> list[str]:
    """Return the sources that have a quote with exactly these words under one of the keys."""
    sql = f"SELECT source FROM filings WHERE key IN {JSON_LIST} AND {_TEXT} = ?"
    return index.column(sql, as_json_list(keys), text)


def is_source_filed_under(view: View, keys: Collection[str], source_id: str) -> bool:
    sql = f"SELECT source FROM filings WHERE key IN {JSON_LIST} AND source = ? LIMIT 1"
    return any(view.visible_rows(sql, as_json_list(keys), source_id))


def is_other_source_filed_under(view: View, keys: Collection[str], source_id: str) -> bool:
    sql = f"SELECT source FROM filings WHERE key IN {JSON_LIST} AND source != ?"
    return any(view.visible_rows(sql, as_json_list(keys), source_id))


def have_common_quote(view: View, keys: Collection[str], other_keys: Collection[str]) -> bool:
    """Return whether some quote is filed under both subjects."""
    sql = (
        "SELECT one.source FROM filings AS one CROSS JOIN filings AS other ON other.quote = one.quote"
        f" WHERE one.key IN {JSON_LIST} AND +other.key IN {JSON_LIST}"
    )
    return any(view.visible_rows(sql, as_json_list(keys), as_json_list(other_keys)))


# Filings by page.


def page_ids_quoting(index: Index, source_id: str) -> list[str]:
    """Return the pages of the subjects under which a source is filed."""
    return index.column(
        "SELECT DISTINCT page FROM filings JOIN page_keys USING (key) WHERE source = ?", source_id
    )


def count_claims_by_page(index: Index, source_id: str) -> dict[str, int]:
    """Return how many claims a source has for each page that it is filed for. Mentions count as 0."""
    sql = (
        "SELECT page, count(*) - sum(mention) FROM filings JOIN page_keys USING (key)"
        " WHERE source = ? GROUP BY page"
    )
    return dict(index.rows(sql, source_id))


def count_sources_of_page(index: Index, page_id: str, *, with_mentions: bool, up_to: int) -> int:
    sql = (
        "SELECT DISTINCT source FROM page_keys JOIN filings USING (key)"
        " WHERE page = ? AND mention <= ? LIMIT ?"
    )
    return len(index.column(sql, page_id, with_mentions, up_to))


def quote_ids_by_page(index: Index, *, excluding: Collection[str]) -> dict[str, set[str]]:
    """Return the quotes that are filed for each subject's page, except those of some sources."""
    quote_ids: dict[str, set[str]] = {}
    sql = "SELECT page, quote, source FROM page_keys JOIN filings USING (key)"
    for page_id, quote_id, source_id in index.rows(sql):
        if source_id not in excluding:
            quote_ids.setdefault(page_id, set()).add(quote_id)
    return quote_ids
