"""Joining the lines of a paragraph, and deciding whether a hyphen that ended a line belongs to the word."""

from functools import cached_property

import regex

from citewiki.convert.prose import unwrapped
from citewiki.text.frequency import zipf
from citewiki.text.language import detect_language
from citewiki.text.patterns import lazy_compile

_HYPHEN_AT_END = lazy_compile(r"[-‐]\n(?<=([\w-]{0,59}\w)[-‐]\n)(?=(\w*))")
_ATTACHED_SIGN = lazy_compile(r"\n(?:(?<=\S[-‐‑‒–—−]\n)|(?<=(?:^|[^\d\s] )−\n)(?=\d))")
"""The break after a dash that touches its word, or after the minus sign of a number."""


class Hyphens:
    def __init__(self, document_text: str) -> None:
        self._text = document_text

    def join_lines(self, text: str) -> str:
        text = _HYPHEN_AT_END.sub(self._hyphen_if_any, text.replace("~~\n~~", "\n"))
        return unwrapped(_ATTACHED_SIGN.sub("", text)).replace("\n", " ")

    def _hyphen_if_any(self, match: regex.Match[str]) -> str:
        return "-" if self._belongs_to_word(match[1], match[2]) else ""

    def _belongs_to_word(self, before: str, after: str) -> bool:
        is_word = len(before) > 1 and before[-2:].isalpha() and after[:1].isalpha()
        if not is_word or before[-1].isupper() != after[0].isupper():
            return True
        left = before.rpartition("-")[2].lower()
        right = after.lower()
        if left + right in self._words:
            return False
        if f"{before.lower()}-{right}" in self._words:
            return True
        if self._language != "en" or _is_english(left + right, least_zipf=2):
            return False
        return "-" in before or all(
            len(part) > 2 and _is_english(part, least_zipf=3) for part in (left, right)
        )

    @cached_property
    def _words(self) -> set[str]:
        return {word.strip(".,;:!?()[]\"'“”") for word in set(self._text.lower().split())}

    @cached_property
    def _language(self) -> str:
        return detect_language(self._text) or "en"


def _is_english(word: str, least_zipf: float) -> bool:
    return zipf(word) >= least_zipf
