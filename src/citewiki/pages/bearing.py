"""How a source's page ends: what it adds to, confirms or disputes, and what later sources changed."""

from citewiki.pages.links import page_link, source_link
from citewiki.pages.quoting import source_entry
from citewiki.pages.sheet import Entry, Sheet
from citewiki.records.pages import OVERVIEW, SOURCE, Page, Statement
from citewiki.records.sources import Source
from citewiki.text.escaping import escape

_MOST_STATEMENTS = 5


def add_bearing(sheet: Sheet, source: Source) -> None:
    view = sheet.view
    findings, confirmed = [], []
    for page in view.pages_citing(source.id):
        for statement in page.statements if page.type not in (SOURCE, OVERVIEW) else ():
            cited = {quote.source for quote in page.quotes if quote.id in statement.cites}
            others = sorted((view.source(own) for own in cited - {source.id}), key=lambda own: own.slug)
            if source.id in cited and statement.kind == "inference":
                findings.append(_entry(sheet, page, statement, others))
            elif source.id in cited and others and statement.kind == "fact" and not statement.column:
                confirmed.append(_entry(sheet, page, statement, others))
    about = view.pages_about([f"source:{source.id}"])
    drawn = [Entry(f"about:{page.id}", page_link(page.path, page.title)) for page in about]
    sheet.listing("findings", [*findings[:_MOST_STATEMENTS], *drawn], budget=8_000)
    sheet.listing("confirms", confirmed[:_MOST_STATEMENTS], budget=6_000)

    replaced = [source_entry(sheet, other, "replaces") for other in view.predecessors(source.id)]
    sheet.listing("replaces", replaced, budget=6_000)
    later = [
        Entry(f"later:{other.id}", f"{sheet.say('replaced_by')} {source_entry(sheet, other).text}")
        for other in view.successors(source.id)
    ]
    sheet.listing("later", later, budget=8_000)


def _entry(sheet: Sheet, page: Page, statement: Statement, others: list[Source]) -> Entry:
    """The statement's citations are one click away, on its own page."""
    company = others and f" ({sheet.say('with')} {', '.join(map(source_link, others[:4]))})"
    text = escape(statement.text.replace("`", ""))
    return Entry(
        f"bears:{page.id}:{statement.id}", f"{page_link(page.path, page.title)}: {text}{company or ''}"
    )
