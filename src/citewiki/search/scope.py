"""Which passages a search may return."""

from collections.abc import Collection
from dataclasses import dataclass

from citewiki.store.index import EACH, listed
from citewiki.store.view import View


@dataclass(frozen=True)
class Scope:
    sources: Collection[str] | None = None
    """None for all."""
    pages: Collection[str] | None = None
    """The pages whose statements and notes count. None for all."""
    quotes: Collection[str] | None = None
    """The texts of the only quotes that count. None for all sentences."""
    since: str = ""
    until: str = ""
    """A year, a month or a day. A source with no date is outside any period."""

    def condition(self, view: View) -> tuple[str, list[object]]:
        """SQL on `passages`, and its arguments."""
        tests = [
            (f"+source NOT IN {EACH}", view.without and listed(view.without)),
            (f"+source IN {EACH}", self.sources is not None and listed(self.sources)),
            ("date != '' AND date || '~' >= ?", self.since),
            ("date != '' AND date <= ? || '~'", self.until),
        ]
        of_sources = " AND ".join(["+page IS NULL", *(test for test, value in tests if value)])
        of_pages = "+page NOT NULL" if self.pages is None else f"+page IN {EACH}"
        arguments: list[object] = [value for _, value in tests if value]
        arguments += [] if self.pages is None else [listed(self.pages)]
        return f"({of_sources} OR {of_pages})", arguments

    def admits(self, view: View, source: str) -> bool:
        date = view.source(source).metadata.date
        in_period = not (self.since or self.until) or (
            date and f"{date}~" >= self.since and date <= f"{self.until}~"
        )
        return bool(in_period) and (self.sources is None or source in self.sources)


EVERYTHING = Scope()
