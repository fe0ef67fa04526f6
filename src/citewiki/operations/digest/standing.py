"""Whether an event still stands. What has been undone, removed or rewritten since is no news."""

from dataclasses import dataclass, replace
from functools import cache

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.events import Event
from citewiki.core.records.pages import REDIRECT, Page
from citewiki.core.records.statements import Statement
from citewiki.render.shown_statements import as_shown
from citewiki.store.queries import conflicts
from citewiki.store.queries.change_events import DatedEvent
from citewiki.store.queries.filings import is_other_source_filed_under, is_source_filed_under
from citewiki.store.view import View


@dataclass(frozen=True)
class Standing:
    """An event, and what the view holds of it today."""

    time: str
    event: Event
    page: Page | None
    sources: tuple[str, ...] = ()
    statements: tuple[Statement, ...] = ()
    conflict: Conflict | None = None


class Present:
    def __init__(self, view: View) -> None:
        self.view = view
        self.page = cache(self._page)
        self._source = cache(view.find_source)

    def of(self, dated: DatedEvent) -> Standing | None:
        event = dated.event
        found = Standing(dated.time, event, next(filter(None, map(self.page, event.pages)), None))
        if event.kind == "removal":
            return found if self._is_still_gone(found) else None
        if found.page is None or not all(map(self._source, event.saw)):
            return None
        match event.matter:
            case "statements":
                left = _with_statements(found, found.page, event.ids)
                is_whole = left and len(left.statements) == len(event.ids)
                return left if is_whole or event.kind == "addition" else None
            case "page":
                lead = [item.id for item in found.page.statements if not item.section]
                return _with_statements(found, found.page, tuple(lead)) or found
            case "conflict":
                return self._with_conflict(found)
            case _:
                return replace(found, sources=event.saw) if self._holds(event, found.page) else None

    def _page(self, page_id: str) -> Page | None:
        page = self.view.page(page_id)
        if page and page.type == REDIRECT:
            page = self.view.page(page.of)
        return page and as_shown(self.view, page)

    def _with_conflict(self, found: Standing) -> Standing | None:
        conflict_id, state = found.event.ids
        conflict = conflicts.find(self.view, conflict_id)
        if conflict is None or conflict.state != state:
            return None
        sources = tuple(dict.fromkeys(side.source for side in conflict.sides))
        return replace(found, sources=sources, conflict=conflict)

    def _holds(self, event: Event, page: Page) -> bool:
        match event.matter:
            case "quotes":
                return self._joins_others(event.ids[0], page)
            case "version":
                return self.view.source(event.ids[0]).versions[-1].sha256.startswith(event.ids[1])
            case "successor":
                return event.ids[1] in {own.id for own in self.view.successors(event.ids[0])}
            case _:
                return True

    def _joins_others(self, source: str, page: Page) -> bool:
        has_others = is_other_source_filed_under(self.view, page.keys, source)
        return has_others and is_source_filed_under(self.view, page.keys, source)

    def _is_still_gone(self, found: Standing) -> bool:
        match found.event.matter:
            case "source":
                return self._source(found.event.ids[0]) is None
            case "page":
                return found.page is None
            case _:
                return bool(found.page and not _with_statements(found, found.page, found.event.ids))


def _with_statements(found: Standing, page: Page, ids: tuple[str, ...]) -> Standing | None:
    statements = tuple(own for own in page.statements if own.id in ids)
    origins = {quote.id: quote.source for quote in page.quotes}
    sources = dict.fromkeys(origins[quote] for own in statements for quote in own.cites if quote in origins)
    return replace(found, sources=tuple(sources), statements=statements) if statements else None
