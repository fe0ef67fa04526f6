"""The listed pages in the order of the index, so that a part of it can be told to be unchanged unread."""

import sqlite3
from hashlib import blake2b
from typing import NamedTuple

from citewiki.core.records.pages import UNLISTED, Card

LONGEST_SUMMARY = 130


class IndexRow(NamedTuple):
    type: str
    title: str
    path: str
    page: str
    size: int
    """Of its line, roughly."""
    mark: int
    """A hash of its line."""


def spine(card: Card, summary: str) -> IndexRow:
    size = len(f"[[{card.path}{card.title}]]{summary[:LONGEST_SUMMARY]}".encode())
    digest = blake2b(f"{card.id}\0{card.path}\0{card.title}\0{summary}".encode(), digest_size=6).digest()
    return IndexRow(card.type, card.title.casefold(), card.path, card.id, size, int.from_bytes(digest))


def shelve(db: sqlite3.Connection, page: str) -> None:
    """Call this when a page's card or summary has changed, or the page has gone."""
    db.execute("DELETE FROM spines WHERE page = ?", (page,))
    row = db.execute("SELECT id, type, path, title, summary FROM pages WHERE id = ?", (page,)).fetchone()
    if row and row[1] not in UNLISTED:
        db.execute("INSERT INTO spines VALUES (?, ?, ?, ?, ?, ?)", spine(Card(*row[:4]), row[4] or ""))
