"""Bank and card numbers."""

from collections.abc import Callable, Iterator

import regex
import validators

from citewiki.text.secrets.spans import Finder, Span, digits, matching

_PART = regex.compile(r"\w+")
_CUE = r"""(?i:\b(?:account|acct|routing|sort\ code|iban|konto\w*|blz|compte|cuenta|conta|сч[её]т\w*
    |cvv|cvc)\b|(?:账号|账户|帳號|口座(?:番号)?|계좌(?:번호)?)[是为は는]?)"""


def _longest_valid(kind: str, pattern: str, is_valid: Callable[[str], object]) -> Finder:
    """A number in groups may run on into the next, such as a card's date. Its checksum ends it."""
    compiled = regex.compile(pattern)

    def find(text: str) -> Iterator[Span]:
        for match in compiled.finditer(text, overlapped=True):
            ends = [part.end() for part in _PART.finditer(match[0])]
            valid = (end for end in reversed(ends) if is_valid("".join(_PART.findall(match[0][:end]))))
            if end := next(valid, 0):
                yield Span(kind, match.start(), match.start() + end)

    return find


def _is_card(number: str) -> bool:
    return 12 <= len(number) <= 19 and number[0] != "0" and bool(validators.card_number(number))


FINDERS = (
    _longest_valid(
        "ACCOUNT",
        r"\b[A-Za-z]{2}\d\d(?:[\p{Zs}-]?[A-Za-z\d]){11,30}",
        lambda own: validators.iban(own.upper()),
    ),
    _longest_valid("CARD", r"(?<![\w+]|\d\.|\b0,)\d{4}(?:[\p{Zs}\p{Pd}]?\d){8,15}(?!\d)", _is_card),
    matching(
        "ACCOUNT",
        rf"""{_CUE}(?i:\W{{1,3}}(?:number|no|nr|is|ist))*\W{{1,3}}
        (?P<value>(?:[A-Z]{{2}})?\d[\d\ -]{{1,40}}\d)""",
        lambda own: len(digits(own)) not in (1, 2, 4),
    ),
    # A quote that was cut short for a task may end or start inside a number, whose checksum then fails.
    matching("NUMBER", r"(?:\b[A-Z]{2}|\+)?\d[\d\ ()-]{3,40}(?=…)|(?<=…)\d[\d\ -]{2,40}\d"),
)
