"""Finds e-mail addresses and phone numbers. The patterns that `matching` gets are verbose."""

import unicodedata
from collections.abc import Iterator

import phonenumbers
import regex
import validators

from citewiki.text.secrets.spans import Span, digits, matching

_EMAIL = r"""
    (?<![\w.%+-]) \w [\w.%+'\\-]{0,63}
    @ [\w-]{1,63} (?: \. [\w-]{1,63} ){1,6} (?<![_-])
"""
_EMAIL_WITH_BRACKETED_AT = r"""  # ada [at] example [dot] org
    \b [\w.+-]{1,64} \ ? [\[(]at[\])] \ ?
    [\w-]+ (?: (?: \. | \ ? [\[(]dot[\])] \ ? ) [\w-]+ )+
"""
_EMAIL_WITH_SPELLED_AT = r"""  # <ada at example dot org>
    (?<=<) [\w.+-]{1,64} \ at\  [\w-]+ (?: (?: \. | \ dot\  ) [\w-]+ )+ (?=>)
"""
_TRUNCATED_EMAIL = r"(?<![\w.%+-]) [\w.%+-]{1,64} @ [\w.-]* (?=…)"
_NOT_PRINTABLE_ASCII = regex.compile(r"[^ -~]")

_REGIONS_WITH_TRUNK_PREFIX = ("GB", "DE", "FR", "IT", "NL", "CH", "AT", "BR", "RU", "CN", "JP", "IN", "AU")
"""The regions in which a number with a trunk prefix and no country code is looked up."""
_FORMATS_WITHOUT_PREFIX = {
    "US": r"[2-9]\d{9}",
    "BR": r"(?:55 )?\d\d \d{4,5}[ -]\d{4}",
    "RU": r"[78]\d{10}",
    "ES": r"\d{3}(?: \d\d){3}",
    "IN": r"\d{5}[ -]\d{5}",
    "MX": r"\d\d \d{4} \d{4}",
}
"""By region, the formats that start with nothing that marks a phone number."""
_MIN_DIGITS = 7
_MIN_DIGITS_IN_LONGER_RUN = 9
_MAX_DIGITS = 22

_PHONE_START = r"(?:\((?=\+?\d{1,5}\)))?\+?\d"
"""The first digit, with the plus sign and the opening bracket before it."""
_DIGIT_RUN = rf"""
    {_PHONE_START}
    (?: [\p{{Zs}}\p{{Pd}}./()]{{0,3}} \d ){{6,60}}  # digits with separators
    (?: \ ? (?:x|ext\.?) \ ? \d{{1,5}} )?           # an extension
"""
"""Digits that are written like a phone number. One run may hold several numbers."""
_LEFT_BOUNDARY = r"(?<![\w./+-]|\b0,)"
_RIGHT_BOUNDARY = r"(?![\w/]|[.-]\d)"
_SEPARATE_DIGIT_RUN = regex.compile(_LEFT_BOUNDARY + _DIGIT_RUN + _RIGHT_BOUNDARY, regex.VERBOSE)
_POSSIBLE_PHONE_END = regex.compile(r"(?<=\d)[\p{Zs}/]|\Z", regex.REVERSE)
_NATIONAL_PREFIX = regex.compile(
    r"""
      \( \d{2,5} \)                         # an area code in brackets
    | 0 | 8 [ (-]                           # a trunk prefix
    | 1 [3-9] \d (?: [ -]? \d{4} ){2} $     # a Chinese mobile number
    """,
    regex.VERBOSE,
)
_DATE_OR_DECIMAL = regex.compile(
    r"""
      (?: \d\d? [./-] \d\d? [./-] \d{2,4} | \d{4} [./-] \d\d? [./-] \d\d? ) (?: \ .* )?
    | \d{4} \p{Pd} \d{4}  # a range of years
    | 0 \. \d+
    """,
    regex.VERBOSE,
)
_NORTH_AMERICAN_PHONE = r"""
    (?: (?:1|001) [ .-] )?
    (?: \(\d{3}\) \ ? | \d{3} [ .-] )
    \d{3} [ .-] \d{4} (?: x \d{1,5} )?
"""
_PHONE_KEYWORD = r"""(?i:
    \b (?: tel\w* | tél\w* | phone\w* | mobil\w* | cell | fax | call(?:ed)? | dial | whatsapp
         | handy | rufnummer | móvil | celular | portable | тел\w* ) \b
    | 电话 | 手机 | 電話 | 携帯 | 전화 | 연락처 | โทร
)"""
_NUMBER_AFTER_PHONE_KEYWORD = rf"{_PHONE_KEYWORD} [^\d\n(+]{{0,24}} (?P<value>{_DIGIT_RUN})"


def _is_email(address: str) -> bool:
    # Markdown puts a backslash before an underscore, and the library accepts only ASCII before the "@".
    local_part, _, domain = address.replace("\\", "").rpartition("@")
    ascii_local_part = _NOT_PRINTABLE_ASCII.sub("x", local_part).strip(".")
    return bool(validators.email(f"{ascii_local_part}@{domain}"))


def _find_phones(text: str) -> Iterator[Span]:
    """Yield the valid phone numbers. One may be followed directly by another, or by a year."""
    for run in _SEPARATE_DIGIT_RUN.finditer(text):
        position = run.start()
        while first_digit := regex.search(_PHONE_START, text, pos=position, endpos=run.end()):
            end = _find_phone_end(text, first_digit.start(), run.end())
            if end is None:
                break
            yield Span("PHONE", first_digit.start(), end)
            position = end


def _find_phone_end(text: str, start: int, run_end: int) -> int | None:
    """Return the end of the longest valid phone number that begins at `start`."""
    for separator in _POSSIBLE_PHONE_END.finditer(text, pos=start, endpos=run_end):
        number = unicodedata.normalize("NFKC", text[start : separator.start()])
        min_digits = _MIN_DIGITS_IN_LONGER_RUN if separator[0] else _MIN_DIGITS
        if min_digits <= len(digits(number)) <= _MAX_DIGITS and _is_phone(number):
            return separator.start()
    return None


def _is_phone(number: str) -> bool:
    """With a country code, a possible length is enough. Without one, the number must be valid somewhere."""
    if "+" in number[:2] or number.startswith("00"):
        without_extension = number.partition("x")[0]
        return phonenumbers.is_possible_number_string(f"+{digits(without_extension).lstrip('0')}", "ZZ")
    if _DATE_OR_DECIMAL.fullmatch(number):
        return False
    if _NATIONAL_PREFIX.match(number):
        return any(_is_valid_in_region(number, region) for region in _REGIONS_WITH_TRUNK_PREFIX)
    for region, pattern in _FORMATS_WITHOUT_PREFIX.items():
        if regex.fullmatch(pattern, number) and _is_valid_in_region(number, region):
            return True
    return False


def _is_valid_in_region(number: str, region: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False


FINDERS = (
    matching("EMAIL", _EMAIL, _is_email),
    matching("EMAIL", _EMAIL_WITH_BRACKETED_AT),
    matching("EMAIL", _EMAIL_WITH_SPELLED_AT),
    matching("EMAIL", _TRUNCATED_EMAIL),
    _find_phones,
    matching("PHONE", _LEFT_BOUNDARY + _NORTH_AMERICAN_PHONE + _RIGHT_BOUNDARY),
    matching("PHONE", _NUMBER_AFTER_PHONE_KEYWORD, lambda number: not _DATE_OR_DECIMAL.fullmatch(number)),
)
