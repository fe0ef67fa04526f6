"""Finds the pages around one page: those that it links with, and those that share its neighbours."""

import math
from collections import defaultdict

from citewiki.core.errors import CitewikiError
from citewiki.core.records.pages import SOURCE
from citewiki.operations.graph.network import BOTH_WAYS, Network, get_network
from citewiki.operations.graph.results import Neighbourhood
from citewiki.operations.graph.survey import Selection, select_pages
from citewiki.store.free_pages import FreeLinks, free_pages
from citewiki.store.queries.lookup import find_page
from citewiki.store.vault import Vault
from citewiki.store.view import View

_MAX_DRAWN_NEIGHBOURS = 22
_MAX_NEARBY = 6


class NotInGraphError(CitewikiError):
    """The page is an index or an overview, which the graph leaves out."""

    code = "not-found"

    def __init__(self, name: str) -> None:
        super().__init__(
            f"'{name}' is left out of the graph, as it only lists other pages. Name one of those."
        )


def find_neighbourhood(vault: Vault, view: View, name: str, selection: Selection) -> Neighbourhood:
    """Return the neighbourhood of the page with this name. Each list has the closest pages first."""
    network = get_network(vault, view)
    page = _find_page_number(vault, view, network, name)
    selected = set(select_pages(network, view, selection))
    link_counts = network.weights[page]
    similarities = _similarities_to(network, page)

    def closest_first(other: int) -> tuple[float, int]:
        closeness = similarities[other] * link_counts.get(other, 1)
        if network.nodes[other].type == SOURCE:
            # Sources link to many pages, and would otherwise displace the subjects.
            closeness /= 2
        return -closeness, other

    neighbours = sorted(selected.intersection(link_counts), key=closest_first)
    unlinked = sorted(selected.intersection(similarities) - {page, *link_counts}, key=closest_first)
    return Neighbourhood(
        page=network.nodes[page],
        both_ways=network.nodes_of(other for other in neighbours if link_counts[other] == BOTH_WAYS),
        links_to=network.nodes_of(other for other in neighbours if page not in network.targets[other]),
        linked_from=network.nodes_of(other for other in neighbours if other not in network.targets[page]),
        nearby=network.nodes_of(unlinked[:_MAX_NEARBY]),
        ties=network.ties_among([page, *neighbours[:_MAX_DRAWN_NEIGHBOURS]]),
    )


def _find_page_number(vault: Vault, view: View, network: Network, name: str) -> int:
    """Look a name up as a path, then as a freely written page, and then as a generated page."""
    if name in network.numbers:
        return network.numbers[name]
    page = FreeLinks(free_pages(vault, view)).open(name, "") or find_page(vault, view, name)
    if page.path not in network.numbers:
        raise NotInGraphError(name)
    return network.numbers[page.path]


def _similarities_to(network: Network, page: int) -> dict[int, float]:
    """Score other pages by the neighbours that they share with a page.

    A page that links to everything counts for little, both as a shared neighbour and as a result.
    """
    weights = network.weights
    similarities: dict[int, float] = defaultdict(float)
    for neighbour in weights[page]:
        for other in weights[neighbour]:
            similarities[other] += 1 / math.sqrt(len(weights[neighbour]) * len(weights[other]))
    return similarities
