"""Finding dates that name a month, in any order of day, month and year."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import regex

from citewiki.grounding.reading.bounds import Bound, bound_before_date
from citewiki.text.dates import month_numbers
from citewiki.text.patterns import lazy_compile


@dataclass(frozen=True, slots=True)
class Day:
    """A day of the calendar. A part that the text does not give is 0."""

    year: int
    month: int
    day: int


@dataclass(frozen=True, slots=True)
class Date:
    """A date as a text writes it, with the days that it may mean."""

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
_BEFORE_A_MONTH = lazy_compile(r"(?i)\b(in|of|since|until|by|from|to|and|early|late|mid|last|next)[ -]$")


def dates_in(text: str, language: str) -> list[Date]:
    """Find the dates in a text. Months may have their English names or those of the language."""
    dates = []
    for match in _date_pattern(language).finditer(text):
        readings = tuple(_readings(match, language))
        has_figures = match["year"] or match["day"] or match["month"]
        if readings and (has_figures or _is_month_alone(match, language)):
            bound, bound_start = bound_before_date(text, match.start())
            dates.append(
                Date(match[0], *match.span(), readings=readings, bound=bound, bound_start=bound_start)
            )
    return dates


def _readings(match: regex.Match[str], language: str) -> Iterator[Day]:
    year = int(match["year"] or 0)
    if match["either"]:
        first, second = map(int, match.captures("either"))
        for month, day in ((first, second), (second, first)):
            if 1 <= month <= 12:
                yield Day(year, month, day)
        return
    is_verb = match["name"] == "may" or (match["name"] == "march" and not year)
    if not is_verb:
        month = int(match["month"] or month_numbers(language).get(match["name"].casefold(), 0))
        for written_day in match.captures("day") or ["0"]:
            yield Day(year, month, int(written_day))


def _is_month_alone(match: regex.Match[str], language: str) -> bool:
    """Tell whether a name with no figures is a month: "in May" is, but not "May I" or "Theresa May"."""
    if language != "en":
        return len(match["name"]) > 3
    return bool(_BEFORE_A_MONTH.search(match.string[max(0, match.start() - 12) : match.start()]))


@cache
def _date_pattern(language: str) -> regex.Pattern[str]:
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
