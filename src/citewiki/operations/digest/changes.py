"""The history of the wiki or of one page, and what changed on a page since a person last opened it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice

from citewiki.core.errors import CitewikiError
from citewiki.core.records.pages import REDIRECT, Page
from citewiki.operations.digest.descriptions import tell
from citewiki.operations.digest.locations import located
from citewiki.operations.digest.results import Changes
from citewiki.operations.digest.standing import Present, Standing
from citewiki.operations.digest.times import Since, start_of
from citewiki.store.queries import change_events
from citewiki.store.queries.lookup import find_page
from citewiki.store.reading_marks import Marks, MarksFailedError
from citewiki.store.vault import Vault
from citewiki.store.view import View

_ONE_SITTING = timedelta(minutes=30)


class BadAmountError(CitewikiError):
    code = "bad-amount"

    def __init__(self, name: str, amount: float) -> None:
        super().__init__(f"{name} must be 1 or more, and is {amount}.")


@dataclass(frozen=True)
class SinceLastVisit:
    time: str = ""
    """Empty on a first visit, when nothing counts as new."""
    statements: frozenset[str] = frozenset()
    changes: int = 0


def list_changes(vault: Vault, view: View, since: Since, page: str | None, limit: int) -> Changes:
    if limit < 1:
        raise BadAmountError("The limit", limit)
    start = start_of(since)
    dated = (
        events_on(view, find_page(vault, view, page), start) if page else change_events.newest(view, start)
    )
    found = list(islice(_standing(view, dated), limit + 1))
    return Changes(located(vault, view, (tell(view, own) for own in found[:limit])), len(found) > limit)


def record_visit(vault: Vault, view: View, page: Page) -> SinceLastVisit:
    """Opening a page again within one sitting gives the same answer."""
    marks, now, last = Marks(vault), datetime.now(UTC), ""
    with suppress(MarksFailedError):  # A page can be read where nothing can be written.
        latest, _, earlier = marks.get("visit", page.id).partition(" ")
        same_sitting = earlier and latest > change_events.stamp(now - _ONE_SITTING)
        has_news = latest and next(events_on(view, page, latest), None)
        last = earlier if same_sitting and not has_news else latest
        marks.put("visit", [page.id], f"{change_events.stamp(now)} {last}")
    found = list(_standing(view, events_on(view, page, last))) if last else []
    statements = frozenset(own.id for change in found for own in change.statements)
    return SinceLastVisit(last, statements, len(found))


def events_on(view: View, page: Page, since: str) -> Iterator[change_events.DatedEvent]:
    """With those of the pages that were merged into it."""
    return change_events.on_pages(
        view, [page.id, *(own.id for own in view.pages_of(page.id, REDIRECT))], since
    )


def _standing(view: View, dated: Iterable[change_events.DatedEvent]) -> Iterator[Standing]:
    return filter(None, map(Present(view).of, dated))
