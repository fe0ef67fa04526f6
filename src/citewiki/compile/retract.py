"""Taking from the pages what a source no longer says."""

from dataclasses import replace

from citewiki.compile.change import Change
from citewiki.pages.weave import unlink_citations
from citewiki.records.pages import THEME, Page, Section
from citewiki.records.sources import Quote
from citewiki.store import conflicts
from citewiki.text.quotes import relocate


def follow_source(change: Change, source: str) -> None:
    """Move citations to where their words now stand, and drop the statements whose words are gone."""
    pages, disputes = change.view.pages_citing(source), conflicts.of_source(change.view, source)
    sentences = change.view.sentences(source) if pages or disputes else []
    for conflict in disputes:
        moved = (relocate(side, sentences) if side.source == source else side for side in conflict.sides)
        sides = tuple(filter(None, moved))
        if len({side.source for side in sides}) < 2:
            change.drop_conflict(conflict)
        elif conflict.holds and conflict.holds not in {side.id for side in sides}:
            change.put_conflict(replace(conflict, sides=sides, state="open", holds="", note=""))
        elif sides != conflict.sides:
            change.put_conflict(replace(conflict, sides=sides))
    for page in pages:
        found = {quote.id: relocate(quote, sentences) for quote in page.quotes if quote.source == source}
        quotes = tuple(filter(None, (found.get(quote.id, quote) for quote in page.quotes)))
        if quotes != page.quotes:
            change.put_page(_resting_on(change.with_personal(page), quotes))


def _resting_on(page: Page, quotes: tuple[Quote, ...]) -> Page:
    gone = {quote.id for quote in page.quotes} - {quote.id for quote in quotes}
    sections = (
        Section(section.name, tuple(s for s in section.statements if gone.isdisjoint(s.cites)))
        for section in page.sections
    )
    # What a dropped statement also cited is new to the page again.
    orphaned = {quote for s in page.statements if gone.intersection(s.cites) for quote in s.cites}
    return with_sections(
        replace(
            page,
            quotes=quotes,
            offered=tuple(quote for quote in page.offered if quote not in orphaned),
            personal=replace(
                page.personal, notes=tuple(unlink_citations(n, gone) for n in page.personal.notes)
            ),
        ),
        tuple(sections),
    )


def with_sections(page: Page, sections: tuple[Section, ...], *, keep_outline: bool = False) -> Page:
    """The page with these sections, and with just the quotes that are still cited. A theme keeps all."""
    page = replace(
        page, sections=tuple(section for section in sections if section.statements or keep_outline)
    )
    cited = {quote for statement in page.statements for quote in statement.cites}
    cited |= {quote for note in page.personal.notes for quote in note.cites}
    quotes = {quote.id: quote for quote in page.quotes if quote.id in cited or page.type == THEME}
    return replace(page, quotes=tuple(quotes[quote] for quote in sorted(quotes)))
