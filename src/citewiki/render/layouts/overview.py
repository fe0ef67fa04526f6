"""`overview.md`: the state of the whole wiki on one page."""

from citewiki.core.records.layout import Layout
from citewiki.core.records.pages import COMPARISON, OVERVIEW, THEME, Page
from citewiki.render.article import add_article, describe
from citewiki.render.disagreements import add_disagreements, note_disputes
from citewiki.render.links import card_line, page_link
from citewiki.render.page_layout import Entry, PageLayout
from citewiki.render.quotes import add_notice, source_entry
from citewiki.store.queries import conflicts
from citewiki.store.schema import Schema
from citewiki.store.view import View

_MAIN_SUBJECTS, _LATEST_SOURCES, _UNSETTLED = 12, 8, 5
_LONGEST_SUMMARY = 240


def overview_page(layout: Layout) -> Page:
    return Page(OVERVIEW, OVERVIEW, layout.overview, "Overview")


def overview_sheet(page: Page, view: View, schema: Schema) -> PageLayout:
    dates = view.count_sources_by("date")
    sheet = PageLayout.of_wiki(page, view, schema, "type_overview")
    years = sorted({date[:4] for date in dates if date})
    span = "–".join(dict.fromkeys(years[:1] + years[-1:]))
    extent = f"{sheet.say('sources')}: {dates.total()}" + (span and f" ({span})")
    sheet.add("extent", f"{extent} · {page_link(view.index.layout.index, sheet.words['index'])}")
    sheet.disputes += conflicts.in_state(view, "open", _UNSETTLED)
    note_disputes(sheet, page.quotes)
    if page.statements:
        add_notice(sheet, [])
    add_article(sheet, page.statements)
    describe(sheet, page.statements, ())

    sheet.listing(
        "main_subjects",
        _entries(view, [own.id for own in view.busiest_subjects(_MAIN_SUBJECTS)]),
        budget=8_000,
    )
    add_disagreements(sheet)
    for kind in (THEME, COMPARISON):
        sheet.listing(
            f"type_{kind}", _entries(view, [own.id for own in view.pages_of_type(kind)]), budget=6_000
        )
    latest = [source_entry(sheet, source) for source in view.latest_sources(_LATEST_SOURCES)]
    sheet.listing("latest", latest, budget=6_000)
    return sheet


def _entries(view: View, pages: list[str]) -> list[Entry]:
    rows = map(view.summaries(pages).__getitem__, pages)
    return [Entry(card.id, card_line(card, summary, _LONGEST_SUMMARY)) for card, summary in rows]
