"""What `graph` gives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Node:
    title: str
    type: str
    path: str
    links_in: int
    links_out: int


@dataclass(frozen=True)
class Cluster:
    id: str
    """Its place by size, after those of the clusters around it: "2.1". It may change as the wiki does."""
    name: str
    size: int
    pages: list[Node]
    """The most central."""


@dataclass(frozen=True)
class Bridge:
    page: Node
    between: tuple[str, str]
    """The names of two clusters."""


@dataclass(frozen=True)
class Tie:
    ends: tuple[str, str]
    """Two clusters' ids, or two pages' paths."""
    links: int


@dataclass(frozen=True)
class Graph:
    pages: int
    links: int
    types: list[str]
    """All that a filter can choose from."""
    within: list[Cluster]
    """The cluster that was asked for, after those around it."""
    clusters: list[Cluster]
    hubs: list[Node]
    bridges: list[Bridge]
    orphans: list[Node]
    orphan_count: int
    members: list[Node]
    """The best linked pages, where they are few or form no clusters."""
    ties: list[Tie]
    """Among the members, or else among the clusters."""


@dataclass(frozen=True)
class Neighbourhood:
    page: Node
    both_ways: list[Node]
    links_to: list[Node]
    linked_from: list[Node]
    """These two have the pages with a link one way only."""
    nearby: list[Node]
    """Pages that share most of its neighbours, and have no link with it."""
    ties: list[Tie]
    """Among the page and its closest neighbours."""
