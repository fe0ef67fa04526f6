"""Entering pages in the index, with their names, their members and the sources that they cite."""

from collections.abc import Iterable

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Page
from citewiki.store.codec import encode
from citewiki.store.index.database import Index, fold_path
from citewiki.store.index.index_rows import update_index_row
from citewiki.text.mentions import head


def enter_page(index: Index, page: Page) -> None:
    """Add or replace a page. The summary from its last render is kept."""
    card = (page.type, page.path, page.title)
    old_card = next(index.rows("SELECT type, path, title FROM pages WHERE id = ?", page.id), None)
    old_keys = index.column("SELECT key FROM page_keys WHERE page = ?", page.id)
    if old_card != card or set(old_keys) != set(page.keys):
        _touch_card(index, page.id, [*old_keys, *page.keys])
        index.db.execute("DELETE FROM page_keys WHERE page = ?", (page.id,))
        key_rows = [(key, page.id, head(key)) for key in page.keys]
        index.db.executemany("INSERT OR REPLACE INTO page_keys VALUES (?, ?, ?)", key_rows)
    index.db.execute(
        "INSERT OR REPLACE INTO pages VALUES"
        " (?1, ?2, ?3, ?4, ?5, ?6, (SELECT summary FROM pages WHERE id = ?1), ?7)",
        (page.id, *card, fold_path(page.path), page.of, encode(page)),
    )
    if old_card != card:
        _touch_title(index, page.title)
        if old_card:
            _, _, old_title = old_card
            _touch_title(index, old_title)
        update_index_row(index, page.id)
    _put_citations(index, page.id, _citation_hashes(page))
    _put_members(index, page.id, page.members)


def delete_page(index: Index, page: Page) -> None:
    _touch_card(index, page.id, page.keys)
    _touch_title(index, page.title)
    index.db.execute("DELETE FROM pages WHERE id = ?", (page.id,))
    update_index_row(index, page.id)
    _put_citations(index, page.id, {})
    _put_members(index, page.id, ())
    for table in ("page_keys", "links", "depends", "lazy_parts"):
        index.db.execute(f"DELETE FROM {table} WHERE page = ?", (page.id,))


def _put_members(index: Index, page_id: str, members: tuple[str, ...]) -> None:
    old_members = index.column("SELECT member FROM members WHERE page = ?", page_id)
    index.touched |= {f"member:{member}" for member in set(old_members) ^ set(members)}
    index.replace_values("members", "member", members, page=page_id)


def _put_citations(index: Index, page_id: str, hashes: dict[str, str]) -> None:
    old_hashes = dict(index.rows("SELECT source, statements FROM citations WHERE page = ?", page_id))
    if old_hashes == hashes:
        return
    index.touched |= {f"cited:{source}" for source, _ in old_hashes.items() ^ hashes.items()}
    index.db.execute("DELETE FROM citations WHERE page = ?", (page_id,))
    rows = [(source, page_id, digest) for source, digest in hashes.items()]
    index.db.executemany("INSERT INTO citations VALUES (?, ?, ?)", rows)


def _citation_hashes(page: Page) -> dict[str, str]:
    """Return, for each source that the page quotes, a hash of the statements that cite it."""
    source_of_quote = {quote.id: quote.source for quote in page.quotes}
    citing: dict[str, list[str]] = {source: [] for source in source_of_quote.values()}
    for statement in page.statements:
        for quote_id in statement.cites:
            citing[source_of_quote[quote_id]].append(statement.id)
    return {source: derive_id(page.title, *statement_ids) for source, statement_ids in citing.items()}


def _touch_card(index: Index, page_id: str, keys: Iterable[str]) -> None:
    index.touched.add(f"page:{page_id}")
    for key in keys:
        index.touched.add(f"card:{key}")
        index.touched_names.add(key)


def _touch_title(index: Index, title: str) -> None:
    index.touched.add(f"title:{title.casefold()}")
