"""BM25 over stemmed sentences, in SQLite's FTS5."""

from dataclasses import dataclass

import Stemmer

from citewiki.records.sources import Quote
from citewiki.store.codec import decode
from citewiki.store.index import Index
from citewiki.store.view import View
from citewiki.text.names import folded_words

_STEMMER = Stemmer.Stemmer("english")


@dataclass(frozen=True)
class Hit:
    quote: Quote
    score: float


def create(index: Index) -> None:
    index.db.execute(
        "CREATE VIRTUAL TABLE search USING fts5 (words, context, tokenize = \"ascii tokenchars '._+#'''\")"
    )


def drop(index: Index, source: str) -> None:
    """Call this while the index still holds the source's sentences."""
    numbers = index.column("SELECT number FROM sentences WHERE source = ?", source)
    index.db.executemany("DELETE FROM search WHERE rowid = ?", [(number,) for number in numbers])


def enter(index: Index, source: str) -> None:
    about = View(index).source(source).metadata
    for number, record in index.db.execute(
        "SELECT number, record FROM sentences WHERE source = ?", (source,)
    ):
        quote = decode(Quote, record)
        context = " ".join([about.label, about.title, *quote.headings, quote.before])
        row = (number, " ".join(_stems(quote.text)), " ".join(_stems(context)))
        index.db.execute("INSERT INTO search (rowid, words, context) VALUES (?, ?, ?)", row)


def search(view: View, query: str, limit: int, *, by_source: bool = False) -> list[Hit]:
    terms = " OR ".join(f'"{stem}"' for stem in dict.fromkeys(_stems(query)))
    hits: dict[str, Hit] = {}
    for source, record, score in view.index.db.execute(
        "SELECT source, record, bm25(search, 1, 0.4) AS score FROM search"
        " JOIN sentences ON number = search.rowid WHERE search MATCH ? ORDER BY score",
        (terms or '""',),
    ):
        if len(hits) >= limit:
            break
        if source not in view.without:
            quote = decode(Quote, record)
            hits.setdefault(source if by_source else quote.id, Hit(quote, -score))
    return list(hits.values())


def _stems(text: str) -> list[str]:
    return list(_STEMMER.stemWords(folded_words(text)))
