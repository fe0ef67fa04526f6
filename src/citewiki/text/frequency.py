"""How common a word is, on the Zipf scale: 3 is once in a million words, 6 once in a thousand, 0 unknown."""

from collections.abc import Mapping
from functools import cache, lru_cache
from math import log10


@lru_cache(maxsize=200_000)
def zipf(word: str, language: str = "en", *, rare: bool = True) -> float:
    """Return the word's frequency in the language.

    With `rare=False` a word below about 3 counts as unknown, which spares a quick command the large word
    list. Only English has its rare words looked up, since each large list takes tens of megabytes.
    """
    size = "large" if rare and language == "en" else "small"
    frequency = _frequencies(language, size).get(word.casefold().replace("’", "'"))
    return log10(frequency) + 9 if frequency else 0.0


@cache
def _frequencies(language: str, size: str) -> Mapping[str, float]:
    import wordfreq

    if language not in wordfreq.available_languages(size):
        return {}
    frequencies: Mapping[str, float] = wordfreq.get_frequency_dict(language, size)
    return frequencies
