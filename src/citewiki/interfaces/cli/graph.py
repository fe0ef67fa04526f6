"""`graph`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.frame import Session, command
from citewiki.interfaces.cli.style import dim, next_step, plain
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.graph.results import Graph, Neighbourhood, Node


@command("graph")
@click.argument("page", required=False)
@click.option("--cluster", default="", metavar="ID", help="Look inside this cluster.")
@click.option(
    "--type", "types", multiple=True, metavar="T", help="Only pages of this type. It can be repeated."
)
@click.option("--tag", default="", metavar="T", help="Only pages with this tag.")
@click.option(
    "--limit", type=click.IntRange(1), default=10, metavar="N", help="For each list. By default 10."
)
def graph(
    session: Session, page: str | None, cluster: str, types: tuple[str, ...], tag: str, limit: int
) -> None:
    """Show clusters, hubs, bridges and orphans, or one page's neighbourhood."""
    if page and cluster:
        raise click.UsageError("Name a page or a cluster, not both.")
    if page:
        around = session.wiki.neighbourhood(page, types=types, tag=tag)
        session.finish(around, lambda: _neighbourhood(around, limit))
    else:
        found = session.wiki.graph(cluster=cluster, types=types, tag=tag, limit=limit)
        session.finish(found, lambda: _survey(found))


def _survey(found: "Graph") -> Iterator[str]:
    place = " › ".join(own.name for own in found.within)
    yield plain(place and f"{place}: ") + f"{counted(found.pages, 'page')}, {counted(found.links, 'link')}."
    clusters = [f"{own.id:>5}  {plain(own.name)}  {dim(counted(own.size, 'page'))}" for own in found.clusters]
    yield from _section("Clusters", clusters)
    if found.within and found.members:
        yield from _section("Pages", list(map(_page, found.members)), found.pages)
    yield from _section("Hubs, by links to them", [f"{own.links_in:>5}{_page(own)}" for own in found.hubs])
    bridges = [f"  {plain(own.page.title)}  {dim(' ↔ '.join(own.between))}" for own in found.bridges]
    yield from _section("Bridges between clusters", bridges)
    yield from _section(
        "Orphans, to which no page links", list(map(_page, found.orphans)), found.orphan_count
    )
    if found.clusters:
        yield next_step(f"citewiki graph --cluster {found.clusters[0].id}, or citewiki graph PAGE")


def _neighbourhood(around: "Neighbourhood", limit: int) -> Iterator[str]:
    page = around.page
    yield f"{plain(page.title, bold=True)}: {counted(page.links_in, 'link')} in, {page.links_out:,} out."
    for title, nodes in (
        ("Linked both ways", around.both_ways),
        ("Only links to", around.links_to),
        ("Only linked from", around.linked_from),
        ("Near it, with no link", around.nearby),
    ):
        yield from _section(title, list(map(_page, nodes[:limit])), len(nodes))


def _section(title: str, rows: Sequence[str], total: int = 0) -> Iterator[str]:
    if rows:
        yield from ("", plain(title, bold=True), *rows)
    if total > len(rows):
        yield dim(f"  … and {total - len(rows):,} more, which a higher --limit lists.")


def _page(node: "Node") -> str:
    return f"  {plain(node.title)}  {dim(node.path)}"
