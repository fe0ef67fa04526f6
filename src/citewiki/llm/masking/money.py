"""Finds bank account and card numbers. The patterns that `matching` gets are verbose."""

from collections.abc import Callable, Iterator

import regex
import validators

from citewiki.text.secrets.spans import Finder, Span, digits, matching

_CHARACTER_GROUP = regex.compile(r"\w+")
_POSSIBLE_IBAN = regex.compile(r"\b[A-Za-z]{2}\d\d(?:[\p{Zs}-]?[A-Za-z\d]){11,30}")
_POSSIBLE_CARD_NUMBER = regex.compile(
    r"""
    (?<! [\w+] | \d\. | \b0, )  # not the rest of a word, a phone number or a decimal
    \d{4} (?: [\p{Zs}\p{Pd}]? \d ){8,15} (?!\d)
    """,
    regex.VERBOSE,
)
_ACCOUNT_KEYWORD = r"""(?i:
      \b (?: account | acct | routing | sort\ code | iban | konto\w* | blz | compte | cuenta | conta
           | сч[её]т\w* | cvv | cvc ) \b
    | (?: 账号 | 账户 | 帳號 | 口座(?:番号)? | 계좌(?:번호)? ) [是为は는]?
)"""
_NUMBER_AFTER_ACCOUNT_KEYWORD = rf"""
    {_ACCOUNT_KEYWORD} (?i: \W{{1,3}} (?:number|no|nr|is|ist) )* \W{{1,3}}
    (?P<value> (?:[A-Z]{{2}})? \d [\d\ -]{{1,40}} \d )
"""
_TRUNCATED_NUMBER = r"""
      (?: \b[A-Z]{2} | \+ )? \d [\d\ ()-]{3,40} (?=…)
    | (?<=…) \d [\d\ -]{2,40} \d
"""
"""A quote that was shortened for a task may end or start inside a number, whose checksum then fails."""


def _checksum_finder(kind: str, pattern: regex.Pattern[str], is_valid: Callable[[str], bool]) -> Finder:
    """Return a finder that takes the longest valid start of each match.

    A number in groups may be followed directly by another, such as a card's expiry date.
    """

    def find(text: str) -> Iterator[Span]:
        for match in pattern.finditer(text, overlapped=True):
            groups = list(_CHARACTER_GROUP.finditer(match[0]))
            while groups and not is_valid("".join(group[0] for group in groups)):
                groups.pop()
            if groups:
                yield Span(kind, match.start(), match.start() + groups[-1].end())

    return find


def _is_iban(number: str) -> bool:
    return bool(validators.iban(number.upper()))


def _is_card_number(number: str) -> bool:
    return 12 <= len(number) <= 19 and number[0] != "0" and bool(validators.card_number(number))


def _may_be_account_number(number: str) -> bool:
    """Four digits are more likely a year, while three may be a card's security code."""
    return len(digits(number)) not in (1, 2, 4)


FINDERS = (
    _checksum_finder("ACCOUNT", _POSSIBLE_IBAN, _is_iban),
    _checksum_finder("CARD", _POSSIBLE_CARD_NUMBER, _is_card_number),
    matching("ACCOUNT", _NUMBER_AFTER_ACCOUNT_KEYWORD, _may_be_account_number),
    matching("NUMBER", _TRUNCATED_NUMBER),
)
