"""Keyword search in an adopted wiki's own pages. They change unannounced, so they have an index apart."""

import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass

from citewiki.search.passage_reader import any_of
from citewiki.search.question import Question
from citewiki.search.scope import Scope
from citewiki.search.terms import stem, terms
from citewiki.store.free_pages import free_stamps, page_text, read_free_page
from citewiki.store.read_only import cache_folder
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.free_prose import sentences_of
from citewiki.text.frontmatter import split_properties

_CANDIDATES = 200
_LEAST_SHARE, _TITLE_SHARE = 0.3, 0.5
_MANY_PAGES, _PAUSE_SECONDS = 3_000, 60
"""So many pages are looked through for edits only once in this while."""
_TABLES = """
    CREATE TABLE IF NOT EXISTS pages (path TEXT PRIMARY KEY, stamp TEXT, title TEXT, type TEXT, tags TEXT);
    CREATE TABLE IF NOT EXISTS sentences (id INTEGER PRIMARY KEY, path, line, section, text);
    CREATE INDEX IF NOT EXISTS by_path ON sentences (path);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(own, names, tokenize="ascii tokenchars '._+#'");
    CREATE TABLE IF NOT EXISTS looked (at REAL, pages INT);
"""
_MATCHES = f"""
    SELECT path, line, title, section, text, own, names
    FROM terms JOIN sentences ON id = terms.rowid JOIN pages USING (path)
    WHERE terms MATCH ?1 AND ?2 IN ('', type) AND (?3 = '' OR instr(tags, ' ' || ?3 || ' '))
    ORDER BY rank LIMIT {_CANDIDATES}"""


@dataclass(frozen=True)
class FreeHit:
    path: str
    line: int
    title: str
    section: str
    text: str
    share: float
    """How much of the question it holds, from 0 to 1."""
    words: list[str]


def search_free_prose(vault: Vault, view: View, question: Question, scope: Scope) -> list[FreeHit]:
    """Best first. These pages have no source and no date, so such a filter leaves them out."""
    if not vault.layout.adopted or not view.can_show_files or scope.sources or scope.since or scope.until:
        return []
    wanted = any_of({stem(word.text, "") for word in question.telling})
    with closing(sqlite3.connect(cache_folder(vault) / "free-prose.sqlite", timeout=60)) as db, db:
        db.executescript(_TABLES)
        _catch_up(db, vault, view)
        rows = db.execute(_MATCHES, (wanted, scope.type, scope.tag.casefold())).fetchall()
    hits = (
        FreeHit(path, line, title, section, text, *_fit(question, own.split(), names.split()))
        for path, line, title, section, text, own, names in rows
    )
    return sorted((hit for hit in hits if hit.share >= _LEAST_SHARE), key=lambda hit: -hit.share)


def _fit(question: Question, own: list[str], names: list[str]) -> tuple[float, list[str]]:
    """A word that only the page's name holds counts for less, and cannot make a hit alone."""
    held = [word for word in question.words if stem(word.text, "") in own]
    named = [word for word in question.words if word not in held and stem(word.text, "") in names]
    share = sum(word.weight for word in held) + _TITLE_SHARE * sum(word.weight for word in named)
    words = question.words_among({term for word in held for term in word.stems})
    return share * bool(words), words


def _catch_up(db: sqlite3.Connection, vault: Vault, view: View) -> None:
    recent = "SELECT 1 FROM looked WHERE pages > ? AND at > ?"
    if db.execute(recent, (_MANY_PAGES, time.time() - _PAUSE_SECONDS)).fetchone():
        return
    stamps = free_stamps(vault, view)
    db.execute(
        "INSERT OR REPLACE INTO looked (rowid, at, pages) VALUES (1, ?, ?)", (time.time(), len(stamps))
    )
    known = set(db.execute("SELECT path, stamp FROM pages"))
    for path, _ in known - stamps.items():
        db.execute("DELETE FROM terms WHERE rowid IN (SELECT id FROM sentences WHERE path = ?)", (path,))
        db.execute("DELETE FROM sentences WHERE path = ?", (path,))
        db.execute("DELETE FROM pages WHERE path = ?", (path,))
    for path, stamp in sorted(stamps.items() - known):
        _enter(db, vault, path, stamp)


def _enter(db: sqlite3.Connection, vault: Vault, path: str, stamp: str) -> None:
    page, text = read_free_page(vault.root, path, vault.layout), page_text(vault.root, path)
    tags = " ".join(split_properties(text)[0].get("tags", ())).casefold().replace("#", "").replace(",", " ")
    db.execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?)", (path, stamp, page.title, page.type, f" {tags} "))
    names = " ".join(terms(" ".join([page.title, *page.aliases]), ""))
    for number, sentence in enumerate(() if page.is_generated else sentences_of(text)):
        row = (path, sentence.line, sentence.section, sentence.full_text)
        rowid = db.execute("INSERT INTO sentences VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        own = " ".join([*terms(sentence.full_text, ""), names if number == 0 else ""])
        db.execute("INSERT INTO terms (rowid, own, names) VALUES (?, ?, ?)", (rowid, own, names))
