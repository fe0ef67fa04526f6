"""Lists the history of the wiki or of one page, and what changed on a page since a person last opened it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice

from citewiki.core.errors import CitewikiError
from citewiki.core.records.pages import REDIRECT, Page
from citewiki.operations.digest.descriptions import describe_event
from citewiki.operations.digest.live_events import EventResolver
from citewiki.operations.digest.passage_links import link_to_passages
from citewiki.operations.digest.results import Changes
from citewiki.operations.digest.times import Since, start_of
from citewiki.store.queries import change_events
from citewiki.store.queries.lookup import find_page
from citewiki.store.reading_marks import Marks, MarksFailedError
from citewiki.store.vault import Vault
from citewiki.store.view import View

_SESSION_LENGTH = timedelta(minutes=30)


class BadAmountError(CitewikiError):
    """A limit or a number of minutes is less than 1."""

    code = "bad-amount"

    def __init__(self, name: str, amount: float) -> None:
        super().__init__(f"{name} must be 1 or more, and is {amount}.")


@dataclass(frozen=True)
class SinceLastVisit:
    """What changed on a page since a person last opened it."""

    time: str = ""
    """The time of the last visit. It is empty on a first visit, when nothing counts as new."""
    statement_ids: frozenset[str] = frozenset()
    change_count: int = 0


def list_changes(vault: Vault, view: View, since: Since, page: str | None, limit: int) -> Changes:
    """Return the changes that still hold, the newest first. `page` limits them to the page of that name."""
    if limit < 1:
        raise BadAmountError("The limit", limit)
    start = start_of(since)
    if page:
        dated_events = events_on_page(view, find_page(vault, view, page), start)
    else:
        dated_events = change_events.newest(view, start)
    live_events = list(islice(EventResolver(view).resolve_all(dated_events), limit + 1))
    items = [describe_event(view, live_event) for live_event in live_events[:limit]]
    return Changes(changes=link_to_passages(vault, view, items), more=len(live_events) > limit)


def record_visit(vault: Vault, view: View, page: Page) -> SinceLastVisit:
    """Note that the user has opened a page, and return what changed on it since their last visit."""
    marks = Marks(vault)
    now = datetime.now(UTC)
    last_visit = ""
    # A page must stay readable where the marks cannot be written.
    with suppress(MarksFailedError):
        last_visit = _last_visit(view, page, mark=marks.get("visit", page.id), now=now)
        marks.put("visit", [page.id], f"{change_events.stamp(now)} {last_visit}")
    if not last_visit:
        return SinceLastVisit()

    live_events = list(EventResolver(view).resolve_all(events_on_page(view, page, last_visit)))
    statement_ids: set[str] = set()
    for live_event in live_events:
        statement_ids.update(statement.id for statement in live_event.statements)
    return SinceLastVisit(last_visit, statement_ids=frozenset(statement_ids), change_count=len(live_events))


def events_on_page(view: View, page: Page, since: str) -> Iterator[change_events.DatedEvent]:
    """Yield the events of a page, and those of the pages that were merged into it."""
    merged_ids = [redirect.id for redirect in view.pages_of(page.id, REDIRECT)]
    return change_events.on_pages(view, [page.id, *merged_ids], since)


def _last_visit(view: View, page: Page, *, mark: str, now: datetime) -> str:
    """Choose one of the two times in a visit mark: the latest visit, or the one that it was compared with.

    Opening a page again in the same session shows the same changes, unless the page has changed meanwhile.
    """
    latest, _, earlier = mark.partition(" ")
    is_same_session = bool(earlier) and latest > change_events.stamp(now - _SESSION_LENGTH)
    if is_same_session and next(events_on_page(view, page, latest), None) is None:
        return earlier
    return latest
