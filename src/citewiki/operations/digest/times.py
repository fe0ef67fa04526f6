"""The times that people type, and how long reading takes."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta

import regex

from citewiki.core.errors import CitewikiError
from citewiki.store.queries.change_events import stamp

WORDS_A_MINUTE = 200
_DAYS_BACK = {"today": 0, "yesterday": 1}
_SPAN = regex.compile(r"([0-9]{1,4}) ?(h|hours?|d|days?|w|weeks?)(?: ago)?")
_UNITS = {"h": "hours", "d": "days", "w": "weeks"}
_YEAR_OR_MONTH = regex.compile(r"([0-9]{4})(?:-([0-9]{2}))?")
# Where no spaces are written, two characters take about as long as a word.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[^\s\p{Han}\p{Hiragana}\p{Katakana}]+")

Since = str | date | None


class BadTimeError(CitewikiError):
    code = "bad-date"

    def __init__(self, text: object) -> None:
        super().__init__(
            f"'{text}' is no date. Write the year first, as in 2024-03-31, 2024-03 or 2024-03-31T14:00, "
            "or write today, yesterday, 12h, 7d or 2w."
        )


def start_of(since: Since) -> str:
    """A stamp, or "" for all time. A time with no offset is local."""
    if not since:
        return ""
    with suppress(ValueError, OverflowError, OSError):
        return stamp(_moment(str(since).strip().lower()))
    raise BadTimeError(since)


def local(moment: str, form: str = "%Y-%m-%d") -> str:
    return datetime.fromisoformat(moment).astimezone().strftime(form)


def words_in(*texts: str) -> int:
    return sum(len(_WORD.findall(text)) for text in texts)


def _moment(text: str) -> datetime:
    if text in _DAYS_BACK:
        return datetime.combine(date.today() - timedelta(_DAYS_BACK[text]), time())
    if span := _SPAN.fullmatch(text):
        return datetime.now().astimezone() - timedelta(**{_UNITS[span[2][0]]: int(span[1])})
    if period := _YEAR_OR_MONTH.fullmatch(text):
        return datetime(int(period[1]), int(period[2] or 1), 1)
    return datetime.fromisoformat(text.upper())
