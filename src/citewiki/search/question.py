"""What a query asks for: its words, each weighed by its rarity in the wiki and in its language."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from math import log

import regex

from citewiki.search.term_counts import passages_holding
from citewiki.search.terms import is_fragment, stem, words
from citewiki.store.view import View
from citewiki.text.frequency import zipf
from citewiki.text.sentences import visible

_MOST_WORDS = 64
"""Of a longer query, these weightiest words count."""
_MOST_LANGUAGES = 3
_FUNCTION_WORD_ZIPF, _CONTENT_WORD_ZIPF = 6.5, 4.5
_LEAST_WEIGHT, _TELLING = 0.05, 0.4
_CAPITALISED = 0.7
_MARKED = regex.compile(r"(?<=[\p{Ll},] [\"“]?|\p{Ll}\w* \p{Lu}\w* )\p{Lu}\w+")
"""A capital after the start marks a name, however common its words are."""
_MANNER = regex.compile(
    r"^(?:please )?(?:compare|explain|describe|summari[sz]e|tell(?= me))(?= \w)"
    r"|\b(?:currently|nowadays|(?<=(?:the|['’]s) )(?:current|latest)(?= \w{3,})|(?:now|today)(?=\?))",
    regex.IGNORECASE,
)
"""These say which answer is wanted, and the answer will not repeat them."""
_UNSEEN_PASSAGES = 100
"""Assumed to exist beside the wiki's own, since a small wiki says little about what is rare."""


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    stems: frozenset[str]
    """One for each language of the wiki."""
    passages: int
    weight: float
    """The weights of a question's words add up to 1."""
    content: float
    """Near 0 for a function word, and 1 for a rare one."""

    @property
    def is_telling(self) -> bool:
        return self.content > _TELLING


@dataclass(frozen=True)
class Question:
    text: str
    language: str
    words: tuple[Word, ...]
    passages: int
    """How many the wiki has."""
    usual_length: float

    def share(self, terms: Collection[str]) -> float:
        """How much of the question these terms hold, from 0 to 1."""
        return sum(word.weight for word in self.words if not word.stems.isdisjoint(terms))

    @cached_property
    def telling(self) -> tuple[Word, ...]:
        """The words that carry meaning, or all where none does."""
        return tuple(word for word in self.words if word.is_telling) or self.words

    def is_touched_by(self, terms: Collection[str]) -> bool:
        return any(not word.stems.isdisjoint(terms) for word in self.telling)

    def words_among(self, terms: Collection[str]) -> list[str]:
        """Those that carry meaning, for a person to read."""
        found = [word.text for word in self.telling if not word.stems.isdisjoint(terms)]
        readable: list[str] = []
        for word in found:
            if not is_fragment(word):
                readable.append(word)
            elif len(word) > 1 and readable and readable[-1].endswith(word[:-1]):
                readable[-1] += word[-1]
            elif not any(word in own != word for own in found):
                readable.append(word)
        return readable

    def holds(self, name: str) -> bool:
        return set(words(name)) <= {word.text for word in self.words}

    def rarity(self, passages: int) -> float:
        return _rarity(passages, self.passages)


def parse(view: View, text: str) -> Question:
    sizes = [*view.index.db.execute("SELECT * FROM search_sizes WHERE passages > 0 ORDER BY 2 DESC, 1")]
    languages = [language for language, _, _ in sizes]
    total, text = sum(size[1] for size in sizes), visible(text)
    stems = {word: frozenset(stem(word, own) for own in languages or [""]) for word in words(text)}
    language = _language_of(stems, [*languages[:_MOST_LANGUAGES], "en"])
    counts = passages_holding(view, (term for own in stems.values() for term in own))
    marked = set(words(" ".join(_MARKED.findall(text)))) if language != "de" else set()
    manner, weighed = set(words(" ".join(_MANNER.findall(text)))) - marked, {}
    for word, own in stems.items():
        passages = sum(counts.get(term, 0) for term in own)
        content = max(_content(word, language, is_known=bool(passages)), _CAPITALISED * (word in marked))
        content = _LEAST_WEIGHT if word in manner else content
        weighed[own] = (_rarity(passages, total) * content, word, passages, content)
    kept = set(sorted(weighed, key=lambda own: (not weighed[own][2], -weighed[own][0]))[:_MOST_WORDS])
    mass = sum(weighed[own][0] for own in kept)
    found = tuple(
        Word(word, own, passages, weight / mass, content)
        for own, (weight, word, passages, content) in weighed.items()
        if own in kept
    )
    return Question(text, language, found, total, max(1, sum(size[2] for size in sizes) / max(total, 1)))


def _rarity(passages: int, total: int) -> float:
    return log(1 + (total + _UNSEEN_PASSAGES) / (passages + 1))


def _content(word: str, language: str, *, is_known: bool) -> float:
    """1 for a word that carries meaning, and nearly 0 for "what" or for characters that make no word."""
    frequency = _zipf(word, language)
    if is_fragment(word) and not frequency and not is_known:
        return _LEAST_WEIGHT
    content = (_FUNCTION_WORD_ZIPF - frequency) / (_FUNCTION_WORD_ZIPF - _CONTENT_WORD_ZIPF)
    return min(1, max(_LEAST_WEIGHT, content))


def _language_of(spoken: Collection[str], languages: list[str]) -> str:
    return max(dict.fromkeys(filter(None, languages)), key=lambda own: sum(_zipf(w, own) for w in spoken))


def _zipf(word: str, language: str) -> float:
    return 0 if word.isdecimal() else zipf(word, language, rare=False)
