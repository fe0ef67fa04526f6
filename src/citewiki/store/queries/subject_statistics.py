"""Which sources speak of a subject, and how much. It serves subjects with too many quotes to decode."""

from collections.abc import Collection

from citewiki.store.index import JSON_LIST, as_json_list
from citewiki.store.view import View

BUSY = 120
"""A subject with more sources than this is busy."""
LEADING = 24
"""The page of a busy subject draws on this many sources."""

_IS_FILED = f"key IN {JSON_LIST} AND source NOT IN {JSON_LIST}"
"""Its two arguments come from `_filed_arguments`."""
_UNUSED_CLAIMS = f"FROM filings WHERE {_IS_FILED} AND NOT mention AND quote NOT IN {JSON_LIST}"


def bytes_by_source(view: View, keys: Collection[str]) -> dict[str, int]:
    """Return how many bytes each source has filed under the keys, in the order of their origins."""
    sql = f"SELECT source, size FROM subject_statistics WHERE {_IS_FILED} ORDER BY origin"
    sizes: dict[str, int] = {}
    for source_id, size in view.index.rows(sql, *_filed_arguments(view, keys)):
        sizes[source_id] = sizes.get(source_id, 0) + size
    return sizes


def leading_sources(view: View, keys: Collection[str], limit: int) -> list[str]:
    """Return the sources that say most, weighed as in `render/quote_ranking.py` but for their standing."""
    is_main = f"source IN (SELECT source FROM namings WHERE key IN {JSON_LIST} AND main)"
    sql = (
        f"SELECT source FROM subject_statistics WHERE {_IS_FILED} GROUP BY origin"
        f" ORDER BY min(sum(weight), 8) + 8 * ({is_main}) DESC, origin LIMIT ?"
    )
    return view.index.column(sql, *_filed_arguments(view, keys), as_json_list(keys), limit)


def sources_with_unused_claims(
    view: View, keys: Collection[str], used_quotes: Collection[str], limit: int
) -> list[str]:
    """Return some sources that have a claim besides the quotes with these ids."""
    sql = f"SELECT DISTINCT source {_UNUSED_CLAIMS} ORDER BY key, source LIMIT ?"
    return view.index.column(sql, *_filed_arguments(view, keys), as_json_list(used_quotes), limit)


def count_unused_claims(view: View, keys: Collection[str], used_quotes: Collection[str]) -> int:
    """Return how many claims there are besides the quotes with these ids."""
    sql = f"SELECT count(DISTINCT quote) {_UNUSED_CLAIMS}"
    return int(view.index.column(sql, *_filed_arguments(view, keys), as_json_list(used_quotes))[0])


def disputed_sources(view: View, keys: Collection[str], limit: int) -> list[str]:
    """Return the sources that are disputed on this subject. A conflict that is only possible comes last."""
    view.read_tags |= {f"disputed on:{key}" for key in keys}
    sql = (
        "SELECT source FROM sides CROSS JOIN filings INDEXED BY filings_key USING (source)"
        f" CROSS JOIN conflicts ON id = conflict WHERE {_IS_FILED}"
        " AND block = json_extract(filings.record || '', '$.block') AND state != 'dismissed'"
        " GROUP BY source ORDER BY min(state = 'possible'), source LIMIT ?"
    )
    return view.index.column(sql, *_filed_arguments(view, keys), limit)


def _filed_arguments(view: View, keys: Collection[str]) -> tuple[str, str]:
    """Return the keys that the view has and the sources that it hides, and leave the keys' tags."""
    view.read_tags |= {f"about:{key}" for key in keys}
    visible_keys = [key for key in keys if view.has_name(key)]
    return as_json_list(visible_keys), as_json_list(view.hidden_sources)
