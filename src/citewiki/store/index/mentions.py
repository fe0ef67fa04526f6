"""Passing mentions: which names to look for in a source, and which of its sentences are worth filing."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from citewiki.core.records.sources import Quote
from citewiki.store.index.database import JSON_LIST, Index, as_json_list
from citewiki.text.names import folded_words
from citewiki.text.unasserted import asserted_text

MENTIONS_PER_SOURCE = 3
_QUOTABLE_KINDS = ("paragraph", "item", "quote", "table")
_FEWEST_WORDS = 4
_LONG_SENTENCE = 350


@dataclass(frozen=True)
class WantedNames:
    """The name keys to look for in a text."""

    subjects: Container[str]
    titles: Container[str]
    """The keys by which sources are known."""
    first_words: Container[str]

    def __contains__(self, key: object) -> bool:
        return key in self.subjects or key in self.titles


class KnownNames:
    """The index's names, loaded by their heads. Thousands can share a head, so each is looked up once."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._subjects: set[str] = set()
        self._titles: set[str] = set()
        self._loaded_heads: set[str] = set()
        self._heads_in_use: set[str] = set()

    def with_heads(self, heads: set[str]) -> WantedNames:
        """Return all names that have one of these heads, and maybe others."""
        new_heads = heads - self._loaded_heads
        self._loaded_heads |= new_heads
        self._subjects.update(self._load_keys("namings", new_heads))
        self._subjects.update(self._load_keys("given_names", new_heads))
        self._titles.update(self._load_keys("source_keys", new_heads))
        first_words = {head.split()[0] for head in heads & self._heads_in_use}
        return WantedNames(self._subjects, self._titles, first_words)

    def _load_keys(self, table: str, heads: Iterable[str]) -> list[str]:
        sql = f"SELECT DISTINCT head, key FROM {table} WHERE head IN {JSON_LIST}"
        rows = list(self._index.rows(sql, as_json_list(heads)))
        self._heads_in_use.update(head for head, _ in rows)
        return [key for _, key in rows]


class Mention(NamedTuple):
    quote: Quote
    spelling: str
    penalty: int


def is_quotable(quote: Quote) -> bool:
    return quote.kind in _QUOTABLE_KINDS and len(folded_words(asserted_text(quote.text))) >= _FEWEST_WORDS


def mention_penalty(quote: Quote, name_start: int) -> int:
    """Return 0 for a whole sentence of prose that opens with the name, and so is likely to be about it."""
    penalty = min(name_start // 25, 3)
    is_sentence = quote.text.rstrip(")\"'”’").endswith((".", "。", "!"))
    if not is_sentence:
        penalty += 4
    if "://" in quote.text:
        penalty += 4
    if len(quote.text) > _LONG_SENTENCE:
        penalty += 1
    return penalty


def best_mentions(mentions: Iterable[Mention]) -> list[Mention]:
    """Return the few mentions of one name in one source that are filed, the best first."""
    return sorted(mentions, key=lambda mention: mention.penalty)[:MENTIONS_PER_SOURCE]
