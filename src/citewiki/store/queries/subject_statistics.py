"""The sources that speak of a subject, for one that has too many to decode what they say."""

from collections.abc import Collection

from citewiki.store.index import JSON_LIST, listed
from citewiki.store.view import View

BUSY, LEADING = 120, 24
"""A subject with more sources than the first is busy, and is then told by as many as the second."""
_FILED = f"key IN {JSON_LIST} AND source NOT IN {JSON_LIST}"
_UNHEARD = f"FROM filings WHERE {_FILED} AND NOT mention AND quote NOT IN {JSON_LIST}"


def bytes_by_source(view: View, keys: Collection[str]) -> dict[str, int]:
    """How many bytes each source has filed here, in the order of their origins."""
    sql = f"SELECT source, size FROM voices WHERE {_FILED} ORDER BY origin"
    found: dict[str, int] = {}
    for source, size in view.index.db.execute(sql, _arguments(view, keys)):
        found[source] = found.get(source, 0) + size
    return found


def leading_sources(view: View, keys: Collection[str], limit: int) -> list[str]:
    """Those that say most of it, weighed as in `pages.weighing.by_source` but for their standing."""
    is_main = f"source IN (SELECT source FROM namings WHERE key IN {JSON_LIST} AND main)"
    return view.index.column(
        f"SELECT source FROM voices WHERE {_FILED} GROUP BY origin"
        f" ORDER BY min(sum(weight), 8) + 8 * ({is_main}) DESC, origin LIMIT ?",
        *_arguments(view, keys),
        listed(keys),
        limit,
    )


def sources_with_unused_claims(
    view: View, keys: Collection[str], heard: Collection[str], limit: int
) -> list[str]:
    """Some that have a claim besides the quotes with these ids."""
    sql = f"SELECT DISTINCT source {_UNHEARD}"
    return view.index.column(
        f"{sql} ORDER BY key, source LIMIT ?", *_arguments(view, keys), listed(heard), limit
    )


def count_unused_claims(view: View, keys: Collection[str], heard: Collection[str]) -> int:
    """How many claims there are besides the quotes with these ids."""
    sql = f"SELECT count(DISTINCT quote) {_UNHEARD}"
    return int(view.index.column(sql, *_arguments(view, keys), listed(heard))[0])


def disputed_sources(view: View, keys: Collection[str], limit: int) -> list[str]:
    """Those that are disputed on this subject. A conflict that is only possible comes last."""
    view.read_tags |= {f"disputed on:{key}" for key in keys}
    fact = "json_extract({}.record || '', '$.{}')".format
    return view.index.column(
        "SELECT source FROM sides CROSS JOIN filings INDEXED BY filings_key USING (source)"
        f" CROSS JOIN conflicts ON id = conflict WHERE {_FILED} AND block = {fact('filings', 'block')}"
        " AND state != 'dismissed' GROUP BY source ORDER BY min(state = 'possible'), source LIMIT ?",
        *_arguments(view, keys),
        limit,
    )


def _arguments(view: View, keys: Collection[str]) -> tuple[str, str]:
    view.read_tags |= {f"about:{key}" for key in keys}
    return listed(key for key in keys if view.has_name(key)), listed(view.hidden_sources)
