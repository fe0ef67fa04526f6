"""The page of a saved answer."""

from citewiki.core.records.pages import STALE, Filing, Page
from citewiki.core.records.sources import Quote
from citewiki.render.article import add_article, set_summary_and_fields
from citewiki.render.conflict_links import add_conflict_links, collect_conflicts
from citewiki.render.links import page_link
from citewiki.render.overruled import replace_overruled_statements
from citewiki.render.page_layout import ListEntry, PageLayout
from citewiki.render.quotes import quote_entry
from citewiki.render.sources import add_sources
from citewiki.store.schema import Schema
from citewiki.store.view import View

_MAX_NEW_CLAIMS = 6


def lay_out_saved_answer(page: Page, view: View, schema: Schema) -> PageLayout:
    """Lay out the answer, the claims that have arrived since it was saved, and its subjects and sources."""
    source_ids = dict.fromkeys(quote.source for quote in page.quotes)
    sources = [view.source(source_id) for source_id in source_ids]
    new_claims = _find_new_claims(view, page)

    layout = PageLayout.start(page, view, schema, sources)
    collect_conflicts(layout, page.quotes)
    _add_notice(layout, has_new_claims=bool(new_claims))
    add_article(layout, page.statements)
    set_summary_and_fields(layout, page.statements)
    if page.statements and all(statement.kind == "quote" for statement in page.statements):
        layout.add("keyless", f"*{layout.translate('best_passages')}*")
    add_conflict_links(layout)
    entries = [quote_entry(layout, f"quote:{quote.id}", quote) for quote in new_claims[:_MAX_NEW_CLAIMS]]
    layout.add_list_section("quotes", entries, max_bytes=8_000, title=layout.words["answer_news"])
    _add_related(layout)
    add_sources(layout, sources)
    return layout


def is_stale(view: View, page: Page) -> bool:
    """Return whether the answer is marked as stale, has new claims, or has an overruled passage."""
    if page.brief == STALE or _find_new_claims(view, page):
        return True
    return replace_overruled_statements(view, page) != page


def subject_filings(view: View, page: Page) -> list[Filing]:
    """Return all that is filed under the subjects of the answer."""
    filings = []
    for key in _subject_keys(page):
        filings += view.filings_of_member(key)
    return filings


def _find_new_claims(view: View, page: Page) -> list[Quote]:
    """Return the claims that the answer's subjects have gained since it was written, best first."""
    known_ids = {*page.offered, *(quote.id for quote in page.quotes)}
    filings = subject_filings(view, page)
    filings.sort(key=lambda filing: (filing.mention, filing.rank, filing.quote.id))
    new_by_id = {filing.quote.id: filing.quote for filing in filings if filing.quote.id not in known_ids}
    return list(new_by_id.values())


def _add_notice(layout: PageLayout, *, has_new_claims: bool) -> None:
    page = layout.page
    if not page.statements:
        layout.add("notice", f"*{layout.translate('answer_gone')}*")
    elif has_new_claims or page.brief == STALE:
        layout.add("notice", f"*{layout.translate('answer_stale')}*")
    elif not all(statement.is_judged for statement in page.statements):
        layout.add("notice", f"*{layout.translate('unjudged')}*")


def _add_related(layout: PageLayout) -> None:
    cards = dict.fromkeys(layout.view.card(key) for key in _subject_keys(layout.page))
    entries = [ListEntry(f"related:{card.id}", page_link(card.path, card.title)) for card in cards if card]
    layout.add_list_section("related", entries, max_bytes=4_000)


def _subject_keys(page: Page) -> list[str]:
    return [member for member in page.members if not member.startswith("source:")]
