"""What the index holds: passages of sources, and the statements and people's text of pages."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from citewiki.core.records.documents import CELL_SEPARATOR
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.search.terms import terms
from citewiki.store.codec import decode
from citewiki.store.index import Index
from citewiki.store.view import FullView
from citewiki.text.names import name_key

_PASSAGE_BYTES = 700
"""Blocks under one heading join until they are this long."""
_LONGEST_PASSAGE_BYTES = 3000

_TABLES = (
    # A passage is the sentences `first` to `last` of a source, or the one piece `first` of a page's prose.
    "CREATE TABLE passages (number INTEGER PRIMARY KEY, source TEXT, page TEXT, first INT, last INT,"
    " language TEXT, date TEXT, name TEXT, digest TEXT)",
    "CREATE INDEX passages_source ON passages (source, digest)",
    "CREATE INDEX passages_page ON passages (page)",
    "CREATE INDEX passages_name ON passages (name)",
    # `words` has a line of terms for each sentence.
    "CREATE VIRTUAL TABLE search USING fts5 (title, headings, words, tokenize = \"ascii tokenchars '._+#'\")",
    "CREATE VIRTUAL TABLE search_terms USING fts5vocab (search, row)",
    "CREATE TABLE search_sizes (language TEXT PRIMARY KEY, passages INT, terms INT)",
)

Numbered = tuple[int, Quote]


def create(index: Index) -> None:
    for statement in _TABLES:
        index.db.execute(statement)


def enter(index: Index, source: str) -> None:
    about = FullView(index).source(source).metadata
    rows = index.db.execute("SELECT number, record FROM sentences WHERE source = ? ORDER BY 1", (source,))
    title = " ".join([about.label, about.title, *about.aliases])
    for run in _passages([(number, decode(Quote, record)) for number, record in rows]):
        headings = [heading for heading in run[-1][1].headings if heading != about.title]
        texts = [indexed_text(quote) for _, quote in run]
        row = (source, None, run[0][0], run[-1][0], about.language, about.date, bare_name(about.short_title))
        _insert(index, row, about.language, title, " ".join(headings), texts)


def drop(index: Index, source: str) -> None:
    _delete(index, "source", source)


def enter_page(index: Index, page: Page) -> None:
    """Call this whenever a page is written."""
    texts = prose_of(page)
    known = index.db.execute("SELECT name, digest FROM passages WHERE page = ? ORDER BY first", (page.id,))
    name = f"page:{page.title}"
    if known.fetchall() == [(name, digest_of([text])) for text in texts]:
        return
    drop_page(index, page.id)
    source = page.quotes and FullView(index).find_source(page.quotes[0].source)
    language = source.metadata.language if source else ""
    for place, text in enumerate(texts):
        _insert(index, (None, page.id, place, place, language, "", name), language, page.title, "", [text])


def drop_page(index: Index, page: str) -> None:
    _delete(index, "page", page)


def prose_of(page: Page) -> list[str]:
    shown = [statement for statement in page.statements if statement.id not in page.personal.deleted]
    return [*(statement.text for statement in shown), *(note.text for note in page.personal.notes)]


def digest_of(texts: Sequence[str]) -> str:
    return derive_id(*texts, length=16)


def bare_name(title: str) -> str:
    """The key by which running text names a source: "Mercury" for "Mercury (planet)"."""
    return name_key(title.partition(" (")[0].partition(", ")[0].partition(": ")[0])


def indexed_text(quote: Quote) -> str:
    """A row is found by its table's header too."""
    return f"{quote.before} {quote.text}" if is_row(quote) else quote.text


def is_row(quote: Quote) -> bool:
    """Of a table, and not its header."""
    return quote.kind == "table" and CELL_SEPARATOR in quote.before


def _passages(sentences: Sequence[Numbered]) -> Iterator[list[Numbered]]:
    run: list[Numbered] = []
    size = 0
    for _, block in groupby(sentences, key=lambda sentence: sentence[1].block):
        for place, (number, quote) in enumerate(block):
            opens = place == 0 and (quote.kind == "heading" or size > _PASSAGE_BYTES)
            if run and ((opens and run[-1][1].kind != "heading") or size > _LONGEST_PASSAGE_BYTES):
                yield run
                run, size = [], 0
            run.append((number, quote))
            size += len(quote.text.encode())
    if run:
        yield run


def _insert(
    index: Index, row: tuple[object, ...], language: str, title: str, headings: str, texts: list[str]
) -> None:
    digest = digest_of(texts)
    added = index.db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, digest))
    title, headings, *lines = (" ".join(terms(text, language)) for text in (title, headings, *texts))
    index.db.execute(
        "INSERT INTO search (rowid, title, headings, words) VALUES (?, ?, ?, ?)",
        (added.lastrowid, title, headings, "\n".join(lines)),
    )
    if row[0]:
        _count(index, language, 1, sum(len(line.split()) for line in lines))


def _delete(index: Index, owner: str, value: str) -> None:
    for number, language, words in index.db.execute(
        "SELECT number, language, words FROM passages CROSS JOIN search ON search.rowid = number"
        f" WHERE {owner} = ?",
        (value,),
    ).fetchall():
        index.db.execute("DELETE FROM search WHERE rowid = ?", (number,))
        if owner == "source":
            _count(index, language, -1, -len(words.split()))
    index.db.execute(f"DELETE FROM passages WHERE {owner} = ?", (value,))


def _count(index: Index, language: str, passages: int, size: int) -> None:
    """Of sources alone, since short statements would skew the usual length."""
    index.db.execute(
        "INSERT INTO search_sizes VALUES (?1, ?2, ?3)"
        " ON CONFLICT DO UPDATE SET passages = passages + ?2, terms = terms + ?3",
        (language, passages, size),
    )
