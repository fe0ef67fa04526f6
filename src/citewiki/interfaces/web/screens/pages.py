"""Pages, a person's notes, the log and the sources' texts."""

from typing import Annotated

from fastapi import Query
from fastapi.responses import HTMLResponse, Response

from citewiki.core.records.pages import REDIRECT
from citewiki.interfaces.web.request_context import CurrentRequest, RequestContext, screen_router
from citewiki.operations.digest.changes import SinceLastVisit, record_visit
from citewiki.operations.html.article import open_article
from citewiki.operations.html.files import Names, NotHereError
from citewiki.operations.html.markup import typeset
from citewiki.operations.html.text import open_text
from citewiki.operations.query.shown import markdown_at
from citewiki.render.links import full_title

router = screen_router()
_LOG_ENTRIES = 100


@router.get("/wiki/{path:path}")
def wiki_page(visit: CurrentRequest, path: str, skip: Annotated[int, Query(ge=0)] = 0) -> Response:
    return page(visit, f"wiki/{path or 'index'}", skip)


@router.get("/pages/{path:path}")
def page(visit: CurrentRequest, path: str, skip: Annotated[int, Query(ge=0)] = 0) -> Response:
    path, layout = f"{path}.md", visit.vault.layout
    if path == layout.log:
        return _log(visit, path, skip)
    with visit.reading() as view:
        found = view.page_at(path)
        if found is None and (meant := view.page_at(path.removesuffix(".md"))):
            return visit.go(visit.addresses.link(meant.path))
        if found and found.type == REDIRECT and not found.personal and (target := view.page(found.of)):
            return visit.go(visit.addresses.link(target.path))
        if found is None and path in (layout.index, layout.overview):
            return visit.render("empty.html", title="Nothing is here yet")
        since = record_visit(visit.vault, view, found) if found else SinceLastVisit()
        article = open_article(visit.vault, view, path, visit.addresses, since.statement_ids)
    return visit.render("page.html", title=article.title, article=article, since=since)


@router.get("/text/{name:path}")
def text(visit: CurrentRequest, name: str) -> HTMLResponse:
    with visit.reading() as view:
        source = view.source_with_text(f"text/{name}.md") or view.source_with_text(f"text/{name}")
        if source is None:
            raise NotHereError(f"text/{name}")
        found = open_text(visit.vault, view, source, visit.addresses)
    return visit.render("text.html", title=full_title(source), text=found)


@router.get("/backlinks")
def all_backlinks(visit: CurrentRequest, page: str) -> HTMLResponse:
    with visit.reading() as view:
        if (found := view.page_at(page)) is None:
            raise NotHereError(page)
        cards = sorted(view.linking_to(found), key=lambda card: card.title.casefold())
    return visit.render("backlinks.html", title=f"Links to {found.title}", page=found, cards=cards)


@router.get("/find")
def find(visit: CurrentRequest, name: str, seen_from: Annotated[str, Query(alias="from")] = "") -> Response:
    with visit.reading() as view:
        if (path := Names(visit.vault, view).path_of(name, seen_from)) is None:
            raise NotHereError(name)
    return visit.go(visit.addresses.link(path))


def _log(visit: RequestContext, path: str, skip: int) -> HTMLResponse:
    with visit.reading() as view:
        entries = markdown_at(visit.vault, view, path).split("\n## ")[:0:-1]
    end = skip + _LOG_ENTRIES
    text = typeset("".join(f"\n## {entry}" for entry in entries[skip:end]), path, visit.addresses)
    return visit.render("log.html", title="Log", text=text, older=end if entries[end:] else 0)
