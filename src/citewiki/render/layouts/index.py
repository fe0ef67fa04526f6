"""`index.md`: every page by type, with a line on each. A large index is split by type and title."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from math import inf

from citewiki.core.records.pages import COMPARISON, OVERVIEW, QUERY, SOURCE, THEME, Page
from citewiki.render.layouts.conflict_list import add_conflict_list
from citewiki.render.links import link_with_summary, page_link, range_label
from citewiki.render.page_layout import ListEntry, PageLayout
from citewiki.render.pagination.stable_chunks import stable_chunks
from citewiki.store.index.index_rows import LONGEST_SUMMARY
from citewiki.store.schema import Schema
from citewiki.store.schema.model import plural
from citewiki.store.view import View
from citewiki.text.escaping import file_name

_FIRST_TYPES = (OVERVIEW, THEME, "concept", "entity")
_LAST_TYPES = (COMPARISON, QUERY, SOURCE)
_INDEX_BYTES = 45_000
_PART_BYTES = 30_000

_Section = list[tuple[str, int, int]]
"""The pages of one type: the id of each, and the size and the hash of its line."""


def lay_out_index(page: Page, view: View, schema: Schema) -> PageLayout:
    layout = PageLayout.start_wiki_wide(page, view, schema, title_name="index")
    layout.add("log", page_link(view.index.layout.log, layout.words["log"]))
    add_conflict_list(layout)
    sections = view.index_sections()
    if not sections:
        layout.add("empty", layout.translate("empty"))
    inline_types = _choose_inline_types(sections)
    for page_type in _order_types(sections):
        section = sections[page_type]
        title = layout.words.get(f"type_{page_type}", plural(page_type).capitalize())
        layout.add_heading(f"type:{page_type}", title)
        if page_type in inline_types:
            _add_page_lines(layout, page_ids=[page_id for page_id, _, _ in section])
            continue
        entries = _add_parts(layout, section, page_type=page_type, title=title)
        remaining = layout.add_entries(entries, max_bytes=12_000)
        # This name is in the paths of parts that vaults hold.
        layout.add_overflow(file_name(f"{page_type} shelves"), remaining, title=title)
    return layout


def _choose_inline_types(sections: dict[str, _Section]) -> set[str]:
    """Return the types whose pages `index.md` lists itself. They are the smallest, as many as fit."""
    sizes = {}
    for page_type, section in sections.items():
        sizes[page_type] = sum(size for _, size, _ in section)
    inline_types = set()
    total_size = 0
    for page_type in sorted(sizes, key=lambda page_type: (sizes[page_type], page_type)):
        total_size += sizes[page_type]
        if total_size <= _INDEX_BYTES:
            inline_types.add(page_type)
    return inline_types


def _order_types(page_types: Collection[str]) -> list[str]:
    other_types = sorted(set(page_types) - {*_FIRST_TYPES, *_LAST_TYPES})
    return [page_type for page_type in (*_FIRST_TYPES, *other_types, *_LAST_TYPES) if page_type in page_types]


def _add_page_lines(layout: PageLayout, *, page_ids: Sequence[str]) -> None:
    summaries = layout.view.summaries(page_ids)
    entries = []
    for page_id in page_ids:
        card, summary = summaries[page_id]
        if card.type == OVERVIEW:
            card = replace(card, title=layout.words["type_overview"])
        entries.append(ListEntry(card.id, link_with_summary(card, summary, max_length=LONGEST_SUMMARY)))
    layout.add_entries(entries, max_bytes=inf)


def _add_parts(layout: PageLayout, section: _Section, *, page_type: str, title: str) -> list[ListEntry]:
    """Spread the pages of one type over parts, and return a link to each part."""
    page_ids = [page_id for page_id, _, _ in section]
    sizes = [size for _, size, _ in section]
    spans = list(stable_chunks(page_ids, sizes, max_size=_PART_BYTES))
    end_ids = []
    for span in spans:
        end_ids += [page_ids[span.start], page_ids[span.stop - 1]]
    titles = {page_id: card.title for page_id, (card, _) in layout.view.summaries(end_ids).items()}
    stem = file_name(plural(page_type))
    entries = []
    for span in spans:
        chunk = page_ids[span]
        label = range_label(titles[chunk[0]], titles[chunk[-1]])
        checksum = sum(line_hash for _, _, line_hash in section[span])
        part = layout.add_lazy_part(
            name=f"{stem} 1" if span.start == 0 else f"{stem} {file_name(chunk[0])}",
            title=f"{title} {label}",
            members=[str(checksum)],
            fill=partial(_add_page_lines, page_ids=chunk),
        )
        entries.append(ListEntry(part.id, f"{page_link(part.path, label)} ({len(chunk)})"))
    return entries
