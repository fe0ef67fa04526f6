"""The filters of `search`, `query` and `context`."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from citewiki.core.errors import CitewikiError
from citewiki.operations.query.edits import newly_tagged
from citewiki.search import Scope
from citewiki.store.queries.lookup import find_source
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.length import check_lengths

_DATE = regex.compile(r"[0-9]{4}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12][0-9]|3[01]))?)?")


class BadDateError(CitewikiError):
    code = "bad-date"

    def __init__(self, text: str) -> None:
        super().__init__(f"'{text}' is no date. Write a year, a month or a day: 2024, 2024-03 or 2024-03-31.")


@dataclass(frozen=True)
class Filters:
    type: str = ""
    tag: str = ""
    """Only what is on pages of this type, and with this tag."""
    sources: Sequence[str] = ()
    since: str = ""
    until: str = ""
    """A year, a month or a day, which is included. A source with no date is outside any period."""

    def __post_init__(self) -> None:
        check_lengths(**vars(self))


def scope_for(vault: Vault, view: View, filters: Filters) -> Scope:
    for date in filter(None, (filters.since, filters.until)):
        if not _DATE.fullmatch(date):
            raise BadDateError(date)
    sources = tuple(find_source(vault, view, name).id for name in filters.sources)
    tag = filters.tag.removeprefix("#")
    tagged = tuple(newly_tagged(vault, view, tag)) if tag else ()
    return Scope(sources, filters.since, filters.until, filters.type.lower(), tag, tagged)
