"""Laying a page out for its file, and noting in the index what it read and what it links to."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

from citewiki.core.records.layout import lies_in
from citewiki.core.records.pages import INDEX, Page
from citewiki.render.layouts.page_types import lay_out
from citewiki.render.page_layout import LazyPage, PageLayout
from citewiki.render.user_edits.deletions import summary_unless_deleted
from citewiki.store.index import Index
from citewiki.store.index.renders import keep_part_renders, part_signatures, record_part_render, record_render
from citewiki.store.schema import Schema
from citewiki.store.view import FullView
from citewiki.text.markdown_links import find_links


@dataclass(frozen=True)
class RenderedPage:
    layout: PageLayout
    changed_parts: list[PageLayout]
    """The parts that may have changed."""
    part_ids: frozenset[str]
    """The ids of all its parts."""


def render_page(index: Index, page: Page, schema: Schema, dirty: Container[str] = ()) -> RenderedPage:
    """A lazy part is laid out only if it is `dirty` or has a new signature."""
    view = FullView(index)
    layout = lay_out(page, view, schema)
    if page.type != INDEX:
        tags = view.read_tags | {f"source:{quote.source}" for quote in page.quotes}
        record_render(
            index,
            page.id,
            summary_unless_deleted(layout),
            _linked_pages([layout, *layout.overflow_parts]),
            tags,
        )
    lazy_ids = [part.page.id for part in layout.lazy_parts]
    keep_part_renders(index, page.id, lazy_ids)
    signatures = part_signatures(index, page.id) if lazy_ids else {}
    changed_parts = list(layout.overflow_parts)
    for part in layout.lazy_parts:
        if part.page.id in dirty or signatures.get(part.page.id) != part.signature:
            changed_parts.append(_render_part(index, part))
    part_ids = frozenset(part.page.id for part in changed_parts).union(lazy_ids)
    return RenderedPage(layout, changed_parts, part_ids)


def _render_part(index: Index, lazy_part: LazyPage) -> PageLayout:
    view = FullView(index)
    part = lazy_part.lay_out(view)
    links = () if part.page.of == INDEX else _linked_pages([part])
    record_part_render(index, part.page, lazy_part.signature, links, view.read_tags)
    return part


def _linked_pages(layouts: Iterable[PageLayout]) -> set[str]:
    texts: list[str] = []
    for layout in layouts:
        texts += [fragment.text for fragment in layout.fragments]
    targets = {link.target for link in find_links("\n".join(texts))}
    return {f"{target}.md" for target in targets if not lies_in(target, "text", "raw")}
