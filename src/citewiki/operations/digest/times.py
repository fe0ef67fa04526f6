"""Parses the start times that people type, and counts words to estimate reading time."""

from datetime import date, datetime, time, timedelta

from citewiki.core.errors import CitewikiError
from citewiki.store.queries.change_events import stamp
from citewiki.text.patterns import lazy_compile

WORDS_PER_MINUTE = 200
_DAYS_AGO = {"today": 0, "yesterday": 1}
_DURATION = lazy_compile(r"(?P<amount>[0-9]{1,4}) ?(?P<unit>h|hours?|d|days?|w|weeks?)(?: ago)?")
_UNITS_BY_INITIAL = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}
_YEAR_OR_MONTH = lazy_compile(r"(?P<year>[0-9]{4})(?:-(?P<month>[0-9]{2}))?")
# In scripts that are written without spaces, two characters take about as long to read as a word.
_WORD = lazy_compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[^\s\p{Han}\p{Hiragana}\p{Katakana}]+")

Since = str | date | None


class BadTimeError(CitewikiError):
    """A start time is in none of the accepted forms."""

    code = "bad-date"

    def __init__(self, text: object) -> None:
        super().__init__(
            f"'{text}' is not a date. Write the year first, as in 2024-03-31, 2024-03 or 2024-03-31T14:00, "
            "or write today, yesterday, 12h, 7d or 2w."
        )


def start_of(since: Since) -> str:
    """Return the timestamp at which a period starts, or "" for all time. A time with no offset is local."""
    if not since:
        return ""
    try:
        return stamp(_parse_time(str(since).strip().lower()))
    except (ValueError, OverflowError, OSError):
        raise BadTimeError(since) from None


def format_local_time(timestamp: str, pattern: str = "%Y-%m-%d") -> str:
    """Format a timestamp in the local time zone."""
    return datetime.fromisoformat(timestamp).astimezone().strftime(pattern)


def count_words(*texts: str) -> int:
    return sum(len(_WORD.findall(text)) for text in texts)


def _parse_time(text: str) -> datetime:
    if text in _DAYS_AGO:
        day = date.today() - timedelta(days=_DAYS_AGO[text])
        return datetime.combine(day, time())
    duration = _DURATION.fullmatch(text)
    if duration:
        unit = _UNITS_BY_INITIAL[duration["unit"][0]]
        return datetime.now().astimezone() - int(duration["amount"]) * unit
    period = _YEAR_OR_MONTH.fullmatch(text)
    if period:
        return datetime(year=int(period["year"]), month=int(period["month"] or 1), day=1)
    return datetime.fromisoformat(text.upper())
