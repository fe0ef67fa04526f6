"""Writing a spreadsheet's serial number as the date, time or duration that its format code asks for."""

import datetime
from dataclasses import dataclass
from functools import lru_cache
from locale import windows_locale
from typing import TYPE_CHECKING

from citewiki.convert.number_formats.codes import Section, Token, parse_sections

if TYPE_CHECKING:
    from babel import Locale

ISO_DATE = "yyyy-mm-dd"

_SECONDS_IN = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_LAST_SERIAL = 2_958_465
"""31 December 9999."""
_DAYS_FROM_1900_TO_1904 = 1462
_FALSE_LEAP_DAY = 60
"""Excel counts a 29 February 1900, which never was."""
_SYSTEM_FORMATS = {"f800": ISO_DATE, "x-sysdate": ISO_DATE, "f400": "hh:mm:ss", "x-systime": "hh:mm:ss"}
"""These locales stand for whatever the reader's computer is set to."""
_GREGORIAN_CALENDARS = (0, 1, 2, 9, 10, 11, 12)
_BUDDHIST_CALENDAR = 7
_BUDDHIST_OFFSET = 543
_MINGUO_OFFSET = -1911
_JAPANESE_ERAS = (
    (datetime.date(2019, 5, 1), ("R", "令", "令和")),
    (datetime.date(1989, 1, 8), ("H", "平", "平成")),
    (datetime.date(1926, 12, 25), ("S", "昭", "昭和")),
    (datetime.date(1912, 7, 30), ("T", "大", "大正")),
    (datetime.date(1868, 1, 1), ("M", "明", "明治")),
)


@dataclass(frozen=True, slots=True)
class _Moment:
    date: datetime.date
    seconds: int
    """Whole seconds since the serial number 0."""
    decimals: str
    """The digits of the second's fraction."""


def date_text(serial: float, section: Section, is_1904: bool) -> str | None:
    """Give None for a number that is no date, which a spreadsheet shows as ####."""
    calendar = _calendar_of(section)
    if section.locale.lower() in _SYSTEM_FORMATS:
        section = parse_sections(_SYSTEM_FORMATS[section.locale.lower()])[0]
    elif calendar not in (*_GREGORIAN_CALENDARS, _BUDDHIST_CALENDAR):
        # The day in another calendar, such as the Hijri, is given as the same day in ISO form.
        has_time = any(token.kind == "date" and token.text[0] in "hH" for token in section.tokens)
        section = parse_sections(f"{ISO_DATE} hh:mm" if has_time else ISO_DATE)[0]
        calendar = 0
    tokens = _with_time_tokens(tuple(section.tokens))
    has_day = any(token.kind == "date" for token in tokens)
    if abs(serial) >= _LAST_SERIAL - _DAYS_FROM_1900_TO_1904 * is_1904 + 1 or (serial < 0 and has_day):
        return None

    places = max((len(token.text) for token in tokens if token.kind == "decimals"), default=0)
    moment = _moment_of(abs(serial), min(places, 6), is_1904)
    pieces = ["-"] if serial < 0 else []
    for token in tokens:
        if token.kind == "date":
            pieces.append(_day_part(token.text, moment.date, section.locale, calendar))
        else:
            pieces.append(_time_part(token, moment, "half_day" in section.kinds))
    return "".join(pieces)


def _moment_of(serial: float, places: int, is_1904: bool) -> _Moment:
    ticks = int(serial * _SECONDS_IN["d"] * 10**places + 0.5)
    seconds, fraction = divmod(ticks, 10**places)
    days = seconds // _SECONDS_IN["d"]
    if is_1904:
        days += _DAYS_FROM_1900_TO_1904
    elif days < _FALSE_LEAP_DAY:
        days += 1
    date = datetime.date(1899, 12, 30) + datetime.timedelta(days=min(days, _LAST_SERIAL))
    return _Moment(date, seconds, str(fraction).zfill(places))


@lru_cache(maxsize=256)
def _with_time_tokens(tokens: tuple[Token, ...]) -> list[Token]:
    """Mark the times and the decimals of a second. `m` is minutes after hours or before seconds."""
    units = [token.text[0].lower() for token in tokens if token.kind in ("date", "elapsed")]
    neighbours = zip(["", *units], [*units[1:], ""], strict=False)
    resolved: list[Token] = []
    for token in tokens:
        if token.kind in ("date", "elapsed"):
            before, after = next(neighbours)
            code = token.text.lower()
            is_time = code[0] in "hs" or (code in ("m", "mm") and (before == "h" or after == "s"))
            resolved.append(Token("time" if is_time and token.kind == "date" else token.kind, code))
        elif token.text == "0" and token.kind == "digit" and resolved and resolved[-1].kind == "point":
            resolved.append(Token("decimals", "0"))
        elif token.text == "0" and token.kind == "digit" and resolved and resolved[-1].kind == "decimals":
            resolved[-1] = Token("decimals", resolved[-1].text + "0")
        elif token.kind != "calendar":
            resolved.append(token)
    return resolved


def _time_part(token: Token, moment: _Moment, is_twelve_hour: bool) -> str:
    if token.kind == "decimals":
        return moment.decimals[: len(token.text)]
    if token.kind == "half_day":
        morning, afternoon = token.text.split("/")
        name = morning if moment.seconds // _SECONDS_IN["h"] % 24 < 12 else afternoon
        return name.upper() if len(name) > 1 else name
    if token.kind not in ("time", "elapsed"):
        return token.text
    unit = token.text[0]
    count = moment.seconds // _SECONDS_IN[unit]
    if token.kind == "time" and unit == "h":
        count = (count % 12 or 12) if is_twelve_hour else count % 24
    elif token.kind == "time":
        count %= 60
    return str(count).zfill(min(len(token.text), 2))


def _day_part(code: str, date: datetime.date, locale: str, calendar: int) -> str:
    letter = code[0]
    if letter in "md" and len(code) <= 2:
        return str(date.month if letter == "m" else date.day).zfill(len(code))
    width = "abbreviated" if len(code) == 3 else "wide"
    if letter == "m":
        name = str(_locale_of(locale).months["format"][width][date.month])
        return name[0] if len(code) == 5 else name
    if letter in "da":
        return str(_locale_of(locale).days["format"][width][date.weekday()])
    if letter in "eg":
        return _era_part(code, date, _locale_of(locale))
    year = date.year
    if letter == "b" or calendar == _BUDDHIST_CALENDAR:
        year += _BUDDHIST_OFFSET
    return str(year) if len(code) > 2 else f"{year % 100:02}"


def _era_part(code: str, date: datetime.date, locale: "Locale") -> str:
    """Write the name of the era (`g`) or the year within it (`e`)."""
    names = ("", "", "")
    year = date.year
    if locale.language == "ja":
        start, names = next(era for era in _JAPANESE_ERAS if date >= era[0])
        year -= start.year - 1
    elif locale.territory == "TW":
        year += _MINGUO_OFFSET
    return names[min(len(code), 3) - 1] if code[0] == "g" else str(year).zfill(min(len(code), 2))


def _locale_number(locale: str) -> int:
    """A locale's number holds a language in its two low bytes, and a calendar in the byte above them."""
    try:
        return int(locale, 16)
    except ValueError:
        return 0


def _calendar_of(section: Section) -> int:
    if "calendar" in section.kinds and any(token.text.lower() == "b2" for token in section.tokens):
        return 6
    _, _, suffix = section.locale.partition(",")
    if suffix:
        return _locale_number(suffix) & 0x1F
    return _locale_number(section.locale) >> 16 & 0x1F


@lru_cache(maxsize=64)
def _locale_of(locale: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    name = locale.partition(",")[0].partition("-x-")[0]
    name = windows_locale.get(_locale_number(name) & 0xFFFF, name)
    try:
        return Locale.parse(name.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return Locale("en")
