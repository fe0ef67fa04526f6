"""Search that keeps up with typing: by words and names alone, and the last word may be unfinished."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import regex
from markupsafe import Markup

from citewiki.core.records.pages import Card
from citewiki.operations.query.find import SearchHit, find
from citewiki.search import Meaning, Scope
from citewiki.search.passage_reader import PassageReader
from citewiki.store.queries.names import keys_with_prefix
from citewiki.store.queries.sentences import words_of_sentences_with
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.mentions import find_mentions
from citewiki.text.names import fold, folded_words, name_key

_MOST_PAGES, _WORDS_SAMPLED = 4, 40
_KEYS_SAMPLED = 30


@dataclass(frozen=True)
class Matches:
    pages: list[Card]
    hits: list[SearchHit]
    query: str
    warnings: Sequence[str] = ()

    def marked(self, text: str) -> Markup:
        """The text, with the words marked that start as the query's do."""
        starts = [word[: max(4, len(word) - 2)] for word in regex.findall(r"\w{3,}|\d+", self.query)]
        parts = regex.split(r"(?i)\b(\L<starts>\w*)", text, starts=starts) if starts else [text]
        return Markup().join(
            Markup("<mark>{}</mark>").format(part) if n % 2 else part for n, part in enumerate(parts)
        )


class _NoMeaning(Meaning):
    def closeness(self, shelf: PassageReader, query: str) -> None:
        return None


def by_words(vault: Vault, view: View, query: str, limit: int) -> Matches:
    hits = find(vault, view, _finished(view, query), limit, Scope(), _NoMeaning(vault), by_source=False)
    return Matches(pages_named(view, query), hits, query)


def pages_named(view: View, query: str) -> list[Card]:
    """Those with a name that starts as the query does, and then those that it names."""
    if not (start := name_key(query)):
        return []
    keys = keys_with_prefix(view.index, start, _KEYS_SAMPLED)
    known = view.keys_starting_with(folded_words(query))
    named = [key for key, _, _ in find_mentions(query, known, {key.split()[0] for key in known})]
    cards = (_card(view, key) for key in (*sorted(keys, key=len), *named))
    return list(dict.fromkeys(filter(None, cards)))[:_MOST_PAGES]


def _card(view: View, key: str) -> Card | None:
    if card := view.card(key):
        return card
    source = view.source_known_as(key)
    page = view.page_at(view.source(source).page_path) if source else None
    return Card(page.id, page.type, page.path, page.title) if page else None


def _finished(view: View, query: str) -> str:
    """A last word that no sentence holds becomes the commonest that starts with it."""
    typed = regex.search(r"\b\p{L}{3,}$", query)
    if typed is None or _words_like(view, start := fold(typed[0]), as_prefix=False):
        return query
    words = _words_like(view, start, as_prefix=True)
    return query[: typed.start()] + max(words, key=words.count) if words else query


def _words_like(view: View, start: str, *, as_prefix: bool) -> list[str]:
    matches = []
    for words in islice(words_of_sentences_with(view, start, as_prefix=as_prefix), _WORDS_SAMPLED):
        matches += [word for word in words if word.startswith(start)]
    return matches
