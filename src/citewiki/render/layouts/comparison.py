"""The page that compares two subjects or sources."""

from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.render.article import add_article, describe
from citewiki.render.disagreements import add_disagreements, note_disputes, without_losing
from citewiki.render.links import member_link
from citewiki.render.page_layout import PageLayout, Piece
from citewiki.render.quote_ranking import by_source, in_turns
from citewiki.render.quotes import add_notice, add_sources, quote_entry
from citewiki.store.schema import Schema
from citewiki.store.view import View

_QUOTES_PER_SIDE = 8


def comparison_sheet(page: Page, view: View, schema: Schema) -> PageLayout:
    filings = {member: view.filings_of_member(member) for member in page.members}
    quoted = {member: in_turns(by_source(view, filed, ())) for member, filed in filings.items()}
    sides = {member: _standing_first(view, member, quotes) for member, quotes in quoted.items()}
    shared = [quote for quote in sides[page.members[0]] if all(quote in side for side in sides.values())]
    groups = {"": shared} | {member: [q for q in side if q not in shared] for member, side in sides.items()}
    cited = {*(quote.id for quote in page.quotes), *(page.offered if page.statements else ())}
    most = _QUOTES_PER_SIDE // 2 if page.statements else _QUOTES_PER_SIDE
    groups = {name: [quote for quote in own if quote.id not in cited][:most] for name, own in groups.items()}
    shown = [*page.quotes, *(quote for own in groups.values() for quote in own)]
    sources = [view.source(source) for source in dict.fromkeys(quote.source for quote in shown)]
    sheet = PageLayout.start(page, view, schema, sources)
    note_disputes(sheet, shown)
    sheet.add("members", " · ".join(member_link(view, member) for member in page.members))
    add_notice(sheet, [filing for own in filings.values() for filing in own])
    add_article(sheet, page.statements)
    describe(sheet, page.statements, ())
    add_disagreements(sheet)
    entries = []
    for member, quotes in groups.items():
        heading = Piece(
            (f"side:{member}",), f"### {member_link(view, member) if member else sheet.say('both')}"
        )
        entries += [quote_entry(sheet, f"quote:{member}:{quote.id}", quote, heading) for quote in quotes]
    sheet.listing(
        "quotes", entries, budget=20_000, title=sheet.words["more_quotes" if page.statements else "quotes"]
    )
    add_sources(sheet, sources)
    return sheet


def _standing_first(view: View, member: str, quotes: list[Quote]) -> list[Quote]:
    """A losing quote gives way to the one that holds. On a source's own side it only goes last."""
    standing = without_losing(view, quotes)
    if not member.startswith("source:"):
        return standing
    ids = {quote.id for quote in standing}
    return sorted(quotes, key=lambda quote: quote.id not in ids)
