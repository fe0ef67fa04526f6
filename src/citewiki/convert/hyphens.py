"""Decides whether the hyphen that ended a line belongs to the word."""

from functools import cached_property

import regex

from citewiki.convert.language import guess_language
from citewiki.convert.lines import BROKEN_WORD

_HYPHEN_AT_END = regex.compile(r"-\n(?<=\w-\n)")
_BROKEN = regex.compile(rf"{BROKEN_WORD}\s*(?<=([\w-]{{0,60}}){BROKEN_WORD}\s*)(?=(\w*)(-?))")


class Hyphens:
    def __init__(self, document_text: str) -> None:
        self._text = document_text

    def mend(self, text: str) -> str:
        text = _HYPHEN_AT_END.sub(BROKEN_WORD, text) if "-\n" in text else text
        if BROKEN_WORD not in text:
            return text
        return _BROKEN.sub(lambda found: "-" if self._belongs(found[1], found[2]) else "", text)

    def _belongs(self, before: str, after: str) -> bool:
        is_word = len(before) > 1 and before[-2:].isalpha() and after[:1].isalpha()
        if not is_word or before[-1].isupper() != after[0].isupper():
            return True
        left, right = before.rpartition("-")[2].lower(), after.lower()
        if f"{before.lower()}-{right}" in self._words or left + right in self._words:
            return left + right not in self._words
        if self._language != "en" or self._is_english(left + right):
            return False
        return "-" in before or all(len(part) > 2 and self._is_english(part, 3) for part in (left, right))

    @staticmethod
    def _is_english(word: str, least_zipf: float = 2) -> bool:
        from wordfreq import zipf_frequency

        return bool(zipf_frequency(word, "en") >= least_zipf)

    @cached_property
    def _words(self) -> set[str]:
        return {word.strip(".,;:!?()[]\"'“”") for word in set(self._text.lower().split())}

    @cached_property
    def _language(self) -> str:
        return guess_language(self._text) or "en"
