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
_LEAST_SHARE = 0.3
_NAME_WEIGHT = 0.5
_MANY_PAGES = 3_000
_PAUSE_SECONDS = 60
"""A wiki of many pages is looked through for edits only once in this while."""

_VERSION = 1
"""Raise this with any change to the tables or to the terms. An older index is then made anew."""
_TABLES = f"""
    BEGIN IMMEDIATE;
    DROP TABLE IF EXISTS pages;
    DROP TABLE IF EXISTS sentences;
    DROP TABLE IF EXISTS terms;
    DROP TABLE IF EXISTS looked;
    CREATE TABLE pages (path TEXT PRIMARY KEY, stamp TEXT, title TEXT, type TEXT, tags TEXT);
    CREATE TABLE sentences (id INTEGER PRIMARY KEY, path, line, section, text);
    CREATE INDEX by_path ON sentences (path);
    CREATE VIRTUAL TABLE terms USING fts5(words, names, tokenize="ascii tokenchars '._+#'");
    CREATE TABLE looked (at REAL, pages INT);
    PRAGMA user_version = {_VERSION};
"""
_MATCHES = f"""
    SELECT path, line, title, section, text, words, names
    FROM terms JOIN sentences ON id = terms.rowid JOIN pages USING (path)
    WHERE terms MATCH ?1 AND ?2 IN ('', type) AND (?3 = '' OR instr(tags, ' ' || ?3 || ' '))
    ORDER BY rank LIMIT {_CANDIDATES}"""


@dataclass(frozen=True)
class FreeHit:
    """A sentence of a freely written page that matches a question."""

    path: str
    line: int
    title: str
    section: str
    text: str
    share: float
    """How much of the question it holds, from 0 to 1."""
    words: list[str]


def search_free_prose(vault: Vault, view: View, question: Question, scope: Scope) -> list[FreeHit]:
    """Return the hits, the best first. A filter by source or date leaves these pages out."""
    if not vault.layout.adopted or not view.can_show_files or scope.sources or scope.since or scope.until:
        return []
    expression = any_of({stem(word.text, "") for word in question.content_words})
    with closing(sqlite3.connect(cache_folder(vault) / "free-prose.sqlite", timeout=60)) as db, db:
        if db.execute("PRAGMA user_version").fetchone() != (_VERSION,):
            db.executescript(_TABLES)
        _update_index(db, vault, view)
        rows = db.execute(_MATCHES, (expression, scope.type, scope.tag.casefold())).fetchall()
    hits = []
    for path, line, title, section, text, sentence_terms, name_terms in rows:
        share, words = _match(question, sentence_terms.split(), name_terms.split())
        if share >= _LEAST_SHARE:
            hits.append(
                FreeHit(path, line, title=title, section=section, text=text, share=share, words=words)
            )
    return sorted(hits, key=lambda hit: -hit.share)


def _match(question: Question, sentence_terms: list[str], name_terms: list[str]) -> tuple[float, list[str]]:
    """Return a sentence's share of the question, and the words that it holds.

    A word that only the page's name holds counts for less, and cannot make a hit alone.
    """
    sentence_share = 0.0
    name_share = 0.0
    matched_stems: set[str] = set()
    for word in question.words:
        term = stem(word.text, "")
        if term in sentence_terms:
            sentence_share += word.weight
            matched_stems |= word.stems
        elif term in name_terms:
            name_share += word.weight
    words = question.words_among(matched_stems)
    if not words:
        return 0, []
    return sentence_share + _NAME_WEIGHT * name_share, words


def _update_index(db: sqlite3.Connection, vault: Vault, view: View) -> None:
    """Index the pages that are new or changed, and forget those that are gone."""
    recent = "SELECT 1 FROM looked WHERE pages > ? AND at > ?"
    if db.execute(recent, (_MANY_PAGES, time.time() - _PAUSE_SECONDS)).fetchone():
        return
    stamps = free_stamps(vault, view)
    db.execute(
        "INSERT OR REPLACE INTO looked (rowid, at, pages) VALUES (1, ?, ?)", (time.time(), len(stamps))
    )
    indexed = set(db.execute("SELECT path, stamp FROM pages"))
    for path, _ in indexed - stamps.items():
        db.execute("DELETE FROM terms WHERE rowid IN (SELECT id FROM sentences WHERE path = ?)", (path,))
        db.execute("DELETE FROM sentences WHERE path = ?", (path,))
        db.execute("DELETE FROM pages WHERE path = ?", (path,))
    for path, stamp in sorted(stamps.items() - indexed):
        _index_page(db, vault, path, stamp)


def _index_page(db: sqlite3.Connection, vault: Vault, path: str, stamp: str) -> None:
    page = read_free_page(vault.root, path, vault.layout)
    text = page_text(vault.root, path)
    properties, _ = split_properties(text)
    tags = " ".join(properties.get("tags", ())).casefold().replace("#", "").replace(",", " ")
    db.execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?)", (path, stamp, page.title, page.type, f" {tags} "))
    if page.is_generated:
        return
    name_terms = " ".join(terms(" ".join([page.title, *page.aliases]), ""))
    for number, sentence in enumerate(sentences_of(text)):
        row = (path, sentence.line, sentence.section, sentence.full_text)
        rowid = db.execute("INSERT INTO sentences VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        sentence_terms = " ".join(terms(sentence.full_text, ""))
        if number == 0:  # The page's names alone find its first sentence.
            sentence_terms += f" {name_terms}"
        db.execute(
            "INSERT INTO terms (rowid, words, names) VALUES (?, ?, ?)", (rowid, sentence_terms, name_terms)
        )
