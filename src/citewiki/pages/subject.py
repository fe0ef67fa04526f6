"""The page of an entity, a concept or another subject."""

from collections import Counter
from dataclasses import replace

from citewiki.pages.crowd import Crowd
from citewiki.pages.disagreements import add_disagreements, fit_to_lead, giving_way, note_disputes
from citewiki.pages.links import page_link
from citewiki.pages.long_prose import add_moved, shortened
from citewiki.pages.prose import Prose
from citewiki.pages.quote_lists import folded, under_sources
from citewiki.pages.quoting import add_block_quote, add_notice, add_sources
from citewiki.pages.sheet import Entry, Sheet
from citewiki.pages.weighing import best_definition, by_source, definition_strength, in_turns
from citewiki.records.pages import LEAD, QUESTIONS, REDIRECT, THEME, Card, Filing, Page, Section
from citewiki.records.sources import Quote
from citewiki.schema import Schema
from citewiki.store import corrections
from citewiki.store.view import View

_QUOTED_SOURCES = 12
_QUOTES_ALONE, _QUOTES_UNDER_PROSE = 36, 8
_MOST_RELATED = 8


def subject_sheet(page: Page, view: View, schema: Schema) -> Sheet:
    whole = _defined_first(page)
    page, moved = shortened(whole)
    subject = view.subject(page.of) if page.keys else None
    main_in = subject.main_in if subject else frozenset()
    settled = {quote for own in corrections.of_page(view, whole) for quote in own.settled}
    crowd = Crowd(view, page, settled)
    filings = [*crowd.leading, *crowd.telling()]
    gathered = [Filing("", quote, 0, True) for quote in whole.quotes if page.type == THEME]
    quotes = by_source(view, crowd.leading or gathered, main_in)
    sources = [view.source(s) for s in dict.fromkeys([*quotes, *(quote.source for quote in page.quotes)])]
    sheet = Sheet.start(page, view, schema, sources)
    note_disputes(sheet, [*page.quotes, *(filing.quote for filing in filings)])
    cited = {quote for statement in page.statements for quote in statement.cites}
    shown = [quote for quote in page.quotes if quote.id in cited]
    quotes = giving_way(sheet, quotes)
    leads = fit_to_lead(sheet, quotes)
    if crowd.leading and leads and not any(section.name == LEAD for section in page.sections):
        shown.append(best_definition(leads, page.keys, main_in))
        add_block_quote(sheet, shown[-1])
        sheet.summary = shown[-1].text
    if quotes:
        add_notice(sheet, filings)
    prose = Prose(sheet)
    prose.add_opening()
    add_disagreements(sheet)
    prose.add_section(QUESTIONS)
    add_moved(sheet, whole, moved)
    covered = {quote.id for quote in shown} | {quote for _, own in moved for quote in own.cites}
    shown += _add_quotes(sheet, quotes, covered)
    _add_related(sheet, shown, list(quotes)[:3])
    add_sources(sheet, sources)
    crowd.add_rest(sheet)
    if former := view.pages_of(page.id, REDIRECT):
        links = " · ".join(page_link(other.path, other.title) for other in former)
        sheet.add("former", f"*{sheet.say('former')}:* {links}")
    return sheet


def _defined_first(page: Page) -> Page:
    """A lead that was written from a passing mention gives way to a definition that came later."""
    lead = next((section.statements for section in page.sections if section.name == LEAD), ())
    if not page.keys or not lead or definition_strength(lead[0].text, page.keys):
        return page
    cited = (quote for quote in page.quotes if quote.id in lead[0].cites)
    if any(definition_strength(quote.text, page.keys) for quote in cited):
        return page
    plain = (own for own in page.statements if (own.kind, own.form) == ("fact", "paragraph"))
    first = next((own for own in plain if definition_strength(own.text, page.keys)), None)
    if first is None:
        return page
    sections = {own.name: tuple(s for s in own.statements if s is not first) for own in page.sections}
    sections[LEAD] = (replace(first, group=lead[0].group, heading=""), *sections[LEAD])
    return replace(page, sections=tuple(Section(*own) for own in sections.items()))


def _add_quotes(sheet: Sheet, quotes: dict[str, list[Quote]], covered: set[str]) -> list[Quote]:
    """The quotes that no statement covers: the best from each leading source, and a link to the rest."""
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


def _add_related(sheet: Sheet, shown: list[Quote], leading: list[str]) -> None:
    """Subjects that share this page's quotes, then those that its leading sources are about."""
    keys = sheet.view.filed_under({quote.id for quote in shown})
    keys += [key for source in leading for key, _, main in sheet.view.named_by(source) if main]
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
