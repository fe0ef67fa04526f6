"""Bringing pages' prose up to date: sections first, then leads and insight, then the overview and themes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from citewiki.compile.change import Change, LeftOut
from citewiki.compile.commission import Commission, fulfil
from citewiki.compile.orders import Order, brief_for, order_for
from citewiki.compile.placing import place, tagged
from citewiki.compile.plan import needs_plan, plan_page
from citewiki.compile.retract import with_sections
from citewiki.compile.themes import adopt_themes, regather_themes
from citewiki.pages.overview import overview_page
from citewiki.pages.weighing import in_turns
from citewiki.records.pages import ACROSS, COMPARISON, LEAD, OVERVIEW, QUERY, THEME, Page
from citewiki.records.replies import ProposedTheme

_OVERVIEW_PAGES, _OVERVIEW_QUOTES = 10, 30


def write_pages(change: Change, page_ids: Iterable[str]) -> dict[str, int]:
    """Write these pages and those that draw on them. Returns how many claims a cap left, by page."""
    themes = regather_themes(change)
    if not change.desk.has_model("write"):
        return {}
    pages = [page for page in map(change.view.page, dict.fromkeys(page_ids)) if page and page.type != QUERY]
    members = [member for page in pages for member in page.keys or [f"source:{page.of}"]]
    pages += [
        page for page in change.view.pages_about(members) if page.type == COMPARISON and page not in pages
    ]
    writer = _Writer(change)
    orders = [
        order for page in pages if page.type not in (THEME, OVERVIEW) and (order := order_for(change, page))
    ]
    writer.write(orders)
    if any(order.page.keys for order in orders) or any(page.type == OVERVIEW for page in pages):
        writer.write(_overview_orders(change))
    themes += [*adopt_themes(change, writer.themes), *(page.id for page in pages if page.type == THEME)]
    theme_pages = filter(None, map(change.view.page, dict.fromkeys(themes)))
    writer.write([order for page in theme_pages if (order := order_for(change, page))])
    return {order.page.id: order.waiting for order in orders if order.waiting}


class _Writer:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._pages: dict[str, Page] = {}
        self._skipped: set[str] = set()
        """Pages for which `builtin` answered a task. Their claims stay new."""
        self.themes: list[ProposedTheme] = []

    def write(self, orders: Sequence[Order]) -> None:
        change = self._change
        small = [order for order in orders if not needs_plan(order)]
        plans = change.desk.each(lambda order: plan_page(change, order), filter(needs_plan, orders))
        self._pages = {order.page.id: order.page for order in small}
        for plan in plans:
            self._pages[plan.order.page.id] = tagged(plan.order.page, plan.reply.tags, plan.order.schema.tags)
            self.themes += plan.reply.themes
        self._run(
            [(order.page.id, order.whole_page()) for order in small]
            + [(plan.order.page.id, own) for plan in plans for own in plan.section_commissions()]
        )
        self._run([(plan.order.page.id, plan.synthesis(self._pages[plan.order.page.id])) for plan in plans])
        for order in orders:
            self._finish(order)

    def _run(self, work: list[tuple[str, Commission]]) -> None:
        change = self._change
        deliveries = fulfil(change.desk, change.view, [commission for _, commission in work])
        for (page_id, commission), delivery in zip(work, deliveries, strict=True):
            shown = {own.id for section in commission.sections for own in section.statements}
            page = place(self._pages[page_id], delivery, commission.page, shown)
            page = tagged(page, delivery.answer.content.tags, commission.schema.tags)
            self._pages[page_id] = with_sections(page, page.sections, keep_outline=True)
            self.themes += delivery.answer.content.themes
            change.left_out += [LeftOut(page.path, text, reason) for text, reason in delivery.left_out]
            if delivery.answer.is_builtin:
                self._skipped.add(page_id)

    def _finish(self, order: Order) -> None:
        written = self._pages[order.page.id]
        if written.id not in self._skipped:
            offered = {*written.offered, *(quote.id for quote in (*order.new, *order.passed_over))}
            brief = written.brief if order.page.statements else brief_for(self._change, written)
            written = replace(written, offered=tuple(sorted(offered)), brief=brief)
        # A line that a person has just edited keeps its quotes, even if its statement was dropped.
        found = self._change.with_personal(order.page)
        page = replace(written, personal=found.personal, quotes=(*found.quotes, *written.quotes))
        self._change.put_page(with_sections(page, page.sections))


def _overview_orders(change: Change) -> list[Order]:
    """The overview is written from the quotes behind the main pages' leads and findings."""
    pages = list(filter(None, (change.view.page(card.id) for card in change.view.busiest(_OVERVIEW_PAGES))))
    quotes = {}
    for page in pages:
        cited = {quote.id: quote for quote in page.quotes}
        closing = [section for name in (LEAD, ACROSS) for section in page.sections if section.name == name]
        quotes[page.id] = [cited[own] for section in closing for s in section.statements for own in s.cites]
    supplied = list({quote.id: quote for quote in in_turns(quotes)}.values())[:_OVERVIEW_QUOTES]
    overview = change.view.page(OVERVIEW) or overview_page()
    order = order_for(change, overview, supplied) if supplied else None
    if order is None:
        return []
    titles = [page.title for page in (*pages, *change.view.pages_typed(THEME))]
    saw = order.saw.union(*(change.view.namers(page.title)[:1] for page in pages))
    return [replace(order, about=order.about | {"pages": titles}, saw=saw)]
