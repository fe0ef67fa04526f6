"""Finding a known name in a sentence.

Whether a sentence mentions a name depends on those two alone. That is why filing by code comes out
the same whichever source arrives first.
"""

from collections.abc import Container, Iterator
from itertools import pairwise

from citewiki.text.frequency import zipf
from citewiki.text.names import fold, folded_words, name_key, word_spans
from citewiki.text.patterns import lazy_compile
from citewiki.text.subject_keys import looks_plural, marked, may_keep_ending, unmarked

LONGEST_NAME = 16
"""A name of more words than this is never found in running text."""

_FAMILIAR_ZIPF = 4.0
_EVERYDAY_ZIPF = 4.8
_FUNCTION_WORD_ZIPF = 5.5
_BETWEEN_WORDS = lazy_compile(r"[-‐‑–/&:,·'’\"“”\s]{0,3}|\. ")
_NUMBER = lazy_compile(r" \d")
_JOINED_BEFORE = lazy_compile(r"[/@]$|\w-$|(?<!\S)\.$")
_JOINED_AFTER = lazy_compile(r"[/@]\w|-\d")
_CAPITALISED_BEFORE = lazy_compile(r"\b\p{Lu}\p{Ll}+ $")
_CAPITALISED_AFTER = lazy_compile(r" \p{Lu}\p{Ll}\w*")


def head(key: str) -> str:
    """Return the first two words of a key, by which the names that a text may hold are looked up."""
    return " ".join(unmarked(key).split()[:2])


def heads(words: list[str]) -> set[str]:
    """Return the head of each name that a text with these folded words may hold."""
    return {*words, *map(" ".join, pairwise(words))}


def find_mentions(text: str, keys: Container[str], starts: Container[str]) -> Iterator[tuple[str, int, int]]:
    """Yield the key, the start and the end of each name in the text. `starts` has the keys' first words.

    Where the words may be a proper name or a plural, both keys are found, the proper name's first.
    `names_a_subject` tells whether the other one fits.
    """
    spans = word_spans(text)
    written = [text[start:end] for start, end in spans]
    words = [fold(word) for word in written]
    proper_words: list[str] = []
    for first, word in enumerate(words):
        if word not in starts and not (looks_plural(written[first]) and marked(written[first]) in starts):
            continue
        proper_words = proper_words or _as_names(text, spans, words)
        for last in _possible_last_words(text, spans, first):
            start = spans[first][0]
            end = spans[last][1]
            plain_key = " ".join(words[first : last + 1])
            proper_key = " ".join(proper_words[first : last + 1])
            for key in (plain_key,) if proper_key == plain_key else (proper_key, plain_key):
                if key in keys and _stands_alone(text, start, end) and _is_meant(plain_key, text, start, end):
                    yield key, start, end


def words_as_names(text: str) -> list[str]:
    """Return the text's folded words, with a mark on each that may be a proper name."""
    return _as_names(text, word_spans(text), folded_words(text))


def is_everyday(key: str) -> bool:
    """Tell whether the key is one word, so short or so common that most of its uses are no name."""
    word = unmarked(key)
    return " " not in word and (len(word) <= 2 or _frequency(word) >= _EVERYDAY_ZIPF)


def _as_names(text: str, spans: list[tuple[int, int]], words: list[str]) -> list[str]:
    proper_words = list(words)
    for position, (start, end) in enumerate(spans):
        if text[end - 1] in "sS" and may_keep_ending(text, start, end):
            proper_words[position] = marked(text[start:end])
    return proper_words


def _possible_last_words(text: str, spans: list[tuple[int, int]], first: int) -> Iterator[int]:
    """Yield the position of each word with which a name that starts at `first` could end."""
    yield first
    for last in range(first + 1, min(first + LONGEST_NAME, len(spans))):
        gap = text[spans[last - 1][1] : spans[last][0]]
        if gap != " " and not _BETWEEN_WORDS.fullmatch(gap):
            return
        yield last


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Return False inside an address or a compound such as ".NET-based", and for "Orbit" in "Orbit 2"."""
    before = text[max(0, start - 2) : start]
    after = text[end : end + 2]
    is_numbered = text[start].isupper() and _NUMBER.match(after) and not text[end - 1].isdigit()
    return not (is_numbered or _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(after))


def _is_meant(key: str, text: str, start: int, end: int) -> bool:
    """A name that is also an everyday word ("Go", "WHO") counts only where its capital marks it.

    A familiar word among other capitals is part of another name, as "York" is of "New York".
    """
    if " " not in key and text[start:end].istitle() and _frequency(key) >= _FAMILIAR_ZIPF:
        before = _CAPITALISED_BEFORE.search(text[max(0, start - 30) : start])
        after = _CAPITALISED_AFTER.match(text, end)
        if (before and start > len(before[0])) or (after and name_key(key + after[0]) != key):
            return False
    if not is_everyday(key):
        return True
    return text[start].isupper() and (start > 0 or _frequency(key) < _FUNCTION_WORD_ZIPF)


def _frequency(word: str) -> float:
    return zipf(word, rare=False)
