"""Louvain's method (Blondel et al., 2008), with nodes in a fixed order so that the result is too."""

from collections import defaultdict

from citewiki.operations.graph.network import Weights

_MOST_SWEEPS = 6
_SETTLED = 0.02
"""A sweep that moves a smaller share of the nodes is the last."""


def communities(weights: Weights) -> list[list[int]]:
    """Groups with more links inside than chance would give, largest first."""
    members = {node: [node] for node in weights}
    while True:
        group_of = _move_nodes(weights)
        merged: dict[int, list[int]] = defaultdict(list)
        for node, group in group_of.items():
            merged[group] += members[node]
        if len(merged) == len(members):
            return sorted(map(sorted, members.values()), key=lambda group: (-len(group), group[0]))
        members, weights = merged, between_groups(weights, group_of)


def between_groups(weights: Weights, group_of: dict[int, int]) -> Weights:
    """The network in which each group is one node. Nodes of no group are left out."""
    joined: Weights = {group: defaultdict(int) for group in group_of.values()}
    for node, group in group_of.items():
        for other, weight in weights[node].items():
            if other in group_of:
                joined[group][group_of[other]] += weight
    return joined


def _move_nodes(weights: Weights) -> dict[int, int]:
    """Each node in turn joins the neighbouring group where modularity gains most."""
    degree = {node: sum(own.values()) for node, own in weights.items()}
    total = sum(degree.values()) or 1
    group_of, mass = {node: node for node in weights}, dict(degree)
    for _ in range(_MOST_SWEEPS):
        moved = 0
        for node, own in weights.items():
            home, share = group_of[node], degree[node] / total
            mass[home] -= degree[node]
            pull = {home: -own.get(node, 0)}
            for other, weight in own.items():
                group = group_of[other]
                pull[group] = pull.get(group, 0) + weight
            gains = {group: weight - mass[group] * share for group, weight in pull.items()}
            best = group_of[node] = max(gains, key=gains.__getitem__)
            mass[best] += degree[node]
            moved += best != home
        if moved <= _SETTLED * len(weights):
            break
    return group_of
