"""Which layout each type of page has."""

from collections.abc import Callable

from citewiki.pages.catalog import index_sheet
from citewiki.pages.comparison import comparison_sheet
from citewiki.pages.links import page_link
from citewiki.pages.overruled import as_it_holds
from citewiki.pages.overview import overview_sheet
from citewiki.pages.saved_answer import answer_sheet
from citewiki.pages.sheet import Piece, Sheet
from citewiki.pages.source import source_sheet
from citewiki.pages.subject import subject_sheet
from citewiki.records.layout import COUNTERPART
from citewiki.records.pages import COMPARISON, INDEX, OVERVIEW, QUERY, REDIRECT, SOURCE, Page
from citewiki.schema import Schema
from citewiki.store import decisions
from citewiki.store.view import View


def lay_out(page: Page, view: View, schema: Schema) -> Sheet:
    sheet = _LAYOUTS.get(page.type, subject_sheet)(as_it_holds(view, page), view, schema)
    if view.index.layout.adopted and not view.without:
        _link_counterparts(sheet)
    return sheet


def _link_counterparts(sheet: Sheet) -> None:
    """Under the title: an adopted wiki's own pages on the same thing."""
    if theirs := decisions.about(sheet.view, COUNTERPART, [sheet.page.id]):
        links = " · ".join(page_link(own.value, own.note) for own in theirs)
        sheet.pieces.insert(1, Piece(("counterparts",), f"*{sheet.say('related')}:* {links}"))


def _redirect_sheet(page: Page, view: View, schema: Schema) -> Sheet:
    """Keeps old links working after two subjects turn out to be one."""
    sheet = Sheet.start(page, view, schema)
    if target := view.page(page.of):
        sheet.add("moved", f"{sheet.say('moved')} {page_link(target.path, target.title)}.")
    return sheet


_LAYOUTS: dict[str, Callable[[Page, View, Schema], Sheet]] = {
    SOURCE: source_sheet,
    COMPARISON: comparison_sheet,
    OVERVIEW: overview_sheet,
    QUERY: answer_sheet,
    INDEX: index_sheet,
    REDIRECT: _redirect_sheet,
}
