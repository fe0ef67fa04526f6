"""The index: a SQLite cache of the ledger, which every operation reads instead of the files.

A writer plans in an open transaction, which readers do not see and which a missing reply rolls back.
Each change leaves a tag in `touched`. The pages to render again are those whose last render read
one of these tags (see `View`).
"""

import json
import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Page
from citewiki.store.codec import encode
from citewiki.store.index.index_rows import shelve
from citewiki.store.read_only import cache_folder
from citewiki.store.vault import Vault
from citewiki.text.mentions import head

VERSION = 23
JSON_LIST = "(SELECT value FROM json_each(?))"
"""SQL for a list of any length, which is passed as `listed(values)`."""


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def fold_path(path: str) -> str:
    """Paths that are equal here are one file on macOS or Windows, and one link in Obsidian."""
    return unicodedata.normalize("NFC", path).casefold()


class Index:
    def __init__(self, vault: Vault) -> None:
        self.db = sqlite3.connect(cache_folder(vault) / "index.sqlite", timeout=60, isolation_level=None)
        self.layout = vault.layout
        self.touched: set[str] = set()
        self.touched_names: set[str] = set()
        """The keys of pages and sources that have changed, to which a written page may link."""

    def close(self) -> None:
        self.db.close()

    def column(self, sql: str, *arguments: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, arguments)]

    def is_at(self, heads: Iterable[str]) -> bool:
        try:
            return self.column("SELECT value FROM stamp") == [_stamp(heads)]
        except sqlite3.DatabaseError:
            return False

    def begin_empty(self) -> None:
        self.db.execute("PRAGMA journal_mode = WAL")
        self.begin()
        virtual_first = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rootpage"
        for table in self.column(virtual_first):
            self.db.execute(f'DROP TABLE IF EXISTS "{table}"')
        script = files(__package__).joinpath("tables.sql").read_text("utf-8")
        for statement in re.split(r";\n(?! |END)", script):  # `executescript` would commit.
            self.db.execute(statement)

    def begin(self) -> None:
        self.db.execute("PRAGMA synchronous = NORMAL")
        self.db.execute("PRAGMA cache_size = -160000")
        self.db.execute("BEGIN IMMEDIATE")

    def stamp(self, heads: Iterable[str]) -> None:
        self.db.execute("DELETE FROM stamp")
        self.db.execute("INSERT INTO stamp VALUES (?)", (_stamp(heads),))

    def put_page(self, page: Page) -> None:
        card = (page.type, page.path, page.title)
        old = self.db.execute("SELECT type, path, title FROM pages WHERE id = ?", (page.id,)).fetchone()
        old_keys = self.column("SELECT key FROM page_keys WHERE page = ?", page.id)
        if old != card or set(old_keys) != set(page.keys):
            self._touch_card(page.id, [*old_keys, *page.keys])
            self.db.execute("DELETE FROM page_keys WHERE page = ?", (page.id,))
            self.db.executemany(
                "INSERT OR REPLACE INTO page_keys VALUES (?, ?, ?)",
                [(key, page.id, head(key)) for key in page.keys],
            )
        self.db.execute(
            "INSERT OR REPLACE INTO pages VALUES"
            " (?1, ?2, ?3, ?4, ?5, ?6, (SELECT summary FROM pages WHERE id = ?1), ?7)",
            (page.id, *card, fold_path(page.path), page.of, encode(page)),
        )
        if old != card:
            self.touched |= {f"title:{title.casefold()}" for title in (page.title, *(old or ())[2:])}
            shelve(self.db, page.id)
        self._put_citations(page.id, _citations(page))
        self._put_members(page.id, page.members)

    def drop_page(self, page: Page) -> None:
        self._touch_card(page.id, page.keys)
        self.touched.add(f"title:{page.title.casefold()}")
        self.db.execute("DELETE FROM pages WHERE id = ?", (page.id,))
        shelve(self.db, page.id)
        self._put_citations(page.id, {})
        self._put_members(page.id, ())
        for table in ("page_keys", "links", "depends", "deferred"):
            self.db.execute(f"DELETE FROM {table} WHERE page = ?", (page.id,))

    def put_render(self, page: str, summary: str, links: Iterable[str], tags: Iterable[str]) -> None:
        sql = "UPDATE pages SET summary = ?1 WHERE id = ?2 AND summary IS NOT ?1"
        if self.db.execute(sql, (summary, page)).rowcount:
            shelve(self.db, page)
        self._put_reads(page, "", links, tags)

    def put_part(self, part: Page, signature: str, links: Iterable[str], tags: Iterable[str]) -> None:
        """The render of a deferred part. Its links and tags count as its page's too."""
        self.db.execute("INSERT OR REPLACE INTO deferred VALUES (?, ?, ?)", (part.of, part.id, signature))
        self._put_reads(part.of, part.id, links, tags)

    def keep_parts(self, page: str, parts: Iterable[str]) -> None:
        """Forget the renders of the page's other deferred parts."""
        for part in set(self.column("SELECT part FROM deferred WHERE page = ?", page)).difference(parts):
            for table in ("links", "depends", "deferred"):
                self.db.execute(f"DELETE FROM {table} WHERE page = ? AND part = ?", (page, part))

    def signatures(self, page: str) -> dict[str, str]:
        """Of the deferred parts that have a file, as they were last rendered."""
        sql = "SELECT part, signature FROM deferred CROSS JOIN pages ON id = part WHERE page = ?"
        return dict(self.db.execute(sql, (page,)))

    def dependents(self) -> set[str]:
        """The pages and deferred parts that read what was touched."""
        sql = f"SELECT DISTINCT page, part FROM depends WHERE tag IN {JSON_LIST}"
        rows = self.db.execute(sql, (listed(self.touched),)).fetchall()
        for words in set(map(head, self.touched_names)):
            rows += self._holding(words.split())
        return {page_or_part for row in rows for page_or_part in row if page_or_part}

    def _holding(self, words: list[str]) -> list[tuple[str, str]]:
        """The pages and parts whose prose has all these words. A name's first word alone may be common."""
        sql = " INTERSECT ".join(["SELECT page, part FROM depends WHERE tag = ?"] * len(words))
        return self.db.execute(sql, [f"word:{word}" for word in words]).fetchall()

    def _put_reads(self, page: str, part: str, links: Iterable[str], tags: Iterable[str]) -> None:
        self._replace("links", "path", links, page=page, part=part)
        self._replace("depends", "tag", tags, page=page, part=part)

    def _put_members(self, page: str, members: Iterable[str]) -> None:
        old = self.column("SELECT member FROM members WHERE page = ?", page)
        self.touched |= {f"member:{member}" for member in set(old) ^ set(members)}
        self._replace("members", "member", members, page=page)

    def _put_citations(self, page: str, new: dict[str, str]) -> None:
        old = dict(self.db.execute("SELECT source, statements FROM citations WHERE page = ?", (page,)))
        if old != new:
            self.touched |= {f"cited:{source}" for source, _ in old.items() ^ new.items()}
            self.db.execute("DELETE FROM citations WHERE page = ?", (page,))
            self.db.executemany(
                "INSERT INTO citations VALUES (?2, ?1, ?3)", [(page, *row) for row in new.items()]
            )

    def _touch_card(self, page: str, keys: Iterable[str]) -> None:
        self.touched.add(f"page:{page}")
        for key in keys:
            self.touched.add(f"card:{key}")
            self.touched_names.add(key)

    def _replace(self, table: str, column: str, values: Iterable[str], **owner: str) -> None:
        where, ids = " AND ".join(f"{name} = ?" for name in owner), tuple(owner.values())
        old, new = set(self.column(f"SELECT {column} FROM {table} WHERE {where}", *ids)), set(values)
        if gone := old - new:
            self.db.execute(
                f"DELETE FROM {table} WHERE {where} AND {column} IN {JSON_LIST}", (*ids, listed(gone))
            )
        if added := new - old:
            rows = f"SELECT {'?, ' * len(ids)}value FROM json_each(?)"
            self.db.execute(
                f"INSERT INTO {table} ({', '.join(owner)}, {column}) {rows}", (*ids, listed(added))
            )


def _citations(page: Page) -> dict[str, str]:
    sources = {quote.id: quote.source for quote in page.quotes}
    citing: dict[str, list[str]] = {source: [] for source in sources.values()}
    for statement in page.statements:
        for quote in statement.cites:
            citing[sources[quote]].append(statement.id)
    return {source: derive_id(page.title, *statements) for source, statements in citing.items()}


def discard(vault: Vault) -> None:
    for file in cache_folder(vault).glob("index.sqlite*"):
        file.unlink()


def _stamp(heads: Iterable[str]) -> str:
    return " ".join([str(VERSION), *heads])
