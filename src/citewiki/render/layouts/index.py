"""`index.md`: every page by type, with a line on each. A large one splits by type and title."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from operator import itemgetter

from citewiki.core.records.pages import COMPARISON, OVERVIEW, QUERY, SOURCE, THEME, Page
from citewiki.render.layouts.conflict_list import add_conflict_list
from citewiki.render.links import card_line, guide_words, page_link
from citewiki.render.page_layout import Entry, PageLayout
from citewiki.render.stable_chunks import cut
from citewiki.store.index.index_rows import LONGEST_SUMMARY
from citewiki.store.schema import Schema
from citewiki.store.schema.model import plural
from citewiki.store.view import View
from citewiki.text.escaping import file_name

_FIRST, _LAST = (OVERVIEW, THEME, "concept", "entity"), (COMPARISON, QUERY, SOURCE)
_INDEX_BYTES, _SHELF_BYTES = 45_000, 30_000
_ID, _SIZE, _MARK = map(itemgetter, range(3))

Shelf = list[tuple[str, int, int]]


def index_sheet(page: Page, view: View, schema: Schema) -> PageLayout:
    sheet = PageLayout.of_wiki(page, view, schema, "index")
    sheet.add("log", page_link(view.index.layout.log, sheet.words["log"]))
    add_conflict_list(sheet)
    shelves = view.index_sections()
    if not shelves:
        sheet.add("empty", sheet.say("empty"))
    room = _INDEX_BYTES
    inline = set()
    for size, kind in sorted((sum(map(_SIZE, own)), kind) for kind, own in shelves.items()):
        if (room := room - size) >= 0:
            inline.add(kind)
    for kind in [k for k in (*_FIRST, *sorted({*shelves} - {*_FIRST, *_LAST}), *_LAST) if k in shelves]:
        title = sheet.words.get(f"type_{kind}", plural(kind).capitalize())
        sheet.heading(f"type:{kind}", title)
        if kind in inline:
            _fill(list(map(_ID, shelves[kind])), sheet)
        else:
            shelf_links = list(_parts(sheet, kind, title, shelves[kind]))
            sheet.overflow(file_name(f"{kind} shelves"), sheet.fill(shelf_links, 12_000), title)
    return sheet


def _fill(pages: Sequence[str], sheet: PageLayout) -> None:
    entries = []
    for card, summary in map(sheet.view.summaries(pages).__getitem__, pages):
        shown = replace(card, title=sheet.words["type_overview"]) if card.type == OVERVIEW else card
        entries.append(Entry(card.id, card_line(shown, summary, LONGEST_SUMMARY)))
    sheet.fill(entries, inf)


def _parts(sheet: PageLayout, kind: str, title: str, shelf: Shelf) -> Iterator[Entry]:
    ids, stem = list(map(_ID, shelf)), file_name(plural(kind))
    spans = list(cut(ids, map(_SIZE, shelf), _SHELF_BYTES))
    ends = sheet.view.summaries([ids[own] for span in spans for own in (span.start, span.stop - 1)])
    for span in spans:
        run = ids[span]
        guide = guide_words(ends[run[0]][0].title, ends[run[-1]][0].title)
        name = f"{stem} {file_name(run[0]) if span.start else 1}"
        part = sheet.defer(name, f"{title} {guide}", [str(sum(map(_MARK, shelf[span])))], partial(_fill, run))
        yield Entry(part.id, f"{page_link(part.path, guide)} ({len(run)})")
