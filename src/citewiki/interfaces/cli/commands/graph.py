"""`citewiki graph`: how the pages link to each other."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import bold, dim, escape_controls, next_step
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.graph.results import Graph, Neighbourhood, Node


@command("graph")
@click.argument("page", required=False)
@click.option("--cluster", default="", metavar="ID", help="Look inside this cluster.")
@click.option("--type", "types", multiple=True, metavar="T", help="Show only pages of this type. Repeatable.")
@click.option("--tag", default="", metavar="T", help="Show only pages with this tag.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    metavar="N",
    help="Show at most N entries in each list.",
)
def show_graph(
    session: Session, page: str | None, cluster: str, types: tuple[str, ...], tag: str, limit: int
) -> None:
    """Show clusters, hubs, bridges and orphans, or one page's neighbourhood."""
    if page and cluster:
        raise click.UsageError("Name a page or a cluster, not both.")
    if page:
        neighbourhood = session.wiki.neighbourhood(page, types=types, tag=tag)
        session.print_result(neighbourhood, _neighbourhood_lines(neighbourhood, limit))
    else:
        graph = session.wiki.graph(cluster=cluster, types=types, tag=tag, limit=limit)
        session.print_result(graph, _graph_lines(graph))


def _graph_lines(graph: "Graph") -> Iterator[str]:
    heading = f"{counted(graph.pages, 'page')}, {counted(graph.links, 'link')}."
    if graph.within:
        breadcrumbs = " › ".join(cluster.name for cluster in graph.within)
        heading = f"{breadcrumbs}: {heading}"
    yield escape_controls(heading)

    cluster_rows = []
    for cluster in graph.clusters:
        size = dim(counted(cluster.size, "page"))
        cluster_rows.append(f"{cluster.id:>5}  {escape_controls(cluster.name)}  {size}")
    yield from _section_lines("Clusters", cluster_rows)

    if graph.within and graph.members:
        yield from _section_lines("Pages", [_page_row(page) for page in graph.members], total=graph.pages)
    hub_rows = [f"{hub.links_in:>5}{_page_row(hub)}" for hub in graph.hubs]
    yield from _section_lines("Hubs, by links to them", hub_rows)

    bridge_rows = []
    for bridge in graph.bridges:
        bridge_rows.append(f"  {escape_controls(bridge.page.title)}  {dim(' ↔ '.join(bridge.between))}")
    yield from _section_lines("Bridges between clusters", bridge_rows)

    orphan_rows = [_page_row(orphan) for orphan in graph.orphans]
    yield from _section_lines("Orphans, to which no page links", orphan_rows, total=graph.orphan_count)
    if graph.clusters:
        yield next_step(f"run `citewiki graph --cluster {graph.clusters[0].id}`, or `citewiki graph PAGE`.")


def _neighbourhood_lines(neighbourhood: "Neighbourhood", limit: int) -> Iterator[str]:
    page = neighbourhood.page
    yield f"{bold(page.title)}: {counted(page.links_in, 'link')} in, {page.links_out:,} out."
    sections = {
        "Linked both ways": neighbourhood.both_ways,
        "Only links to": neighbourhood.links_to,
        "Only linked from": neighbourhood.linked_from,
        "Near it, with no link": neighbourhood.nearby,
    }
    for title, neighbours in sections.items():
        rows = [_page_row(neighbour) for neighbour in neighbours[:limit]]
        yield from _section_lines(title, rows, total=len(neighbours))


def _section_lines(title: str, rows: Sequence[str], *, total: int = 0) -> Iterator[str]:
    """Yield a titled list. `total` is the length that it would have with no limit."""
    if rows:
        yield ""
        yield bold(title)
        yield from rows
    if total > len(rows):
        yield dim(f"  … and {total - len(rows):,} more, which a higher --limit lists.")


def _page_row(page: "Node") -> str:
    return f"  {escape_controls(page.title)}  {dim(page.path)}"
