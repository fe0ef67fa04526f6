"""What the stored pages link to and rest on, as their last renders recorded it."""

from collections.abc import Collection, Iterable, Iterator

from citewiki.store.index import JSON_LIST, Index, as_json_list


def links_of_page(index: Index, page_id: str) -> list[str]:
    """Return the paths to which a page and its parts link."""
    return index.column("SELECT DISTINCT path FROM links WHERE page = ? ORDER BY path", page_id)


def all_links(index: Index) -> Iterator[tuple[str, str]]:
    """Yield the path of the linking page and the path of the target, for each link."""
    return index.rows("SELECT pages.path, links.path FROM links JOIN pages ON id = page")


def all_link_targets(index: Index) -> set[str]:
    return set(index.column("SELECT DISTINCT path FROM links"))


def links_to(index: Index, paths: Collection[str]) -> list[tuple[str, str]]:
    """Return the id of the linking page and the path of the target, for each link to one of these paths."""
    return list(index.rows(f"SELECT page, path FROM links WHERE path IN {JSON_LIST}", as_json_list(paths)))


def page_ids_reading_sources(index: Index, source_ids: Iterable[str]) -> list[str]:
    tags = [f"source:{source_id}" for source_id in source_ids]
    return index.column(f"SELECT page FROM depends WHERE tag IN {JSON_LIST}", as_json_list(tags))


def sources_read_by_page(index: Index, page_id: str) -> list[str]:
    """Return the sources that the render of a page, or of one of its parts, read."""
    sql = "SELECT substr(tag, 8) FROM depends WHERE page = ? AND tag > 'source:' AND tag < 'source;'"
    return index.column(sql, page_id)


def sources_read_by_pages(index: Index, page_ids: Collection[str]) -> list[str]:
    """Return the sources that the renders of these pages read, without their lazy parts."""
    sql = (
        "SELECT DISTINCT substr(tag, 8) FROM depends"
        f" WHERE page IN {JSON_LIST} AND part = '' AND tag GLOB 'source:*'"
    )
    return index.column(sql, as_json_list(page_ids))


def sources_behind_page_conflicts(index: Index, page_id: str) -> list[str]:
    """Return the provenance of the conflicts that a page's render read."""
    sql = (
        "SELECT saw.value FROM depends CROSS JOIN conflicts ON conflicts.id = substr(tag, 10),"
        " json_each(CAST(record AS TEXT), '$.saw') AS saw"
        " WHERE page = ? AND tag > 'conflict:' AND tag < 'conflict;'"
    )
    return index.column(sql, page_id)
