"""The pages and links of a view. The last few are kept, since the same one is asked for many times."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from threading import Lock

from citewiki.core.records.pages import OVERVIEW
from citewiki.operations.graph.results import Node, Tie
from citewiki.store.free_pages import FreeLinks, FreePage, free_pages, free_stamps
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.page_kinds import NAVIGATION

Weights = dict[int, dict[int, int]]
"""For each node, how many links it has with each other node, either way."""

_KEPT = 6
_kept: dict[object, "Network"] = {}
_loading = Lock()


@dataclass
class Network:
    """Pages are numbered in the order of their paths."""

    nodes: list[Node]
    out: list[set[int]]
    weights: Weights
    numbers: dict[str, int]
    groups: dict[frozenset[int], list[list[int]]] = field(default_factory=dict)
    """The clusters that were found in a set of pages."""

    def among(self, pages: Collection[int]) -> Weights:
        if len(pages) == len(self.nodes):
            return self.weights
        inside = set(pages)
        return {
            page: {other: links for other, links in self.weights[page].items() if other in inside}
            for page in sorted(inside)
        }

    def ties(self, pages: Collection[int]) -> list[Tie]:
        return [
            Tie((self.nodes[page].path, self.nodes[other].path), links)
            for page, own in self.among(pages).items()
            for other, links in own.items()
            if page < other
        ]

    def named(self, pages: Iterable[int]) -> list[Node]:
        return [self.nodes[page] for page in pages]


def network_of(vault: Vault, view: View) -> Network:
    stamp = view.index.read_stamp()
    key = (vault.root, stamp, view.hidden_sources, frozenset(free_stamps(vault, view).items()))
    with _loading:
        network = _kept[key] = _kept.pop(key) if key in _kept else _load(vault, view)
        if len(_kept) > _KEPT:
            del _kept[next(iter(_kept))]
    return network


def _load(vault: Vault, view: View) -> Network:
    """An index or an overview links to everything, and so says nothing of how pages connect."""
    free = free_pages(vault, view)
    generated = [FreePage(card.path, card.title, card.type) for card in view.cards()]
    pages = sorted((own.path, own.type, own.title) for own in (*generated, *free))
    pages = [page for page in pages if page[1] not in (OVERVIEW, *NAVIGATION)]
    numbers = {path: number for number, (path, _, _) in enumerate(pages)}
    out: list[set[int]] = [set() for _ in pages]
    for path, target in (*view.all_links(), *_free_links(free, generated)):
        if path != target and path in numbers and target in numbers:
            out[numbers[path]].add(numbers[target])
    weights: Weights = {number: {} for number in range(len(pages))}
    links_in = [0] * len(pages)
    for page, targets in enumerate(out):
        for other in sorted(targets):
            weights[page][other] = weights[other][page] = 1 + (page in out[other])
            links_in[other] += 1
    nodes = [Node(title, kind, path, links_in[n], len(out[n])) for n, (path, kind, title) in enumerate(pages)]
    return Network(nodes, out, weights, numbers)


def _free_links(free: list[FreePage], generated: list[FreePage]) -> Iterator[tuple[str, str]]:
    links = FreeLinks([*free, *generated] if free else [])
    for page in free:
        yield from ((page.path, own.path) for link in page.links if (own := links.open(link, page.path)))
