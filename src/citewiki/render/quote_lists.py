"""Quotes as the entries of a list."""

from collections.abc import Iterable

from citewiki.core.records.sources import Quote
from citewiki.render.links import source_link
from citewiki.render.page_layout import Entry, PageLayout, Piece
from citewiki.render.quotes import in_brief, quote_entry
from citewiki.text.escaping import escape
from citewiki.text.sentences import shorten


def folded(sheet: PageLayout, quotes: list[Quote]) -> list[Entry]:
    names = dict.fromkeys(shorten(sheet.view.source(own.source).metadata.short_title, 32) for own in quotes)
    callout = Piece(("folded-quotes",), f"> [!quote]- {escape(shorten(', '.join(names), 140))}")
    return [quote_entry(sheet, f"quote:{quote.id}", quote, callout) for quote in quotes]


def under_sources(sheet: PageLayout, quotes: Iterable[Quote]) -> list[Entry]:
    entries, headings = [], {}
    for quote in quotes:
        if quote.source not in headings:
            source = sheet.view.source(quote.source)
            heading = f"### {source_link(source, full=True)}{in_brief(sheet, source)}"
            headings[source.id] = Piece((f"from:{source.id}",), heading)
        entries.append(quote_entry(sheet, f"quote:{quote.id}", quote, headings[quote.source], named=False))
    return entries
