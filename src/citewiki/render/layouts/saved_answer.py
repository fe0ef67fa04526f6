"""The page of a saved answer."""

from citewiki.core.records.leftovers import STALE
from citewiki.core.records.pages import Filing, Page
from citewiki.core.records.sources import Quote
from citewiki.render.article import add_article, describe
from citewiki.render.disagreements import add_disagreements, note_disputes
from citewiki.render.links import page_link
from citewiki.render.overruled import as_it_holds
from citewiki.render.page_layout import Entry, PageLayout
from citewiki.render.quotes import add_sources, quote_entry
from citewiki.store.schema import Schema
from citewiki.store.view import View

_MOST_NEWS = 6


def answer_sheet(page: Page, view: View, schema: Schema) -> PageLayout:
    sources = [view.source(source) for source in dict.fromkeys(quote.source for quote in page.quotes)]
    sheet = PageLayout.start(page, view, schema, sources)
    note_disputes(sheet, page.quotes)
    news = arrived_since(view, page)
    if not page.statements:
        sheet.add("notice", f"*{sheet.say('answer_gone')}*")
    elif news or page.brief == STALE:
        sheet.add("notice", f"*{sheet.say('answer_stale')}*")
    elif not all(statement.is_judged for statement in page.statements):
        sheet.add("notice", f"*{sheet.say('unjudged')}*")
    add_article(sheet, page.statements)
    describe(sheet, page.statements, ())
    if page.statements and all(statement.kind == "quote" for statement in page.statements):
        sheet.add("keyless", f"*{sheet.say('quotes_only')}*")
    add_disagreements(sheet)
    entries = [quote_entry(sheet, f"quote:{quote.id}", quote) for quote in news[:_MOST_NEWS]]
    sheet.listing("quotes", entries, budget=8_000, title=sheet.words["answer_news"])
    cards = dict.fromkeys(filter(None, map(view.card, _subjects(page))))
    related = [Entry(f"related:{card.id}", page_link(card.path, card.title)) for card in cards]
    sheet.listing("related", related, budget=4_000)
    add_sources(sheet, sources)
    return sheet


def is_stale(view: View, page: Page) -> bool:
    return page.brief == STALE or bool(arrived_since(view, page)) or as_it_holds(view, page) != page


def arrived_since(view: View, page: Page) -> list[Quote]:
    """The claims that the answer's subjects have gained."""
    known = {*page.offered, *(quote.id for quote in page.quotes)}
    filings = sorted(subject_filings(view, page), key=lambda own: (own.mention, own.rank, own.quote.id))
    return list({own.quote.id: own.quote for own in filings if own.quote.id not in known}.values())


def subject_filings(view: View, page: Page) -> list[Filing]:
    return [filing for subject in _subjects(page) for filing in view.filings_of_member(subject)]


def _subjects(page: Page) -> list[str]:
    return [member for member in page.members if not member.startswith("source:")]
