"""A short row for each line of `index.md`, so that an unchanged part of it needs no page to be read."""

from hashlib import blake2b
from typing import NamedTuple

from citewiki.core.records.pages import UNLISTED, Card
from citewiki.store.index.database import Index

LONGEST_SUMMARY = 130


class IndexRow(NamedTuple):
    """Rows sort in the order of `index.md`."""

    type: str
    folded_title: str
    path: str
    page: str
    size: int
    """The rough size of the line in bytes."""
    line_hash: int


def index_row(card: Card, summary: str) -> IndexRow:
    line = f"[[{card.path}{card.title}]]{summary[:LONGEST_SUMMARY]}"
    digest = blake2b(f"{card.id}\0{card.path}\0{card.title}\0{summary}".encode(), digest_size=6).digest()
    return IndexRow(
        type=card.type,
        folded_title=card.title.casefold(),
        path=card.path,
        page=card.id,
        size=len(line.encode()),
        line_hash=int.from_bytes(digest),
    )


def update_index_row(index: Index, page_id: str) -> None:
    """Call this when a page's card or summary has changed, or the page has gone."""
    index.db.execute("DELETE FROM index_rows WHERE page = ?", (page_id,))
    row = next(index.rows("SELECT type, path, title, summary FROM pages WHERE id = ?", page_id), None)
    if row is None:
        return
    page_type, path, title, summary = row
    if page_type not in UNLISTED:
        card = Card(page_id, page_type, path, title)
        index.db.execute("INSERT INTO index_rows VALUES (?, ?, ?, ?, ?, ?)", index_row(card, summary or ""))


def read_index_sections(index: Index) -> dict[str, list[tuple[str, int, int]]]:
    """Return, by page type, the id, size and line hash of each listed page, in the order of `index.md`."""
    sql = "SELECT page, size, line_hash FROM index_rows WHERE type = ? ORDER BY folded_title, path"
    sections = {}
    for page_type in index.column("SELECT DISTINCT type FROM index_rows"):
        sections[page_type] = list(index.rows(sql, page_type))
    return sections
