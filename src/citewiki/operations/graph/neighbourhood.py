"""One page's neighbourhood."""

import math
from collections import defaultdict

from citewiki.core.errors import CitewikiError
from citewiki.core.records.pages import SOURCE
from citewiki.operations.graph.network import Network, network_of
from citewiki.operations.graph.results import Neighbourhood
from citewiki.operations.graph.survey import Selection, chosen_pages
from citewiki.store.free_pages import FreeLinks, free_pages
from citewiki.store.queries.lookup import find_page
from citewiki.store.vault import Vault
from citewiki.store.view import View

_CLOSEST = 22
_NEARBY = 6


class NotInGraphError(CitewikiError):
    code = "not-found"

    def __init__(self, name: str) -> None:
        super().__init__(
            f"'{name}' is left out of the graph, as it only lists other pages. Name one of those."
        )


def neighbourhood(vault: Vault, view: View, name: str, selection: Selection) -> Neighbourhood:
    """Each list has the closest pages first."""
    network = network_of(vault, view)
    free = FreeLinks(free_pages(vault, view)).open(name, "")
    path = name if name in network.numbers else (free or find_page(vault, view, name)).path
    if (page := network.numbers.get(path)) is None:
        raise NotInGraphError(name)
    chosen, own = set(chosen_pages(network, view, selection)), network.weights[page]
    likeness = _likeness(network, page)

    def distance(other: int) -> tuple[float, int]:
        """Sources link to much, and would crowd out the subjects."""
        return -likeness[other] * own.get(other, 1) / (2 if network.nodes[other].type == SOURCE else 1), other

    neighbours = sorted(chosen.intersection(own), key=distance)
    strangers = sorted(chosen.intersection(likeness) - {page, *own}, key=distance)
    return Neighbourhood(
        page=network.nodes[page],
        both_ways=network.named(other for other in neighbours if own[other] == 2),
        links_to=network.named(other for other in neighbours if page not in network.out[other]),
        linked_from=network.named(other for other in neighbours if other not in network.out[page]),
        nearby=network.named(strangers[:_NEARBY]),
        ties=network.ties([page, *neighbours[:_CLOSEST]]),
    )


def _likeness(network: Network, page: int) -> dict[int, float]:
    """By shared neighbours. One that links to everything counts for little, and so does being one."""
    likeness: dict[int, float] = defaultdict(float)
    for shared in network.weights[page]:
        for other in network.weights[shared]:
            likeness[other] += 1 / math.sqrt(len(network.weights[shared]) * len(network.weights[other]))
    return likeness
