"""Which layout each type of page has."""

from collections.abc import Callable

from citewiki.core.records.decisions import Counterpart
from citewiki.core.records.pages import COMPARISON, INDEX, OVERVIEW, QUERY, REDIRECT, SOURCE, Page
from citewiki.render.layouts.comparison import comparison_sheet
from citewiki.render.layouts.index import index_sheet
from citewiki.render.layouts.overview import overview_sheet
from citewiki.render.layouts.saved_answer import answer_sheet
from citewiki.render.layouts.source import source_sheet
from citewiki.render.layouts.subject import subject_sheet
from citewiki.render.links import page_link
from citewiki.render.overruled import as_it_holds
from citewiki.render.page_layout import PageLayout, Piece
from citewiki.store.schema import Schema
from citewiki.store.view import View


def lay_out(page: Page, view: View, schema: Schema) -> PageLayout:
    sheet = _LAYOUTS.get(page.type, subject_sheet)(as_it_holds(view, page), view, schema)
    if view.index.layout.adopted and not view.is_restricted:
        _link_counterparts(sheet)
    return sheet


def _link_counterparts(sheet: PageLayout) -> None:
    """Under the title: an adopted wiki's own pages on the same thing."""
    counterparts = sheet.view.decisions(Counterpart, about=[sheet.page.id])
    if counterparts:
        links = " · ".join(page_link(counterpart.path, counterpart.title) for counterpart in counterparts)
        sheet.pieces.insert(1, Piece(("counterparts",), f"*{sheet.say('related')}:* {links}"))


def _redirect_sheet(page: Page, view: View, schema: Schema) -> PageLayout:
    """Keeps old links working after two subjects turn out to be one."""
    sheet = PageLayout.start(page, view, schema)
    if target := view.page(page.of):
        sheet.add("moved", f"{sheet.say('moved')} {page_link(target.path, target.title)}.")
    return sheet


_LAYOUTS: dict[str, Callable[[Page, View, Schema], PageLayout]] = {
    SOURCE: source_sheet,
    COMPARISON: comparison_sheet,
    OVERVIEW: overview_sheet,
    QUERY: answer_sheet,
    INDEX: index_sheet,
    REDIRECT: _redirect_sheet,
}
