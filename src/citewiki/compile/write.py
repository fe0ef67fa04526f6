"""Bringing pages' prose up to date: subjects and sources first, then the overview, then themes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from citewiki.compile.audiences import Audience, audiences
from citewiki.compile.change import Change, LeftOut
from citewiki.compile.commission import Commission, Delivery, fulfil
from citewiki.compile.corrections import upheld
from citewiki.compile.desk import TaskFailedError
from citewiki.compile.orders import Order, brief_for, order_for
from citewiki.compile.placing import place, tagged
from citewiki.compile.plan import needs_plan, plan_page
from citewiki.compile.pruning import with_sections
from citewiki.compile.themes import adopt_themes, regather_themes
from citewiki.pages.overview import overview_page
from citewiki.pages.weighing import in_turns
from citewiki.records.pages import ACROSS, COMPARISON, LEAD, OVERVIEW, QUERY, THEME
from citewiki.records.replies import PlanReply, ProposedTheme

_OVERVIEW_PAGES, _OVERVIEW_QUOTES = 10, 30


def write_pages(change: Change, page_ids: Iterable[str], *, catches_up: bool = True) -> dict[str, int]:
    """Write these pages and those that draw on them. Returns how many claims a cap left, by page."""
    themes = regather_themes(change)
    if not change.desk.has_model("write"):
        return {}
    pages = [page for page in map(change.view.page, dict.fromkeys(page_ids)) if page and page.type != QUERY]
    members = [member for page in pages for member in page.keys or [f"source:{page.of}"]]
    pages += [page for page in change.view.pages_about(members) if page.type == COMPARISON]
    first = [page.id for page in pages if page.type not in (THEME, OVERVIEW)]
    themes += [page.id for page in pages if page.type == THEME]
    waiting: dict[str, int] = {}
    for audience in audiences(change):
        writer = _Writer(change, audience, catches_up=catches_up)
        orders = writer.write(writer.orders(first))
        if not audience.group:
            if any(order.page.keys for order in orders) or any(page.type == OVERVIEW for page in pages):
                writer.write(_overview_orders(change, audience))
            themes += adopt_themes(change, writer.themes)
        writer.write(writer.orders(themes))
        for order in orders:
            waiting[order.page.id] = waiting.get(order.page.id, 0) + order.waiting
    return {page: claims for page, claims in waiting.items() if claims}


class _Writer:
    def __init__(self, change: Change, audience: Audience, *, catches_up: bool) -> None:
        self._change, self._audience = change, audience
        self._order_for = partial(order_for, change, audience=audience, catches_up=catches_up)
        self.themes: list[tuple[ProposedTheme, tuple[str, ...]]] = []
        """Each with the sources that its proposer saw."""

    def orders(self, page_ids: Iterable[str]) -> list[Order]:
        pages = filter(None, map(self._change.view.page, dict.fromkeys(page_ids)))
        return list(filter(None, map(self._order_for, pages)))

    def write(self, orders: Sequence[Order]) -> Sequence[Order]:
        """Return the orders that were carried out. The page of any other stays stale."""
        written = []
        for order, result in zip(
            orders, self._change.desk.isolating_failures(self._draft, orders), strict=True
        ):
            if isinstance(result, TaskFailedError):
                self._change.note_failure(order.page.path, result)
            else:
                self._enter(order, *result)
                written.append(order)
        return written

    def _draft(self, orders: Sequence[Order]) -> list[tuple[Commission, PlanReply, Delivery]]:
        desk = self._change.desk
        planned = desk.each(
            lambda own: plan_page(desk, own) if needs_plan(own) else (own.whole_page(), PlanReply()), orders
        )
        deliveries = fulfil(desk, self._audience.view, [commission for commission, _ in planned])
        return [(*plan, delivery) for plan, delivery in zip(planned, deliveries, strict=True)]

    def _enter(self, order: Order, commission: Commission, plan: PlanReply, delivery: Delivery) -> None:
        change, reply = self._change, delivery.answer.content
        # A line that a person has just edited keeps its quotes, even if its statement is dropped.
        old = change.with_personal(change.view.page(order.page.id) or order.page)
        shown = {own.id for section in commission.sections for own in section.statements}
        page = place(old, delivery, commission.page, shown - commission.fixed)
        if not self._audience.group:
            page = tagged(page, [*plan.tags, *reply.tags], commission.schema.tags)
            self.themes += [(theme, delivery.saw) for theme in (*plan.themes, *reply.themes)]
        # Where `builtin` answered, the claims stay new.
        if not delivery.answer.is_builtin:
            offered = {*page.offered, *(quote.id for quote in (*order.new, *order.passed_over))}
            brief = page.brief if old.statements else brief_for(change, page)
            page = replace(page, offered=tuple(sorted(offered)), brief=brief)
        change.left_out += [LeftOut(page.path, text, reason) for text, reason in delivery.left_out]
        change.put_page(upheld(change, with_sections(page, page.sections)))


def _overview_orders(change: Change, audience: Audience) -> list[Order]:
    """The overview is written from the quotes behind the main pages' leads and findings."""
    view = audience.view
    pages = list(filter(None, (view.page(card.id) for card in view.busiest(_OVERVIEW_PAGES))))
    quotes = {}
    for page in pages:
        cited = {quote.id: quote for quote in page.quotes}
        closing = [section for name in (LEAD, ACROSS) for section in page.sections if section.name == name]
        quotes[page.id] = [cited[own] for section in closing for s in section.statements for own in s.cites]
    supplied = list({quote.id: quote for quote in in_turns(quotes)}.values())[:_OVERVIEW_QUOTES]
    overview = change.view.page(OVERVIEW) or overview_page(change.vault.layout)
    order = order_for(change, overview, supplied, audience) if supplied else None
    if order is None:
        return []
    titles = [page.title for page in (*pages, *view.pages_typed(THEME))]
    saw = order.saw.union(*(view.namers(page.title)[:1] for page in pages))
    return [replace(order, about=order.about | {"pages": titles}, saw=saw)]
