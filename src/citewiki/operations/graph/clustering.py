"""Finds communities by the Louvain method (Blondel et al., 2008).

Nodes are visited in a fixed order, so the same network always gives the same communities.
"""

from collections import defaultdict

from citewiki.operations.graph.network import Weights

_MAX_SWEEPS = 6
_CONVERGED_SHARE = 0.02
"""A sweep that moves no more than this share of the nodes is the last one."""


def find_communities(weights: Weights) -> list[list[int]]:
    """Return the groups of nodes that have more links inside than chance would give, the largest first."""
    members = {node: [node] for node in weights}
    while True:
        group_of = _assign_groups(weights)
        merged_members: dict[int, list[int]] = defaultdict(list)
        for node, group in group_of.items():
            merged_members[group] += members[node]
        if len(merged_members) == len(members):
            break
        members = merged_members
        weights = weights_between_groups(weights, group_of)
    communities = [sorted(nodes) for nodes in members.values()]
    return sorted(communities, key=lambda community: (-len(community), community[0]))


def weights_between_groups(weights: Weights, group_of: dict[int, int]) -> Weights:
    """Return the network in which each group is one node. Nodes that have no group are left out."""
    group_weights: Weights = {group: defaultdict(int) for group in group_of.values()}
    for node, group in group_of.items():
        for neighbour, weight in weights[node].items():
            if neighbour in group_of:
                group_weights[group][group_of[neighbour]] += weight
    return group_weights


def _assign_groups(weights: Weights) -> dict[int, int]:
    """Move each node in turn to the neighbouring group in which it raises modularity most."""
    degrees = {node: sum(neighbours.values()) for node, neighbours in weights.items()}
    total_degree = sum(degrees.values()) or 1
    group_of = {node: node for node in weights}
    group_degrees = dict(degrees)
    for _ in range(_MAX_SWEEPS):
        moved_count = 0
        for node, neighbours in weights.items():
            old_group = group_of[node]
            group_degrees[old_group] -= degrees[node]

            # A node's links to itself move with it, so they do not count for its old group.
            links_by_group = {old_group: -neighbours.get(node, 0)}
            for neighbour, weight in neighbours.items():
                group = group_of[neighbour]
                links_by_group[group] = links_by_group.get(group, 0) + weight
            share = degrees[node] / total_degree
            gains = {group: links - group_degrees[group] * share for group, links in links_by_group.items()}
            new_group = max(gains, key=gains.__getitem__)

            group_of[node] = new_group
            group_degrees[new_group] += degrees[node]
            if new_group != old_group:
                moved_count += 1
        if moved_count <= _CONVERGED_SHARE * len(weights):
            break
    return group_of
