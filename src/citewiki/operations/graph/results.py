"""The records that the `graph` command returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Node:
    """A page, with the number of pages that link to it and that it links to."""

    title: str
    type: str
    path: str
    links_in: int
    links_out: int


@dataclass(frozen=True)
class Cluster:
    """A group of pages that link mostly to each other."""

    id: str
    """Its rank by size, after the id of the cluster that contains it: "2.1". It may change with the wiki."""
    name: str
    size: int
    pages: list[Node]
    """The most central of its pages."""


@dataclass(frozen=True)
class Bridge:
    """A page that connects two clusters."""

    page: Node
    between: tuple[str, str]
    """The names of the two clusters."""


@dataclass(frozen=True)
class Tie:
    """The links between two pages or two clusters, in either direction."""

    ends: tuple[str, str]
    """The ids of the two clusters, or the paths of the two pages."""
    links: int


@dataclass(frozen=True)
class Graph:
    """The structure of the wiki's links, or of the links in one cluster."""

    pages: int
    links: int
    types: list[str]
    """All page types that a filter can choose from."""
    within: list[Cluster]
    """The cluster that was asked for, preceded by the clusters that contain it."""
    clusters: list[Cluster]
    hubs: list[Node]
    bridges: list[Bridge]
    orphans: list[Node]
    orphan_count: int
    members: list[Node]
    """The best linked pages, if the pages are few or form no clusters."""
    ties: list[Tie]
    """The ties among the members or, if there are none, among the clusters."""


@dataclass(frozen=True)
class Neighbourhood:
    """The pages around one page."""

    page: Node
    both_ways: list[Node]
    links_to: list[Node]
    """The pages that it links to, and that do not link back."""
    linked_from: list[Node]
    """The pages that link to it, and that it does not link back to."""
    nearby: list[Node]
    """The pages that share most of its neighbours, and have no link with it."""
    ties: list[Tie]
    """The ties among the page and its closest neighbours."""
