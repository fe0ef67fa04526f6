"""What a query asks for: its words, each weighed by its rarity in the wiki and in its language."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain
from math import log

import regex

from citewiki.search.phrases import Phrases, find_phrases
from citewiki.search.term_counts import language_sizes, passages_holding
from citewiki.search.terms import is_fragment, stem, symbols, terms_in_order, words
from citewiki.store.view import View
from citewiki.text.frequency import zipf
from citewiki.text.sentences import visible

_MOST_WORDS = 64
"""Of a longer query, only this many words count, the weightiest."""
_MOST_LANGUAGES = 3
_FUNCTION_WORD_ZIPF = 6.5
_CONTENT_WORD_ZIPF = 4.5
_LEAST_CONTENT = 0.05
_MEANINGFUL_CONTENT = 0.4
_CONTENT_OF_A_NAME = 0.7
_NAME = regex.compile(r"(?<=[\p{Ll},] [\"“]?|\p{Ll}\w* \p{Lu}\w* )\p{Lu}\w+")
"""A capital after the start marks a name, however common its words are."""
_UNSEEN_PASSAGES = 100
"""These are assumed beside the wiki's passages, since a small wiki says little about what is rare."""


@dataclass(frozen=True, slots=True)
class Word:
    """A word of a question, with its weight."""

    text: str
    stems: frozenset[str]
    """Its stem in each language of the wiki."""
    passages: int
    """How many passages hold it."""
    weight: float
    """The weights of a question's words add up to 1."""
    content: float
    """This is near 0 for a function word, and 1 for a rare one."""

    @property
    def is_content_word(self) -> bool:
        """Whether the word carries meaning."""
        return self.content > _MEANINGFUL_CONTENT


@dataclass(frozen=True)
class Question:
    """A parsed query, with the figures of the wiki that scoring needs."""

    text: str
    language: str
    words: tuple[Word, ...]
    passages: int
    """How many passages the wiki has."""
    usual_length: float
    """The mean number of terms in a passage."""
    languages: tuple[str, ...] = ()
    """The languages of the wiki's sources."""
    phrases: Phrases = field(default_factory=Phrases)

    def sequence(self, language: str) -> tuple[str, ...]:
        """Return the first terms of the query in their order, with repeats, as stemmed in a language."""
        return _sequence(self.text, language)

    def share(self, terms: Collection[str]) -> float:
        """Return how much of the question these terms hold, from 0 to 1."""
        return sum(word.weight for word in self.words if not word.stems.isdisjoint(terms))

    @cached_property
    def content_words(self) -> tuple[Word, ...]:
        """The words that carry meaning, or all words if none does."""
        return tuple(word for word in self.words if word.is_content_word) or self.words

    def is_touched_by(self, terms: Collection[str]) -> bool:
        """Tell whether the terms hold a word that carries meaning."""
        return any(not word.stems.isdisjoint(terms) for word in self.content_words)

    def words_among(self, terms: Collection[str]) -> list[str]:
        """Return the meaningful words that the terms hold. Fragments are joined, for a person to read."""
        matched = [word.text for word in self.content_words if not word.stems.isdisjoint(terms)]
        readable: list[str] = []
        for word in matched:
            if not is_fragment(word):
                readable.append(word)
            elif len(word) > 1 and readable and readable[-1].endswith(word[:-1]):
                readable[-1] += word[-1]
            elif not any(word in other and word != other for other in matched):
                readable.append(word)
        return readable

    def holds(self, name: str) -> bool:
        """Tell whether the question has every word of the name."""
        return set(words(name)) <= {word.text for word in self.words}

    def rarity(self, passages: int) -> float:
        """Return the inverse document frequency of a term that so many passages hold."""
        return _rarity(passages, self.passages)


def parse(view: View, text: str) -> Question:
    """Weigh the words of a query against the wiki in the view."""
    sizes = language_sizes(view.index)
    passage_count = sum(size.passages for size in sizes)
    term_count = sum(size.terms for size in sizes)
    languages = [size.language for size in sizes]
    text = visible(text)
    stems_by_word = {word: _stems(word, languages) for word in words(text)}
    language = _best_fitting_language(stems_by_word, [*languages[:_MOST_LANGUAGES], "en"])
    query_symbols = symbols(text)[:_MOST_WORDS]
    counts = passages_holding(view, chain(*stems_by_word.values(), query_symbols))

    # German gives every noun a capital.
    name_words = _words_matching(_NAME, text) if language != "de" else set()
    words_by_stems = {}
    for word, stems in stems_by_word.items():
        passages = sum(counts.get(term, 0) for term in stems)
        content = _content(word, language, is_known=passages > 0)
        if word in name_words:
            content = max(content, _CONTENT_OF_A_NAME)
        weight = _rarity(passages, passage_count) * content
        words_by_stems[stems] = Word(word, stems, passages=passages, weight=weight, content=content)
    for symbol in query_symbols:
        passages = counts.get(symbol, 0)
        # Beside words, a symbol that no source has is most often stray punctuation.
        if passages or not stems_by_word:
            # Beside words, a single sign such as "&" or "%" is as slight as "and".
            content = _LEAST_CONTENT if stems_by_word and len(symbol) == 1 else 1
            stems = frozenset([symbol])
            weight = _rarity(passages, passage_count) * content
            words_by_stems[stems] = Word(symbol, stems, passages=passages, weight=weight, content=content)

    return Question(
        text=text,
        language=language,
        words=_weightiest(list(words_by_stems.values())),
        passages=passage_count,
        usual_length=max(1, term_count / max(passage_count, 1)),
        languages=tuple(languages),
        phrases=find_phrases(text),
    )


@lru_cache(maxsize=32)
def _sequence(text: str, language: str) -> tuple[str, ...]:
    return tuple(terms_in_order(text, language)[:_MOST_WORDS])


def _stems(word: str, languages: list[str]) -> frozenset[str]:
    return frozenset(stem(word, language) for language in languages or [""])


def _words_matching(pattern: regex.Pattern[str], text: str) -> set[str]:
    return set(words(" ".join(pattern.findall(text))))


def _weightiest(candidates: list[Word]) -> tuple[Word, ...]:
    """Keep the best words, in their order, and scale their weights to add up to 1."""
    best = set(sorted(candidates, key=lambda word: (not word.passages, -word.weight))[:_MOST_WORDS])
    kept = [word for word in candidates if word in best]
    total_weight = sum(word.weight for word in kept)
    return tuple(replace(word, weight=word.weight / total_weight) for word in kept)


def _rarity(passages: int, total: int) -> float:
    return log(1 + (total + _UNSEEN_PASSAGES) / (passages + 1))


def _content(word: str, language: str, *, is_known: bool) -> float:
    """Return 1 for a word that carries meaning, and nearly 0 for "what" or characters that make no word."""
    frequency = _frequency(word, language)
    if is_fragment(word) and not frequency and not is_known:
        return _LEAST_CONTENT
    content = (_FUNCTION_WORD_ZIPF - frequency) / (_FUNCTION_WORD_ZIPF - _CONTENT_WORD_ZIPF)
    return min(1, max(_LEAST_CONTENT, content))


def _best_fitting_language(query_words: Collection[str], languages: list[str]) -> str:
    """Choose the word list by which the query is weighed: the one in which its words are commonest."""

    def commonness(language: str) -> float:
        return sum(_frequency(word, language) for word in query_words)

    return max(filter(None, languages), key=commonness)


def _frequency(word: str, language: str) -> float:
    return 0 if word.isdecimal() else zipf(word, language, rare=False)
