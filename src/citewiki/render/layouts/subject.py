"""The page of an entity, a concept or another subject."""

from collections import Counter
from collections.abc import Sequence

from citewiki.core.records.pages import REDIRECT, THEME, Card, Filing, Page
from citewiki.core.records.sources import Quote
from citewiki.render.article import add_article, describe
from citewiki.render.disagreements import add_disagreements, fit_to_lead, giving_way, note_disputes
from citewiki.render.links import page_link
from citewiki.render.long_prose import add_moved, shortened
from citewiki.render.page_layout import Entry, PageLayout
from citewiki.render.pagination import Pagination
from citewiki.render.quote_lists import folded, under_sources
from citewiki.render.quote_ranking import best_definition, by_source, in_turns
from citewiki.render.quotes import add_block_quote, add_notice, add_sources
from citewiki.render.summaries import quote_summary
from citewiki.store.queries import corrections
from citewiki.store.schema import Schema
from citewiki.store.view import View

_QUOTED_SOURCES = 12
_QUOTES_ALONE, _QUOTES_UNDER_PROSE = 36, 8
_MOST_RELATED = 8


def subject_sheet(page: Page, view: View, schema: Schema) -> PageLayout:
    whole = page
    page, moved = shortened(whole)
    subject = view.subject(page.of) if page.keys else None
    main_in = subject.main_in if subject else frozenset()
    settled = {quote for own in corrections.of_page(view, whole) for quote in own.settled}
    crowd = Pagination(view, page, settled)
    filings = [*crowd.leading, *crowd.telling()]
    gathered = [Filing("", quote, 0, True) for quote in whole.quotes if page.type == THEME]
    quotes = by_source(view, crowd.leading or gathered, main_in)
    sources = [view.source(s) for s in dict.fromkeys([*quotes, *(quote.source for quote in page.quotes)])]
    sheet = PageLayout.start(page, view, schema, sources)
    note_disputes(sheet, [*page.quotes, *(filing.quote for filing in filings)])
    cited = {quote for statement in page.statements for quote in statement.cites}
    shown = [quote for quote in page.quotes if quote.id in cited]
    leads = fit_to_lead(sheet, giving_way(sheet, quotes))
    if crowd.leading and leads and all(statement.section for statement in page.statements):
        shown.append(best_definition(leads, page.keys, main_in))
        add_block_quote(sheet, shown[-1])
        sheet.summary = quote_summary(shown[-1])
    if quotes or page.statements:
        add_notice(sheet, filings)
    add_article(sheet, page.statements)
    describe(sheet, whole.statements, sheet.schema.page_type(page.type).fields)
    if not page.statements:
        add_disagreements(sheet)
    add_moved(sheet, whole, moved)
    covered = {quote.id for quote in shown} | {quote for statement in moved for quote in statement.cites}
    if page.statements:
        covered |= {*page.offered, *_within_cited(quotes, whole.quotes if page.type != THEME else shown)}
        unseen = {source: [quote for quote in quotes[source] if quote.id not in covered] for source in quotes}
        _add_related(sheet, shown, list(quotes)[:3])
        add_disagreements(sheet)
        _add_quotes(sheet, giving_way(sheet, unseen), covered)
    else:
        shown += _add_quotes(sheet, giving_way(sheet, quotes), covered)
        _add_related(sheet, shown, list(quotes)[:3])
    add_sources(sheet, sources)
    crowd.add_rest(sheet)
    if former := view.pages_of(page.id, REDIRECT):
        links = " · ".join(page_link(other.path, other.title) for other in former)
        sheet.add("former", f"*{sheet.say('former')}:* {links}")
    return sheet


def _within_cited(quotes: dict[str, list[Quote]], cited: Sequence[Quote]) -> set[str]:
    """A writer cites sentences, which need not be cut as the claims are."""
    filed = (quote for group in quotes.values() for quote in group)
    return {
        quote.id
        for quote in filed
        if any(quote.block == other.block and quote.text in other.text for other in cited)
    }


def _add_quotes(sheet: PageLayout, quotes: dict[str, list[Quote]], covered: set[str]) -> list[Quote]:
    """The quotes that no writer has seen: the best from each leading source, and a link to the rest."""
    left = {
        source: rest
        for source, own in quotes.items()
        if (rest := [q for q in own if q.id not in covered and q.kind != "field"])
    }
    if not left or "quotes" in sheet.leave_out:
        return []
    written = bool(sheet.page.statements)
    leading = dict(list(left.items())[:_QUOTED_SOURCES])
    chosen = in_turns(leading)[: _QUOTES_UNDER_PROSE if written else _QUOTES_ALONE]
    ids = {quote.id for quote in chosen}
    everything = [quote for own in left.values() for quote in own]
    sheet.heading("quotes", sheet.words["more_quotes" if written else "quotes"])
    best = [quote for quote in everything if quote.id in ids]
    unfit = sheet.fill(folded(sheet, best) if written else under_sources(sheet, best), 18_000)
    sheet.overflow("quotes", [*unfit, *under_sources(sheet, (q for q in everything if q.id not in ids))])
    return chosen


def _add_related(sheet: PageLayout, shown: list[Quote], leading: list[str]) -> None:
    """Subjects that share this page's quotes, then those that its leading sources are about."""
    keys = sheet.view.keys_of_quotes({quote.id for quote in shown})
    keys += [key for source in leading for key, _, main in sheet.view.subjects_named_by(source) if main]
    cards: Counter[Card] = Counter()
    for key, count in Counter(keys).items():
        if (card := sheet.view.card(key)) and card.id != sheet.page.id:
            cards[card] += count
    nearest = sorted(cards, key=lambda card: (-cards[card], card.path))[:_MOST_RELATED]
    others = [
        *nearest,
        *(Card(p.id, p.type, p.path, p.title) for p in sheet.view.pages_about(sheet.page.keys)),
    ]
    entries = [Entry(f"related:{card.id}", page_link(card.path, card.title)) for card in others]
    sheet.listing("related", entries, budget=4_000)
