"""Dates as people spell them become YYYY, YYYY-MM or YYYY-MM-DD."""

import datetime
import time

import regex

from citewiki.text.compatibility import compatible_form

_YEAR = r"(?<!\d)(?P<year>(?:1[4-9]|2[01])\d\d)(?!\d)"
_YEAR_FIRST = regex.compile(_YEAR + r" ?[-/.年년] ?(?P<month>\d\d?)(?!\d)(?: ?[-/.月월] ?(?P<day>\d\d?))?")
_COMPACT = regex.compile(r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)")
_YEAR_LAST = regex.compile(r"(?<!\d)(\d\d?)([-/.]) ?(\d\d?)\2 ?" + _YEAR)
_MONTH_AND_YEAR = regex.compile(r"(?P<month>\d\d?)[-/.]" + _YEAR)
_SHORT_YEAR = regex.compile(r"^(\d\d?[/.]\d\d?[/.]|\d\d?-\p{L}{3,9}-)(\d\d)(?![\d/.-])")
_THREE_PAIRS = regex.compile(r"\d\d?-\d\d?-\d\d(?![\d-])")
_CLOCK = regex.compile(r"\d\d?:\d\d.*?(?=" + _YEAR + "|$)")
_YEAR_IN_DOUBT = "its year could come first or last, so it is not kept"


class AmbiguousDateError(ValueError):
    def __init__(self, spelled: str, year: str = "") -> None:
        doubt = "day or month could come first, so only its year is kept" if year else _YEAR_IN_DOUBT
        super().__init__(f"The date {spelled} is ambiguous: {doubt}. Write it as YYYY-MM-DD.")
        self.year = year


def read_date(spelled: str) -> str:
    """The date, or "" if the text is none. Raises AmbiguousDateError for one such as 03/04/2026."""
    spelled = _SHORT_YEAR.sub(_with_century, compatible_form(spelled).strip()[:80])
    if found := _THREE_PAIRS.match(spelled):
        raise AmbiguousDateError(found[0])
    if found := _YEAR_LAST.search(spelled):
        first, second = int(found[1]), int(found[3])
        # Only those who put the day first write dots.
        if found[2] == "." or first > 12 or first == second:
            return _checked(found["year"], second, first)
        if second > 12:
            return _checked(found["year"], first, second)
        raise AmbiguousDateError(found[0], found["year"])
    if found := _YEAR_FIRST.search(spelled) or _COMPACT.match(spelled) or _MONTH_AND_YEAR.fullmatch(spelled):
        return _checked(found["year"], int(found["month"]), int(found.groupdict().get("day") or 0))
    if found := regex.search(_YEAR, spelled):
        return _with_month_name(_CLOCK.sub("", spelled)) or found["year"]
    return ""


def _with_century(found: regex.Match[str]) -> str:
    return f"{found[1]}{time.strptime(found[2], '%y').tm_year}"


def _checked(year: str, month: int, day: int) -> str:
    try:
        return datetime.date(int(year), month, day or 1).isoformat()[: 10 if day else 7]
    except ValueError:
        return year


def _with_month_name(spelled: str) -> str:
    if not regex.search(r"\p{L}{3}", spelled):
        return ""
    date = _in_english(spelled) or _in_another_language(spelled)
    has_day = regex.search(r"(?<!\d)\d\d?(?!\d)", spelled)
    return date.isoformat()[: 10 if has_day else 7] if date else ""


def _in_english(spelled: str) -> datetime.datetime | None:
    from dateutil import parser

    try:
        return parser.parse(spelled, default=datetime.datetime(1, 1, 1), ignoretz=True)
    except (ValueError, OverflowError):
        return None


def _in_another_language(spelled: str) -> datetime.datetime | None:
    import dateparser

    date: datetime.datetime | None = dateparser.parse(
        spelled,
        languages=["de", "fr", "es", "pt", "it", "nl", "sv", "da", "pl", "cs", "tr", "ru", "uk"],
        settings={"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["year", "month"]},
    )
    return date
