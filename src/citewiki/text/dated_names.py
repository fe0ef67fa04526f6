"""The day in a file's name or a title, as daily notes have it."""

import datetime
from functools import lru_cache
from typing import NamedTuple

import regex

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH_NAME = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_ORDINAL = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELLINGS = (
    _YEAR + r"(?P<gap>[-_. ])(?P<month>\d\d)(?P=gap)(?P<day>\d\d)(?:T[\d:_.-]+Z?)?",
    _YEAR + r"(?P<month>\d\d)(?P<day>\d\d)(?:T?\d{4}(?:\d\d)?)?",
    _YEAR + r"年(?P<month>\d\d?)月(?P<day>\d\d?)日",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\." + _YEAR,
    _MONTH_NAME + r"[-_ ]" + _ORDINAL + r",?[-_ ]" + _YEAR,
    _ORDINAL + r"[-_ ]" + _MONTH_NAME + r",?[-_ ]" + _YEAR,
)
"""A spelling such as 03-04-2026 is missing, because its day and month could come in either order."""
_DAY = regex.compile(rf"(?<![0-9a-z])(?:{'|'.join(_SPELLINGS)})(?![0-9a-z])", regex.IGNORECASE)
_WEEKDAY = regex.compile(r"(?:mon|tue|tues|wed|wednes|thu|thurs|fri|sat|satur|sun)(?:day)?")


class DatedName(NamedTuple):
    day: str
    """As YYYY-MM-DD."""
    rest: str
    """The name's other words, in lower case and without a weekday."""


@lru_cache(4096)
def read_dated_name(name: str) -> DatedName | None:
    """Return the day that a name holds, or None if it holds no whole and real date."""
    for found in _DAY.finditer(name):
        month = found["month"].casefold()
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        try:
            day = datetime.date(int(found["year"]), number, int(found["day"]))
        except ValueError:
            continue
        words = regex.findall(r"[^\W_]+", f"{name[: found.start()]} {name[found.end() :]}".casefold())
        return DatedName(day.isoformat(), " ".join(word for word in words if not _WEEKDAY.fullmatch(word)))
    return None
