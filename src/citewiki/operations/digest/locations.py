"""Where on its page a changed passage stands. The page's own layout says so, in any language."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import regex

from citewiki.operations.digest.results import Item
from citewiki.pipeline.access.user_view import schema_or_default
from citewiki.render.layouts.conflict_list import conflict_path
from citewiki.render.layouts.page_types import lay_out
from citewiki.render.page_layout import PageLayout, Piece
from citewiki.store.queries import conflicts
from citewiki.store.vault import Vault
from citewiki.store.view import View

_LINKABLE_HEADING = regex.compile(r"## ([^#|^\[\]\\%]+)")


def located(vault: Vault, view: View, items: Iterable[Item]) -> list[Item]:
    schema = schema_or_default(vault)

    @cache
    def sheet_at(path: str) -> PageLayout | None:
        page = view.page_at(path)
        return lay_out(page, view, schema) if page else None

    def link(item: Item) -> str | None:
        if item.conflict:
            conflict = conflicts.find(view, item.conflict)
            is_listed = conflict and conflict.state != "dismissed"
            return f"{conflict_path(view, item.conflict)}#^{item.conflict}" if is_listed else item.link
        has_passage = item.statements or item.quotes
        sheet = sheet_at(item.page.path) if item.page and has_passage else None
        return (sheet and _place(sheet, _test_for(item, sheet))) or item.link

    return [replace(item, link=link(item)) for item in items]


def _test_for(item: Item, sheet: PageLayout) -> Callable[[Piece], bool]:
    if item.statements:
        return lambda piece: item.statements[0] in piece.keys
    first = item.quotes[0]
    text_path, _, block = first.link.partition("#")
    cited = {own.id for own in sheet.page.quotes if (own.source, f"^{own.block}") == (first.source, block)}
    target = f"[[{text_path.removesuffix('.md')}#{block}|"
    labels = {label for label, footnote in sheet.footnotes.items() if not cited.isdisjoint(footnote.quotes)}
    return lambda piece: target in piece.text or not labels.isdisjoint(piece.cites)


def _place(sheet: PageLayout, holds: Callable[[Piece], bool]) -> str | None:
    for part in (sheet, *sheet.parts):
        anchor = ""
        for piece in part.pieces:
            if piece.keys[0].startswith("#"):
                heading = _LINKABLE_HEADING.fullmatch(piece.text)
                anchor = f"#{heading[1]}" if heading else ""
            elif holds(piece):
                return part.page.path + anchor
    return None
