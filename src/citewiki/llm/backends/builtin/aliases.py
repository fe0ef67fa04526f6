"""Finds the abbreviations that a source spells out, as in "Lunar Freight Agency (LFA)"."""

from collections.abc import Iterator
from itertools import product

import regex

from citewiki.llm.backends.builtin.lexicon import is_function_word
from citewiki.text.frequency import zipf

_MIN_COMPOUND_LENGTH = 12
"""So long a word may give an inner letter too, as "hydroelectric" does in HEP."""
_MAX_LONG_FORM_CHARACTERS = 120

_SHORT_FORM = r"\p{L}[\p{L}\d]{1,9}"
_SHORT_FORM_IN_BRACKETS = regex.compile(rf"""\((?:or |aka |hereinafter )?["“]?({_SHORT_FORM})["”]?\)""")
_LONG_FORM_IN_BRACKETS = regex.compile(rf"""\b({_SHORT_FORM})["”]? \((?:the )?([\p{{L}} -]{{6,80}})\)""")
_WORDS_AT_END = regex.compile(r"""(?r)\b((?:[\p{L}'’]+[ -]){1,7}[\p{L}'’]+)["”]? $""")
_WORD = regex.compile(r"[\p{L}'’]+")


def find_abbreviations(text: str, language: str) -> Iterator[tuple[str, str]]:
    """Yield the long form and the short form of each abbreviation."""
    for match in _SHORT_FORM_IN_BRACKETS.finditer(text):
        short_form = match[1]
        preceding_text = text[max(0, match.start() - _MAX_LONG_FORM_CHARACTERS) : match.start()]
        if long_form := _long_form_at_end(preceding_text, short_form, language):
            yield long_form, short_form
    for short_form, long_form in _LONG_FORM_IN_BRACKETS.findall(text):
        if _abbreviates(short_form, long_form, language):
            yield long_form, short_form


def _long_form_at_end(text: str, short_form: str, language: str) -> str | None:
    """Return the longest run of words at the end of the text that the short form abbreviates."""
    match = _WORDS_AT_END.search(text)
    if match is None:
        return None
    words = match[1].split()
    for start in range(len(words)):
        long_form = " ".join(words[start:])
        if _abbreviates(short_form, long_form, language):
            return long_form
    return None


def _abbreviates(short_form: str, long_form: str, language: str) -> bool:
    """Return whether the short form is made of the beginnings of the words. Small words may be left out."""
    words = _WORD.findall(long_form.lower())
    if not 2 <= len(words) <= 8 or is_function_word(words[0], language) or short_form.lower() in words:
        return False
    is_ordinary_word = short_form.islower() and zipf(short_form, language) >= 3
    if is_ordinary_word:
        return False

    # Each word takes letters from the front of the short form, and in the end none may remain.
    remainders = {short_form.lower(), short_form.removesuffix("s").lower()}
    for index, word in enumerate(words):
        contributions = {word[:length] for length in range(1, len(word))}
        if 0 < index < len(words) - 1 and is_function_word(word, language):
            contributions.add("")
        if short_form.isupper() and len(word) >= _MIN_COMPOUND_LENGTH:
            contributions.update(word[0] + letter for letter in word[3:])
        next_remainders = set()
        for remainder, contribution in product(remainders, contributions):
            if remainder.startswith(contribution):
                next_remainders.add(remainder.removeprefix(contribution))
        remainders = next_remainders
    return "" in remainders
