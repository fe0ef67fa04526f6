"""The findings about a wiki's graph, or about one cluster in it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from citewiki.core.errors import CitewikiError
from citewiki.core.records.pages import SOURCE
from citewiki.operations.graph.clustering import between_groups, communities
from citewiki.operations.graph.network import Network, Weights, network_of
from citewiki.operations.graph.results import Bridge, Cluster, Graph, Tie
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.sentences import shorten

FEW_PAGES = 30
"""So many are shown one by one. More are shown as clusters first."""
_MOST_CLUSTERS, _MOST_PARTITIONS_KEPT = 12, 200
_CENTRAL_PAGES = 6
_LONGEST_NAME = 44


class BadFilterError(CitewikiError):
    code = "not-found"

    def __init__(self, what: str, name: str, known: Sequence[str]) -> None:
        choices = f"There are: {', '.join(known)}." if known else "There is none here."
        super().__init__(f"There is no {what} '{name}'. {choices}")


@dataclass(frozen=True)
class Selection:
    types: Collection[str] = ()
    tag: str = ""
    cluster: str = ""


def survey(vault: Vault, view: View, selection: Selection, limit: int) -> Graph:
    network = network_of(vault, view)
    pages, within = _descend(network, chosen_pages(network, view, selection), selection.cluster)
    weights = network.among(pages)
    groups = _groups(network, pages) if len(pages) > FEW_PAGES or not within else []
    prefix = f"{within[-1].id}." if within else ""
    clusters = [_cluster(network, f"{prefix}{n}", own, n) for n, own in enumerate(groups, 1)]
    ranked = sorted(pages, key=lambda page: (-len(weights[page]), page))
    members = ranked[: max(limit, FEW_PAGES)] if len(pages) <= FEW_PAGES or not clusters else []
    hubs = sorted(pages, key=lambda page: (-network.nodes[page].links_in, -len(weights[page]), page))
    orphans = [page for page in pages if not network.nodes[page].links_in]
    group_of = {page: number for number, group in enumerate(groups) for page in group}
    traffic = between_groups(weights, group_of)
    return Graph(
        pages=len(pages),
        links=sum(sum(own.values()) for own in weights.values()) // 2,
        types=_types(network),
        within=within,
        clusters=clusters,
        hubs=[node for node in network.named(hubs[:limit]) if node.links_in > 1],
        bridges=[
            Bridge(network.nodes[page], (clusters[home].name, clusters[other].name))
            for page, home, other in _bridges(weights, group_of, traffic)[:limit]
        ],
        orphans=network.named(orphans[:limit]),
        orphan_count=len(orphans),
        members=network.named(members),
        ties=network.ties(members[:FEW_PAGES]) if members else _ties(clusters, traffic),
    )


def chosen_pages(network: Network, view: View, selection: Selection) -> list[int]:
    types = {kind.lower() for kind in selection.types}
    for unknown in sorted(types - set(_types(network))):
        raise BadFilterError("type of page", unknown, _types(network))
    pages = [number for number, node in enumerate(network.nodes) if not types or node.type in types]
    if tag := selection.tag.removeprefix("#").casefold():
        tagged = {
            page.path
            for page in view.pages()
            if tag in map(str.casefold, (*page.tags, *page.personal.additions.get("tags", ())))
        }
        return [page for page in pages if network.nodes[page].path in tagged]
    return pages


def _types(network: Network) -> list[str]:
    return sorted({node.type for node in network.nodes})


def _descend(network: Network, pages: list[int], cluster: str) -> tuple[list[int], list[Cluster]]:
    within: list[Cluster] = []
    for step in cluster.split(".") if cluster else ():
        prefix = f"{within[-1].id}." if within else ""
        groups = {str(number): own for number, own in enumerate(_groups(network, pages), 1)}
        if step not in groups:
            raise BadFilterError("cluster", cluster, [prefix + own for own in groups])
        pages = groups[step]
        within.append(_cluster(network, prefix + step, pages, int(step)))
    return pages, within


def _groups(network: Network, pages: list[int]) -> list[list[int]]:
    """The largest communities, and then all smaller ones as one. A page with no link here is in none."""
    key = frozenset(pages)
    if (groups := network.groups.get(key)) is None:
        found = [group for group in communities(network.among(pages)) if len(group) > 1]
        last = _MOST_CLUSTERS - 1
        rest = sorted(page for group in found[last:] for page in group)
        groups = [*found[:last], rest] if rest else found
        groups = groups if len(groups) > 1 else []
        if len(network.groups) < _MOST_PARTITIONS_KEPT:
            network.groups[key] = groups
    return groups


def _cluster(network: Network, cluster: str, pages: list[int], number: int) -> Cluster:
    """It is named for the subjects that have many links inside it, and few outside."""
    inside = set(pages)

    def centrality(page: int) -> float:
        own = network.weights[page]
        return (
            len(inside.intersection(own)) ** 2 / len(own) / (4 if network.nodes[page].type == SOURCE else 1)
        )

    central = network.named(sorted(pages, key=centrality, reverse=True)[:_CENTRAL_PAGES])
    names = [shorten(central[0].title, _LONGEST_NAME)]
    for title in (node.title for node in central[1:]):
        is_new = not any(
            title.casefold() in own or own in title.casefold() for own in map(str.casefold, names)
        )
        if is_new and len(names) < 3 and len(", ".join([*names, title])) <= _LONGEST_NAME:
            names.append(title)
    return Cluster(
        cluster, ", ".join(names) + " and others" * (number == _MOST_CLUSTERS), len(pages), central
    )


def _bridges(weights: Weights, group_of: dict[int, int], traffic: Weights) -> list[tuple[int, int, int]]:
    """For each two clusters, the page that carries the greatest share of the links between them."""
    found = []
    for page, home in group_of.items():
        reach = Counter(group_of[other] for other in weights[page] if other in group_of)
        for other, links in reach.items():
            if other != home:
                balance = min(links, reach[home]) / reach.total()
                found.append((-balance * links / traffic[home][other], page, home, other))
    pairs: dict[frozenset[int], tuple[int, int, int]] = {}
    taken = set()
    for _, page, home, other in sorted(found):
        if page not in taken and (pair := frozenset((home, other))) not in pairs:
            pairs[pair] = (page, home, other)
            taken.add(page)
    return list(pairs.values())


def _ties(clusters: list[Cluster], traffic: Weights) -> list[Tie]:
    return [
        Tie((clusters[one].id, clusters[other].id), links)
        for one, own in traffic.items()
        for other, links in sorted(own.items())
        if one < other
    ]
