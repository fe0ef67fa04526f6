"""Links each item to the section that shows its passage.

The section is found in the page's layout, so this works with headings in any language.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from citewiki.operations.digest.results import Item
from citewiki.pipeline.access.user_view import schema_or_default
from citewiki.render.layouts.conflict_list import conflict_path
from citewiki.render.layouts.page_types import lay_out
from citewiki.render.page_layout import Fragment, PageLayout
from citewiki.store.queries import conflicts
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.patterns import lazy_compile

_LINKABLE_HEADING = lazy_compile(r"## ([^#|^\[\]\\%]+)")


def link_to_passages(vault: Vault, view: View, items: Iterable[Item]) -> list[Item]:
    """Return the items with the most exact link that can be found for each."""
    schema = schema_or_default(vault)

    @cache
    def layout_at(path: str) -> PageLayout | None:
        page = view.page_at(path)
        return lay_out(page, view, schema) if page else None

    linked_items = []
    for item in items:
        link = None
        if item.conflict:
            link = _conflict_link(view, item.conflict)
        elif item.page and (item.statements or item.quotes):
            layout = layout_at(item.page.path)
            if layout:
                link = _section_link(layout, _passage_matcher(item, layout))
        linked_items.append(replace(item, link=link or item.link))
    return linked_items


def _conflict_link(view: View, conflict_id: str) -> str | None:
    """Return the link to a conflict in the list of conflicts, which leaves out dismissed ones."""
    conflict = conflicts.find(view, conflict_id)
    if conflict is None or conflict.state == "dismissed":
        return None
    return f"{conflict_path(view, conflict_id)}#^{conflict_id}"


def _passage_matcher(item: Item, layout: PageLayout) -> Callable[[Fragment], bool]:
    """Return a test for the fragment that shows an item's first statement, or else its first quote."""
    if item.statements:
        return lambda fragment: item.statements[0] in fragment.keys

    excerpt = item.quotes[0]
    text_path, _, anchor = excerpt.link.partition("#")
    quote_ids = set()
    for quote in layout.page.quotes:
        if quote.source == excerpt.source and f"^{quote.block}" == anchor:
            quote_ids.add(quote.id)
    labels = {
        label for label, footnote in layout.footnotes.items() if quote_ids.intersection(footnote.quotes)
    }
    link_start = f"[[{text_path.removesuffix('.md')}#{anchor}|"
    return lambda fragment: link_start in fragment.text or not labels.isdisjoint(fragment.cites)


def _section_link(layout: PageLayout, is_passage: Callable[[Fragment], bool]) -> str | None:
    """Return the path of the page or part that holds a passage, with the heading above the passage."""
    for part in (layout, *layout.parts):
        anchor = ""
        for fragment in part.fragments:
            is_heading = fragment.keys[0].startswith("#")
            if is_heading:
                heading = _LINKABLE_HEADING.fullmatch(fragment.text)
                anchor = f"#{heading[1]}" if heading else ""
            elif is_passage(fragment):
                return part.page.path + anchor
    return None
