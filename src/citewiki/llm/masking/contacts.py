"""E-mail addresses and phone numbers."""

import unicodedata
from collections.abc import Iterator

import phonenumbers
import regex
import validators

from citewiki.text.secrets.spans import Span, digits, matching

_REGIONS = ("GB", "DE", "FR", "IT", "NL", "CH", "AT", "BR", "RU", "CN", "JP", "IN", "AU")
"""Where a number with no country code is looked up."""
_UNMARKED = {
    "US": r"[2-9]\d{9}",
    "BR": r"(?:55 )?\d\d \d{4,5}[ -]\d{4}",
    "RU": r"[78]\d{10}",
    "ES": r"\d{3}(?: \d\d){3}",
    "IN": r"\d{5}[ -]\d{5}",
    "MX": r"\d\d \d{4} \d{4}",
}
"""Forms that start with no mark of a phone number."""
_START = r"(?:\((?=\+?\d{1,5}\)))?\+?\d"
_NUMBER = _START + r"(?:[\p{Zs}\p{Pd}./()]{0,3}\d){6,60}(?:\ ?(?:x|ext\.?)\ ?\d{1,5})?"
"""It may hold several numbers."""
_LEAST_DIGITS_OF_A_PART, _MOST_DIGITS = 9, 22
_APART = r"(?<![\w./+-]|\b0,)", r"(?![\w/]|[.-]\d)"
_RUN = regex.compile(_NUMBER.join(_APART))
_DATE = regex.compile(
    r"(?:\d\d?[./-]\d\d?[./-]\d{2,4}|\d{4}[./-]\d\d?[./-]\d\d?)(?: .*)?|\d{4}\p{Pd}\d{4}|0\.\d+"
)
_CUE = r"""(?i:\b(?:tel\w*|tél\w*|phone\w*|mobil\w*|cell|fax|call(?:ed)?|dial|whatsapp|handy|rufnummer|móvil
    |celular|portable|тел\w*)\b|电话|手机|電話|携帯|전화|연락처|โทร)"""


def _is_email(address: str) -> bool:
    """The library knows ASCII names alone. Markdown puts a backslash before an underscore."""
    name, _, domain = address.replace("\\", "").rpartition("@")
    return bool(validators.email(f"{regex.sub(r'[^ -~]', 'x', name).strip('.')}@{domain}"))


def _phones(text: str) -> Iterator[Span]:
    """A number may run on into the next, or into a year, so each takes the longest run that is valid."""
    for run in _RUN.finditer(text):
        at = run.start()
        while (start := regex.search(_START, text, pos=at, endpos=run.end())) and (
            end := _end_of_phone(text, start.start(), run.end())
        ):
            yield Span("PHONE", start.start(), end)
            at = end


def _end_of_phone(text: str, start: int, limit: int) -> int:
    for gap in regex.finditer(r"(?r)(?<=\d)[\p{Zs}/]|\Z", text, pos=start, endpos=limit):
        number = unicodedata.normalize("NFKC", text[start : gap.start()])
        least = _LEAST_DIGITS_OF_A_PART if gap[0] else 7
        if least <= len(digits(number)) <= _MOST_DIGITS and _is_phone(number):
            return gap.start()
    return 0


def _is_phone(number: str) -> bool:
    """A country code makes a number plain. Without one it must be dialled as a national number is."""
    if "+" in number[:2] or number.startswith("00"):
        return phonenumbers.is_possible_number_string(
            f"+{digits(number.partition('x')[0]).lstrip('0')}", "ZZ"
        )
    has_trunk_code = regex.match(r"\(\d{2,5}\)|0|8[ (-]|1[3-9]\d(?:[ -]?\d{4}){2}$", number)
    if _DATE.fullmatch(number):
        return False
    if has_trunk_code:
        return any(_is_valid(number, region) for region in _REGIONS)
    return any(regex.fullmatch(form, number) and _is_valid(number, own) for own, form in _UNMARKED.items())


def _is_valid(number: str, region: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False


FINDERS = (
    matching(
        "EMAIL", r"(?<![\w.%+-])\w[\w.%+'\\-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}(?<![_-])", _is_email
    ),
    matching("EMAIL", r"\b[\w.+-]{1,64}\ ?[\[(]at[\])]\ ?[\w-]+(?:(?:\.|\ ?[\[(]dot[\])]\ ?)[\w-]+)+"),
    matching("EMAIL", r"(?<=<)[\w.+-]{1,64}\ at\ [\w-]+(?:(?:\.|\ dot\ )[\w-]+)+(?=>)"),
    matching("EMAIL", r"(?<![\w.%+-])[\w.%+-]{1,64}@[\w.-]*(?=…)"),
    _phones,
    matching(
        "PHONE", r"(?:(?:1|001)[ .-])?(?:\(\d{3}\)\ ?|\d{3}[ .-])\d{3}[ .-]\d{4}(?:x\d{1,5})?".join(_APART)
    ),
    matching("PHONE", rf"{_CUE}[^\d\n(+]{{0,24}}(?P<value>{_NUMBER})", lambda own: not _DATE.fullmatch(own)),
)
