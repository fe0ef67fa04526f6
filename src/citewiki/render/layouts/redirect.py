"""A redirect, which keeps old links working after two subjects turn out to be one."""

from citewiki.core.records.pages import Page
from citewiki.render.links import page_link
from citewiki.render.page_layout import PageLayout
from citewiki.store.schema import Schema
from citewiki.store.view import View


def lay_out_redirect(page: Page, view: View, schema: Schema) -> PageLayout:
    layout = PageLayout.start(page, view, schema)
    target = view.page(page.of)
    if target:
        layout.add("moved", f"{layout.translate('moved')} {page_link(target.path, target.title)}.")
    return layout
