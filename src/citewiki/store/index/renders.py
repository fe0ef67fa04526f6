"""What each page's last render read and linked to, so that a commit renders only the pages it affects.

A long page goes on in lazy parts. Each has its own tags, and is laid out only when one of them is touched
or its signature changes.
"""

from collections.abc import Iterable

from citewiki.core.records.pages import Page
from citewiki.store.index.database import JSON_LIST, Index, as_json_list
from citewiki.store.index.index_rows import update_index_row
from citewiki.text.mentions import head


def record_render(
    index: Index, page_id: str, summary: str, links: Iterable[str], tags: Iterable[str]
) -> None:
    sql = "UPDATE pages SET summary = ?1 WHERE id = ?2 AND summary IS NOT ?1"
    if index.db.execute(sql, (summary, page_id)).rowcount:
        update_index_row(index, page_id)
    index.replace_values("links", "path", links, page=page_id, part="")
    index.replace_values("depends", "tag", tags, page=page_id, part="")


def record_part_render(
    index: Index, part: Page, signature: str, links: Iterable[str], tags: Iterable[str]
) -> None:
    """Record the render of a lazy part. Its links and tags count as its page's too."""
    index.db.execute("INSERT OR REPLACE INTO lazy_parts VALUES (?, ?, ?)", (part.of, part.id, signature))
    index.replace_values("links", "path", links, page=part.of, part=part.id)
    index.replace_values("depends", "tag", tags, page=part.of, part=part.id)


def keep_part_renders(index: Index, page_id: str, part_ids: Iterable[str]) -> None:
    """Forget the renders of all lazy parts of the page but these."""
    recorded_ids = set(index.column("SELECT part FROM lazy_parts WHERE page = ?", page_id))
    for part_id in recorded_ids.difference(part_ids):
        for table in ("links", "depends", "lazy_parts"):
            index.db.execute(f"DELETE FROM {table} WHERE page = ? AND part = ?", (page_id, part_id))


def part_signatures(index: Index, page_id: str) -> dict[str, str]:
    """Return the signature under which each lazy part that has a file was last rendered."""
    sql = "SELECT part, signature FROM lazy_parts CROSS JOIN pages ON id = part WHERE page = ?"
    return dict(index.rows(sql, page_id))


def pages_to_render(index: Index) -> set[str]:
    """Return the ids of the pages and lazy parts whose last render read something that was touched."""
    sql = f"SELECT DISTINCT page, part FROM depends WHERE tag IN {JSON_LIST}"
    rows = list(index.rows(sql, as_json_list(index.touched)))
    for name_head in set(map(head, index.touched_names)):
        rows += _pages_with_words(index, name_head.split())
    ids = set()
    for page_id, part_id in rows:
        ids.add(page_id)
        if part_id:
            ids.add(part_id)
    return ids


def _pages_with_words(index: Index, words: list[str]) -> list[tuple[str, str]]:
    """Return the pages and parts whose prose has all these words. A name's first word alone may be common."""
    sql = " INTERSECT ".join(["SELECT page, part FROM depends WHERE tag = ?"] * len(words))
    tags = [f"word:{word}" for word in words]
    return list(index.rows(sql, *tags))
