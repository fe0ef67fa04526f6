"""The sentences of all sources: by source, by their number in the index, and by their words."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.store.codec import decode
from citewiki.store.index import JSON_LIST, Index, as_json_list

if TYPE_CHECKING:
    from citewiki.store.view import View

_BY_WORDS = "FROM sentence_words JOIN sentences ON number = sentence_words.rowid WHERE sentence_words MATCH ?"


class NumberedSentence(NamedTuple):
    number: int
    quote: Quote
    words: str
    """Its folded words, with spaces between them."""


def sentences_of_source(index: Index, source_id: str) -> list[Quote]:
    records = index.column("SELECT record FROM sentences WHERE source = ? ORDER BY number", source_id)
    return [decode(Quote, record) for record in records]


def first_sentence(view: View, source_id: str) -> Quote | None:
    for _, record in view.visible_rows(
        "SELECT source, record FROM sentences WHERE source = ? LIMIT 1", source_id
    ):
        return decode(Quote, record)
    return None


def sentence_with_number(view: View, number: int) -> Quote | None:
    for _, record in view.visible_rows("SELECT source, record FROM sentences WHERE number = ?", number):
        return decode(Quote, record)
    return None


def find_sentence_number(view: View, quote: Quote) -> int | None:
    """Return the number of a quote's first sentence, or None if the index does not have that sentence."""
    sql = "SELECT source, number, record FROM sentences WHERE source = ? AND instr(record, ?) ORDER BY number"
    for _, number, record in view.visible_rows(sql, quote.source, f'"block":"{quote.block}"'.encode()):
        if quote.text.startswith(decode(Quote, record).text):
            return int(number)
    return None


def find_quote(view: View, quote_id: str) -> Quote | None:
    """Find a quote by its id. Most are filed, but any sentence has an id, as has a passage a page cites."""
    for quote in _quotes_near_id(view.index, quote_id):
        if quote.id == quote_id and not view.hides(quote.source):
            return quote
    return None


def _quotes_near_id(index: Index, quote_id: str) -> list[Quote]:
    """Return the quotes of the first kind of record that holds the id."""
    id_in_json = f'"id":"{quote_id}"'.encode()
    records = index.column("SELECT record FROM filings WHERE quote = ? LIMIT 1", quote_id)
    if not records:
        records = index.column("SELECT record FROM sentences WHERE instr(record, ?) LIMIT 1", id_in_json)
    if records:
        return [decode(Quote, records[0])]
    quotes: list[Quote] = []
    for record in index.column("SELECT record FROM pages WHERE instr(record, ?)", id_in_json):
        quotes += decode(Page, record).quotes
    return quotes


def sentences_with_phrase(view: View, words: list[str]) -> list[Quote]:
    """Return the sentences that hold these folded words in a row."""
    phrase = " ".join(words)
    rows = view.visible_rows(f"SELECT source, record {_BY_WORDS} ORDER BY source, number", f'"{phrase}"')
    return [decode(Quote, record) for _, record in rows]


def words_of_sentences_with(view: View, word: str, *, as_prefix: bool) -> Iterator[list[str]]:
    """Yield the folded words of each sentence that holds this folded word, or one that starts with it."""
    pattern = f'"{word}"*' if as_prefix else f'"{word}"'
    for _, words in view.visible_rows(f"SELECT source, words {_BY_WORDS}", pattern):
        yield words.split()


def next_sentence_number(index: Index) -> int:
    return int(index.column("SELECT coalesce(max(number), 0) + 1 FROM sentences")[0])


def sentence_numbers_of(index: Index, source_id: str) -> range:
    """Return the numbers of a source's sentences, which are entered in one run."""
    first, last = next(
        index.rows("SELECT min(number), max(number) FROM sentences WHERE source = ?", source_id)
    )
    return range(first, last + 1) if first else range(0)


def sentence_numbers_with_words(index: Index, words: list[str], among: range, limit: int) -> list[int]:
    """Return the highest numbers of the sentences that hold all these folded words."""
    sql = (
        "SELECT rowid FROM sentence_words WHERE sentence_words MATCH ? AND rowid >= ? AND rowid < ?"
        " ORDER BY rowid DESC LIMIT ?"
    )
    pattern = " ".join(f'"{word}"' for word in words)
    return index.column(sql, pattern, among.start, among.stop, limit)


def sentences_with_numbers(index: Index, numbers: Collection[int]) -> list[NumberedSentence]:
    sql = (
        "SELECT number, record, words FROM sentences JOIN sentence_words ON sentence_words.rowid = number"
        f" WHERE number IN {JSON_LIST}"
    )
    rows = index.rows(sql, as_json_list(numbers))
    return [NumberedSentence(number, decode(Quote, record), words) for number, record, words in rows]
