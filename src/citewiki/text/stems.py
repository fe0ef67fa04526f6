"""Stems, under which the inflected forms of a word are equal."""

from functools import cache

import Stemmer

from citewiki.text.names import folded_words

_PREFIX_LENGTH = 5


def snowball_stem(word: str, language: str) -> str:
    """Return the stem of a word in lower case, or the word itself if the language has no stemmer."""
    stemmer = _stemmer(language)
    return str(stemmer.stemWord(word)) if stemmer else word


def has_stemmer(language: str) -> bool:
    return _stemmer(language) is not None


def rough_stem(word: str) -> str:
    """Return a stem for a folded word whose language is unknown. It is crude, but the same in all."""
    if not word.isalpha() or len(word) < _PREFIX_LENGTH:
        return word
    return word.removesuffix("ing").removesuffix("ed").removesuffix("e")[: _PREFIX_LENGTH + 1]


def rough_stems(text: str) -> set[str]:
    """Return the start of each word that carries meaning, which tells whether two texts share words."""
    stems = set()
    for word in folded_words(text):
        is_short_latin_word = len(word) <= 3 and word.isalpha() and word.isascii()
        if not is_short_latin_word:
            stems.add(word[:_PREFIX_LENGTH])
    return stems


@cache
def _stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(language)
    except KeyError:
        return None
