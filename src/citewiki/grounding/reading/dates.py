"""Finding dates that name a month, in any order of day, month and year."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import regex

from citewiki.grounding.reading.bounds import Bound, bound_before_date
from citewiki.text.dates import month_numbers


@dataclass(frozen=True, slots=True)
class Day:
    """A part that the text does not give is 0."""

    year: int
    month: int
    day: int


@dataclass(frozen=True, slots=True)
class Date:
    text: str
    start: int
    end: int
    readings: tuple[Day, ...]
    """03/05/2019 has two, and so has "3–5 May"."""
    bound: Bound
    bound_start: int


_YEAR = r"(?P<year>[12]\d{3})(?!\d|[.,]\d{3})"
_NUMBER = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er|º|-?го)?"
_DAYS = rf"{_NUMBER}(?:\.? ?(?:[-–]|to|and|bis|und) ?{_NUMBER})?"
_MONTH = r"(?P<month>1[0-2]|0?[1-9])"
_NUMERIC = (
    rf"{_YEAR}(?P<mark>[-/.]){_MONTH}(?P=mark){_NUMBER}(?!\d)",
    rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])(?![\d-])(?<!(?:200\d|201[01])-\d\d)",
    rf"(?:{_YEAR} ?[年년] ?)?{_MONTH} ?[月월](?: ?{_NUMBER} ?[日号일])?",
    rf"{_NUMBER}\. ?{_MONTH}\. ?{_YEAR}",
    rf"(?P<either>[0-3]?\d)[/-](?P<either>[0-3]?\d)[/-]{_YEAR}",
)


def dates_in(text: str, language: str) -> list[Date]:
    dates = []
    for found in _pattern(language).finditer(text):
        readings = tuple(_readings(found, language))
        if readings and (found["year"] or found["day"] or found["month"] or _is_month_alone(found, language)):
            bound, start = bound_before_date(text, found.start())
            dates.append(Date(found[0], found.start(), found.end(), readings, bound, start))
    return dates


def _readings(found: regex.Match[str], language: str) -> Iterator[Day]:
    year = int(found["year"] or 0)
    if found["either"]:
        first, second = map(int, found.captures("either"))
        yield from (Day(year, m, d) for m, d in ((first, second), (second, first)) if 1 <= m <= 12)
    elif not (found["name"] == "may" or (found["name"] == "march" and not year)):
        month = int(found["month"] or month_numbers(language).get(found["name"].casefold(), 0))
        yield from (Day(year, month, int(day)) for day in found.captures("day") or ["0"])


def _is_month_alone(found: regex.Match[str], language: str) -> bool:
    """ "In May" is a month; "May I", "Theresa May" and "Jan" are not."""
    if language != "en":
        return len(found["name"]) > 3
    lead = found.string[max(0, found.start() - 12) : found.start()]
    return bool(regex.search(r"(?i)\b(in|of|since|until|by|from|to|and|early|late|mid|last|next)[ -]$", lead))


@cache
def _pattern(language: str) -> regex.Pattern[str]:
    names = "|".join(map(regex.escape, sorted(month_numbers(language), key=len, reverse=True)))
    name = rf"(?P<name>{names})(?!\p{{L}})"
    then_year = rf"(?:\.?(?: ?, ?| de | of |[ -]){_YEAR})?"
    worded = (
        rf"{_DAYS}(?:\.? ?|-| of | de ){name}{then_year}",
        rf"{name}\.? (?:the )?{_DAYS}(?![\d\p{{L}}%]|[.,]\d){then_year}",
        rf"{name}{then_year}",
    )
    forms = "|".join((*_NUMERIC, *worded))
    return regex.compile(rf"(?<![\d\p{{Latin}}\p{{Cyrillic}}]|\d[.,])(?:{forms})", regex.IGNORECASE)
