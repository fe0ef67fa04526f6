"""The graph: clusters first, then the pages in one, then a page's neighbourhood."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Query
from fastapi.responses import HTMLResponse

from citewiki.interfaces.web.request_context import CurrentRequest, RequestContext, api_router, screen_router
from citewiki.operations.graph.layout import Dot, Picture, draw
from citewiki.operations.graph.results import Graph, Neighbourhood, Node, Tie
from citewiki.operations.graph.survey import MAX_DRAWN_PAGES
from citewiki.text.plurals import counted

router, api = screen_router(), api_router()
_COLUMNS = {"broad": 6, "medium": 4, "narrow": 2}
"""A picture is drawn for each width of screen, so that labels keep their size."""

Types = Annotated[tuple[str, ...], Query(alias="type")]
Limit = Annotated[int, Query(ge=1, le=100_000)]
Address = Callable[..., str]


@router.get("/graph")
def graph_screen(
    visit: CurrentRequest,
    page: str = "",
    cluster: str = "",
    types: Types = (),
    tag: str = "",
    limit: Limit = 10,
) -> HTMLResponse:
    def address(**place: object) -> str:
        chosen = {"type": types, "tag": tag, **place}
        return f"/graph?{urlencode({key: own for key, own in chosen.items() if own}, doseq=True)}"

    shared = {"address": address, "types": types, "tag": tag, "limit": limit}
    if page:
        around = visit.wiki.neighbourhood(page, types=types, tag=tag)
        pictures = _around(visit, around, address)
        title = f"Around {around.page.title}"
        return visit.render("neighbourhood.html", title=title, around=around, pictures=pictures, **shared)
    found = visit.wiki.graph(cluster=cluster, types=types, tag=tag, limit=limit)
    dots = _page_dots(found.members[:MAX_DRAWN_PAGES], address) or _cluster_dots(found, address)
    return visit.render(
        "graph.html",
        title=found.within[-1].name if found.within else "Graph",
        graph=found,
        cluster=cluster,
        drawn=len(dots),
        pictures=_pictures(dots, found.ties),
        **shared,
    )


@api.get("/graph")
def graph(
    visit: CurrentRequest, cluster: str = "", types: Types = (), tag: str = "", limit: Limit = 10
) -> Graph:
    """The clusters, hubs, bridges and orphans of the wiki, or of one cluster."""
    return visit.wiki.graph(cluster=cluster, types=types, tag=tag, limit=limit)


@api.get("/neighbourhood")
def neighbourhood(visit: CurrentRequest, page: str, types: Types = (), tag: str = "") -> Neighbourhood:
    """What a page links to, what links to it, and what is near it."""
    return visit.wiki.neighbourhood(page, types=types, tag=tag)


def _around(visit: RequestContext, around: Neighbourhood, address: Address) -> dict[str, Picture]:
    tied = {end for tie in around.ties for end in tie.ends}
    nodes = [own for own in (*around.both_ways, *around.links_to, *around.linked_from) if own.path in tied]
    page = around.page
    centre = Dot(page.path, page.title, 16, f"{page.type} centre", visit.addresses.link(page.path))
    return _pictures([centre, *_page_dots(nodes, address)], around.ties, page.path) if nodes else {}


def _pictures(dots: Sequence[Dot], ties: Sequence[Tie], centre: str = "") -> dict[str, Picture]:
    """Around a centre, a narrow picture has fewer dots, so that the centre stays in sight."""
    return {
        width: draw(dots[: 4 * columns] if centre else dots, ties, max_columns=columns, centre=centre)
        for width, columns in _COLUMNS.items()
        if dots
    }


def _page_dots(nodes: Sequence[Node], address: Address) -> list[Dot]:
    most = max((node.links_in for node in nodes), default=0)
    return [
        Dot(own.path, own.title, _radius(own.links_in, most, 4, 13), own.type, address(page=own.path))
        for own in nodes
    ]


def _cluster_dots(found: Graph, address: Address) -> list[Dot]:
    most = max((own.size for own in found.clusters), default=0)
    return [
        Dot(
            own.id,
            own.name,
            _radius(own.size, most, 6, 40),
            "cluster",
            address(cluster=own.id),
            counted(own.size, "page"),
        )
        for own in found.clusters
    ]


def _radius(amount: int, most: int, least: int, greatest: int) -> float:
    return round(least + (greatest - least) * math.sqrt(amount / max(most, 1)), 1)
