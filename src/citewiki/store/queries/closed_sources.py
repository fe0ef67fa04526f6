"""Which sources are closed to a group, masked, or for local models only."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from citewiki.core.records.decisions import ClosedSource
from citewiki.store.index import JSON_LIST, Index, as_json_list
from citewiki.text.secrets.columns import Cell

_MASK = "json_extract(CAST(record AS TEXT), '$.mask')"
_LOCAL_ONLY = "json_extract(CAST(record AS TEXT), '$.local_only')"


class MarkedSources(NamedTuple):
    masked: set[str]
    local_only: set[str]


def sources_closed_to_groups(index: Index, groups: Iterable[str]) -> frozenset[str]:
    """Return the sources that none of these groups may see, with those that were closed when removed."""
    sql = (
        "SELECT id FROM sources WHERE access != '' AND access NOT IN (SELECT value FROM json_each(?1))"
        " UNION ALL SELECT about FROM decisions JOIN decided ON decision = id WHERE kind = ?2"
        " AND json_extract(CAST(record AS TEXT), '$.value') NOT IN (SELECT value FROM json_each(?1))"
        " AND about NOT IN (SELECT id FROM sources)"
    )
    return frozenset(index.column(sql, as_json_list(groups), ClosedSource.kind))


def closed_source_ids(index: Index) -> list[str]:
    """Return all closed sources, by group and origin."""
    return index.column("SELECT id FROM sources WHERE access != '' ORDER BY access, origin")


def has_closed_sources(index: Index) -> bool:
    return bool(index.column("SELECT 1 FROM sources WHERE access != '' LIMIT 1"))


def access_groups(index: Index) -> list[str]:
    """Return the groups to which some source is closed, in order."""
    return index.column("SELECT DISTINCT access FROM sources WHERE access != '' ORDER BY access")


def marked_sources_in(index: Index) -> MarkedSources:
    sql = (
        f"SELECT id, {_MASK}, {_LOCAL_ONLY} FROM sources INDEXED BY sources_guarded"
        f" WHERE {_MASK} OR {_LOCAL_ONLY}"
    )
    marked = MarkedSources(masked=set(), local_only=set())
    for source_id, is_masked, is_local_only in index.rows(sql):
        if is_masked:
            marked.masked.add(source_id)
        if is_local_only:
            marked.local_only.add(source_id)
    return marked


def cued_cells_of(index: Index, source_ids: Collection[str] | None) -> dict[str, set[Cell]]:
    """Return, by source, the values that their tables' headings give away. None means all sources."""
    sql = "SELECT source, kind, value FROM cued_cells"
    if source_ids is None:
        rows = index.rows(sql)
    else:
        rows = index.rows(f"{sql} WHERE source IN {JSON_LIST}", as_json_list(source_ids))
    cells: dict[str, set[Cell]] = {}
    for source_id, kind, value in rows:
        cells.setdefault(source_id, set()).add((kind, value))
    return cells
