"""Finding a known name in a sentence.

Whether a sentence mentions a name depends on those two alone. That is why filing by code comes out
the same whichever source arrives first.
"""

from collections.abc import Container, Iterator
from itertools import pairwise

import regex

from citewiki.text.frequency import zipf
from citewiki.text.names import fold, name_key, word_spans

LONGEST_NAME = 16
"""Words. A longer name is never found in running text."""

_FAMILIAR_ZIPF = 4.0
_EVERYDAY_ZIPF = 4.8
_FUNCTION_WORD_ZIPF = 5.5
_BETWEEN_WORDS = regex.compile(r"[-‐‑–/&:,·'’\"“”\s]{0,3}|\. ")
_NUMBER = regex.compile(r" \d")
_JOINED_BEFORE, _JOINED_AFTER = regex.compile(r"[/@]$|\w-$"), regex.compile(r"[/@]\w|-\d")
_CAPITALISED_BEFORE = regex.compile(r"\b\p{Lu}\p{Ll}+ $")
_CAPITALISED_AFTER = regex.compile(r" \p{Lu}\p{Ll}\w*")


def head(key: str) -> str:
    """The first two words of a key, by which the names that a text may hold are looked up."""
    return " ".join(key.split()[:2])


def heads(words: list[str]) -> set[str]:
    return {*words, *map(" ".join, pairwise(words))}


def find_mentions(text: str, keys: Container[str], starts: Container[str]) -> Iterator[tuple[str, int, int]]:
    """Each (key, start, end) of `keys` that the text names. `starts` holds the keys' first words."""
    spans = word_spans(text)
    words = [fold(text[start:end]) for start, end in spans]
    for first, word in enumerate(words):
        if word not in starts:
            continue
        for last in range(first, min(first + LONGEST_NAME, len(words))):
            between = text[spans[last - 1][1] : spans[last][0]] if last > first else " "
            if between != " " and not _BETWEEN_WORDS.fullmatch(between):
                break
            key = " ".join(words[first : last + 1])
            start, end = spans[first][0], spans[last][1]
            if key in keys and _stands_alone(text, start, end) and _is_meant(key, text, start, end):
                yield key, start, end


def _stands_alone(text: str, start: int, end: int) -> bool:
    """False inside an address or a compound, and for "Orbit" in "Orbit 2"."""
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    numbered = text[start].isupper() and _NUMBER.match(after) and not text[end - 1].isdigit()
    return not (numbered or _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(after))


def _is_meant(key: str, text: str, start: int, end: int) -> bool:
    """A name that is also an everyday word ("Go", "WHO") counts only where its capital marks it.

    A familiar word among other capitals is part of another name, as "York" is of "New York".
    """
    if " " not in key and text[start:end].istitle() and zipf(key, rare=False) >= _FAMILIAR_ZIPF:
        before = _CAPITALISED_BEFORE.search(text[max(0, start - 30) : start])
        after = _CAPITALISED_AFTER.match(text, end)
        if (before and start > len(before[0])) or (after and name_key(key + after[0]) != key):
            return False
    if not is_everyday(key):
        return True
    return text[start].isupper() and (start > 0 or zipf(key, rare=False) < _FUNCTION_WORD_ZIPF)


def is_everyday(key: str) -> bool:
    return " " not in key and (len(key) <= 2 or zipf(key, rare=False) >= _EVERYDAY_ZIPF)
