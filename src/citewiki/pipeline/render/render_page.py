"""Laying a page out for its file, and noting what it read and what it links to."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from citewiki.core.records.layout import lies_in
from citewiki.core.records.pages import INDEX, Page
from citewiki.render.layouts.page_types import lay_out
from citewiki.render.page_layout import LazyPage, PageLayout
from citewiki.render.user_edits.deletions import summary_of
from citewiki.store.index import Index
from citewiki.store.index.renders import keep_part_renders, part_signatures, record_part_render, record_render
from citewiki.store.schema import Schema
from citewiki.store.view import FullView
from citewiki.text.markdown_links import find_links


class Rendered(NamedTuple):
    sheet: PageLayout
    parts: list[PageLayout]
    """Those that may have changed."""
    part_ids: frozenset[str]
    """Of all its parts."""


def render_page(index: Index, page: Page, schema: Schema, dirty: Container[str] = ()) -> Rendered:
    """A deferred part is laid out if it is `dirty` or has a new signature."""
    view = FullView(index)
    sheet = lay_out(page, view, schema)
    if page.type != INDEX:
        view.read_tags |= {f"source:{quote.source}" for quote in page.quotes}
        record_render(index, page.id, summary_of(sheet), _links([sheet, *sheet.overflows]), view.read_tags)
    keep_part_renders(index, page.id, (own.page.id for own in sheet.deferred))
    known = part_signatures(index, page.id) if sheet.deferred else {}
    stale = (own for own in sheet.deferred if own.page.id in dirty or known.get(own.page.id) != own.signature)
    parts = [*sheet.overflows, *(_render_part(index, own) for own in stale)]
    part_ids = frozenset(own.page.id for own in parts) | {own.page.id for own in sheet.deferred}
    return Rendered(sheet, parts, part_ids)


def _render_part(index: Index, deferred: LazyPage) -> PageLayout:
    view = FullView(index)
    part = deferred.lay_out(view)
    record_part_render(
        index, part.page, deferred.signature, () if part.page.of == INDEX else _links([part]), view.read_tags
    )
    return part


def _links(sheets: Iterable[PageLayout]) -> set[str]:
    text = "\n".join(piece.text for sheet in sheets for piece in sheet.pieces)
    targets = {link.target for link in find_links(text)}
    return {f"{target}.md" for target in targets if not lies_in(target, "text", "raw")}
