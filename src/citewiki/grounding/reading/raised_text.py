"""Reading raised text, which is an exponent, an ordinal's ending or the mark of a note."""

import unicodedata

import regex

from citewiki.text.compatibility import RAISED, UNIT_POWER
from citewiki.text.patterns import lazy_compile

_MAY_BE_RAISED = lazy_compile(rf"[{RAISED}^\[*]")
_ORDINAL_ENDING = lazy_compile(r"(?<=\d)\^\((st|nd|rd|th|er|re|e|ème)\)")
_RAISED_NUMBERS = r"[⁰¹²³⁴-⁹]+(?:[,˒][⁰¹²³⁴-⁹]+)*"
_RAISED_LABELS = r"\^\((?:\d{1,3}|[a-z]|[ivx]{2,5})(?:[,–-] ?\d{1,3})*\)"
_NOTE_MARK = lazy_compile(
    rf"""(?: (?<=(?<![\w.,])(?:1\d|20)\d\d)          # after a year
           | (?<=[\p{{L}}\d)][.,;:!?]["”’]?|[%”])    # after punctuation
           | (?<=\p{{L}}{{4}}) (?!(?<=(?:\d\ |/)\p{{L}}+)[²³])  # after a word, but not in "5 miles²"
         ) (?:{_RAISED_NUMBERS}|{_RAISED_LABELS}) (?![\w{RAISED}])
       | (?<=(?<![\w.])\d[\d.,]*%?|[\p{{L}}\d)][.,;!?]["”’]?) (?:\[\d{{1,3}}\])+
    """,
    regex.VERBOSE,
)
_EXPONENT = lazy_compile(rf"(?<=[\w)])(?<![{RAISED}])(?!{UNIT_POWER})[{RAISED}]++(?![⁄/][₀-₉])")
_POWER_OPERATOR = lazy_compile(r"(?<=\d)\*\*(?=-?\d)")


def with_plain_exponents(text: str) -> str:
    """Drop the marks of notes, and write each exponent after a caret, as in "10^6"."""
    if not _MAY_BE_RAISED.search(text):
        return text
    text = _NOTE_MARK.sub("", _ORDINAL_ENDING.sub(r"\1", text))
    return _EXPONENT.sub(_after_caret, _POWER_OPERATOR.sub("^", text))


def _after_caret(exponent: regex.Match[str]) -> str:
    is_before_digit = exponent.string[exponent.end() : exponent.end() + 1].isdecimal()
    return "^" + unicodedata.normalize("NFKC", exponent[0]) + (" " if is_before_digit else "")
