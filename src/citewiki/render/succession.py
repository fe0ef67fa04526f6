"""How a source's page ends: the sources that it replaces, and those that replace it."""

from citewiki.core.records.sources import Source
from citewiki.render.page_layout import Entry, PageLayout
from citewiki.render.quotes import source_entry


def add_succession(sheet: PageLayout, source: Source) -> None:
    view = sheet.view
    replaced = [source_entry(sheet, other, "replaces") for other in view.predecessors(source.id)]
    sheet.listing("replaces", replaced, budget=6_000)
    later = [
        Entry(f"later:{other.id}", f"{sheet.say('replaced_by')} {source_entry(sheet, other).text}")
        for other in view.successors(source.id)
    ]
    sheet.listing("later", later, budget=8_000)
