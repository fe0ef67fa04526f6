"""The period of time that a model's lookup asks about."""

from dataclasses import dataclass
from datetime import date

import regex

from citewiki.core.errors import CitewikiError
from citewiki.operations.digest.times import format_local_time, start_of
from citewiki.operations.query.model_answer.reply import BadLookupError

_PERIOD = regex.compile(r"[0-9]{4}(?:-[0-9]{2}){0,2}")
_LATEST_MONTH = regex.compile(r"--(?P<month>0[1-9]|1[0-2])")


@dataclass(frozen=True)
class Period:
    """Two years, months or days, which are included. An empty one leaves its side open."""

    since: str
    until: str

    @classmethod
    def parse(cls, since: str, until: str) -> "Period":
        return cls(_resolve_date(since), _resolve_date(until))

    @property
    def wording(self) -> str:
        if self.since and self.since == self.until:
            return f"in {self.since}"
        parts = (self.since and f"from {self.since}", self.until and f"up to {self.until}")
        return " ".join(filter(None, parts))

    def includes(self, day: str) -> bool:
        if not (self.since or self.until):
            return True
        # The tilde sorts last, so a year or a month stands for all its days.
        return bool(day) and self.since <= f"{day}~" and day <= f"{self.until}~"


def _resolve_date(text: str) -> str:
    """Return a year, month or day. The model is not told today's date, or no reply would last a day."""
    text = text.strip()
    if latest := _LATEST_MONTH.fullmatch(text):
        today = date.today()
        year = today.year if int(latest["month"]) <= today.month else today.year - 1
        return f"{year}-{latest['month']}"
    try:
        start = start_of(text)
    except CitewikiError:
        raise BadLookupError("Write a date as 2024, 2024-06, 2024-06-30, --06, today or 7d.") from None
    return text if not text or _PERIOD.fullmatch(text) else format_local_time(start)
