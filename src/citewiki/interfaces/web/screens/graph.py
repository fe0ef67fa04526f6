"""Serves the graph at three levels: the clusters, the pages in one cluster, and one page's neighbourhood."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Query
from fastapi.responses import HTMLResponse

from citewiki.interfaces.web.request_context import CurrentRequest, RequestContext, api_router, screen_router
from citewiki.operations.graph.layout import Dot, Picture, draw
from citewiki.operations.graph.results import Cluster, Graph, Neighbourhood, Node, Tie
from citewiki.operations.graph.survey import MAX_DRAWN_PAGES
from citewiki.text.plurals import counted

router = screen_router()
api = api_router()

_COLUMNS_BY_WIDTH = {"broad": 6, "medium": 4, "narrow": 2}
"""A picture is drawn for each width of screen, so that labels keep their size."""
_NEIGHBOURHOOD_ROWS = 4
_CENTRE_RADIUS = 16

Types = Annotated[tuple[str, ...], Query(alias="type")]
Limit = Annotated[int, Query(ge=1, le=100_000)]


@dataclass(frozen=True)
class _Filters:
    """The filters that the user has chosen, which every link in the graph keeps."""

    types: tuple[str, ...]
    tag: str

    def address(self, *, page: str = "", cluster: str = "", limit: int = 0) -> str:
        """Return the address of the graph with these filters, at a page or a cluster."""
        parameters = {"type": self.types, "tag": self.tag, "page": page, "cluster": cluster, "limit": limit}
        given_parameters = {name: value for name, value in parameters.items() if value}
        return f"/graph?{urlencode(given_parameters, doseq=True)}"


@router.get("/graph")
def graph_screen(
    request: CurrentRequest,
    page: str = "",
    cluster: str = "",
    types: Types = (),
    tag: str = "",
    limit: Limit = 10,
) -> HTMLResponse:
    filters = _Filters(types=types, tag=tag)
    if page:
        return _neighbourhood_screen(request, page, filters, limit=limit)
    wiki_graph = request.wiki.graph(cluster=cluster, types=types, tag=tag, limit=limit)
    if wiki_graph.members:
        dots = _page_dots(wiki_graph.members[:MAX_DRAWN_PAGES], filters)
    else:
        dots = _cluster_dots(wiki_graph.clusters, filters)
    return request.render(
        "graph.html",
        title=wiki_graph.within[-1].name if wiki_graph.within else "Graph",
        graph=wiki_graph,
        cluster=cluster,
        drawn_count=len(dots),
        pictures=_draw_for_each_width(dots, wiki_graph.ties),
        filters=filters,
    )


@api.get("/graph")
def graph(
    request: CurrentRequest, cluster: str = "", types: Types = (), tag: str = "", limit: Limit = 10
) -> Graph:
    """Get the clusters, hubs, bridges and orphans of the wiki, or of one cluster."""
    return request.wiki.graph(cluster=cluster, types=types, tag=tag, limit=limit)


@api.get("/neighbourhood")
def neighbourhood(request: CurrentRequest, page: str, types: Types = (), tag: str = "") -> Neighbourhood:
    """Get the pages that a page links to, those that link to it, and those that are near it."""
    return request.wiki.neighbourhood(page, types=types, tag=tag)


def _neighbourhood_screen(
    request: RequestContext, name: str, filters: _Filters, *, limit: int
) -> HTMLResponse:
    page_neighbourhood = request.wiki.neighbourhood(name, types=filters.types, tag=filters.tag)
    page = page_neighbourhood.page
    neighbours = _drawn_neighbours(page_neighbourhood)
    pictures = {}
    if neighbours:
        centre = Dot(
            key=page.path,
            label=page.title,
            radius=_CENTRE_RADIUS,
            css_class=f"{page.type} centre",
            address=request.addresses.link(page.path),
        )
        dots = [centre, *_page_dots(neighbours, filters)]
        pictures = _draw_for_each_width(dots, page_neighbourhood.ties, centre=page.path)
    return request.render(
        "neighbourhood.html",
        title=f"Around {page.title}",
        neighbourhood=page_neighbourhood,
        pictures=pictures,
        filters=filters,
        limit=limit,
    )


def _drawn_neighbours(neighbourhood: Neighbourhood) -> list[Node]:
    """Return the closest neighbours, which are those that the neighbourhood has ties for."""
    tied_paths: set[str] = set()
    for tie in neighbourhood.ties:
        tied_paths.update(tie.ends)
    neighbours = (*neighbourhood.both_ways, *neighbourhood.links_to, *neighbourhood.linked_from)
    return [node for node in neighbours if node.path in tied_paths]


def _draw_for_each_width(dots: Sequence[Dot], ties: Sequence[Tie], *, centre: str = "") -> dict[str, Picture]:
    if not dots:
        return {}
    pictures = {}
    for width, columns in _COLUMNS_BY_WIDTH.items():
        # Around a centre, a narrow picture has fewer dots, so that the centre stays in sight.
        drawn_dots = dots[: _NEIGHBOURHOOD_ROWS * columns] if centre else dots
        pictures[width] = draw(drawn_dots, ties, max_columns=columns, centre=centre)
    return pictures


def _page_dots(nodes: Sequence[Node], filters: _Filters) -> list[Dot]:
    max_links = max(node.links_in for node in nodes)
    dots = []
    for node in nodes:
        dot = Dot(
            key=node.path,
            label=node.title,
            radius=_scale_radius(node.links_in, max_links, smallest=4, largest=13),
            css_class=node.type,
            address=filters.address(page=node.path),
        )
        dots.append(dot)
    return dots


def _cluster_dots(clusters: Sequence[Cluster], filters: _Filters) -> list[Dot]:
    max_size = max((cluster.size for cluster in clusters), default=0)
    dots = []
    for cluster in clusters:
        dot = Dot(
            key=cluster.id,
            label=cluster.name,
            radius=_scale_radius(cluster.size, max_size, smallest=6, largest=40),
            css_class="cluster",
            address=filters.address(cluster=cluster.id),
            note=counted(cluster.size, "page"),
        )
        dots.append(dot)
    return dots


def _scale_radius(amount: int, max_amount: int, *, smallest: int, largest: int) -> float:
    """Return a radius in pixels that grows with the square root of an amount, so that the area shows it."""
    share = amount / max(max_amount, 1)
    return round(smallest + (largest - smallest) * math.sqrt(share), 1)
