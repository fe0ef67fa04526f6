"""Choosing the pairs that are worth asking about, and joining those that share a quote."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.sources import Quote
from citewiki.pipeline.reconcile.closeness import CLOSE
from citewiki.pipeline.reconcile.neighbours import Neighbours, Pair
from citewiki.store.queries import conflicts
from citewiki.store.queries.filings import count_filed_quotes_by_source
from citewiki.store.view import View

Group = list[Quote]

_QUOTES_PER_CLAIM = 2
_LARGEST_GROUP = 5
_WEAK_PAIRS_PER_SOURCE = 2
_HALVING_RANK = 40
"""A source's pair of this rank counts half, so that one source cannot use up a batch's allowance."""


@dataclass(frozen=True)
class ChosenGroups:
    groups: list[Group]
    left: int
    """How many pairs did not fit."""


def close_pairs(view: View, source_ids: Sequence[str], compared: Mapping[str, set[str]]) -> list[Pair]:
    """Return each source's closest pair first, and then the rest by closeness.

    `compared` has, by source, the ids of the sentences that need no second look.
    """
    neighbours = Neighbours(view, source_ids)
    ranked = []
    for source_id in source_ids:
        pairs = _worth_asking(neighbours.pairs(source_id, skip=compared.get(source_id, ())))
        for rank, pair in enumerate(pairs):
            priority = (rank > 0, -pair.score / (1 + rank / _HALVING_RANK))
            ranked.append((priority, pair))
    ranked.sort(key=lambda entry: entry[0])
    return [pair for _, pair in ranked]


def quote_allowance(view: View, source_ids: Sequence[str], *, least: int = 0) -> int:
    """Return how many quotes to compare. Each source adds `least`, however little of it was filed."""
    claim_counts = count_filed_quotes_by_source(view.index, source_ids)
    return sum(max(_QUOTES_PER_CLAIM * claim_counts.get(source_id, 0), least) for source_id in source_ids)


def choose_groups(
    pairs: Iterable[Pair],
    most_quotes: int,
    most_characters: float = inf,
    length_of: Callable[[Quote], int] = lambda quote: 0,
) -> ChosenGroups:
    """Take the pairs in order, while the groups stay within a number of quotes and a total length."""
    groups: list[Group] = []
    groups_by_block: dict[str, list[Group]] = {}
    left = 0
    for pair in pairs:
        nearby = [*groups_by_block.get(pair.other.block, ()), *groups_by_block.get(pair.new.block, ())]
        group, added = _best_group(nearby, pair)
        length = sum(map(length_of, added))
        if len(added) > most_quotes or length > most_characters:
            left += 1
            continue
        most_quotes -= len(added)
        most_characters -= length
        if not group:
            groups.append(group)
        group += added
        for quote in added:
            groups_by_block.setdefault(quote.block, []).append(group)
    return ChosenGroups(groups, left)


def without_known_pairs(pairs: Iterable[Pair], known: Iterable[Conflict]) -> list[Pair]:
    """Return the pairs that none of these conflicts holds both quotes of."""
    conflicts_by_block: dict[str, list[Conflict]] = {}
    for conflict in known:
        for side in conflict.sides:
            conflicts_by_block.setdefault(side.block, []).append(conflict)
    kept = []
    for pair in pairs:
        nearby = conflicts_by_block.get(pair.new.block, ())
        if not any(count_shared(conflict.sides, (pair.new, pair.other)) == 2 for conflict in nearby):
            kept.append(pair)
    return kept


def count_shared(sides: Sequence[Quote], quotes: Iterable[Quote]) -> int:
    """Return how many of the quotes overlap one of the sides."""
    count = 0
    for quote in quotes:
        if any(conflicts.overlap(side, quote) for side in sides):
            count += 1
    return count


def oldest_first(view: View, quotes: Iterable[Quote]) -> Group:
    return sorted(quotes, key=lambda quote: age(view, quote))


def age(view: View, quote: Quote) -> tuple[str, str, str]:
    """Return a key that sorts older quotes first."""
    source = view.source(quote.source)
    return source.metadata.date or source.versions[0].added, source.origin, quote.id


def _worth_asking(pairs: Iterable[Pair]) -> list[Pair]:
    """Return one source's close pairs, and its best pair with each of a few others, the closest first."""
    distinct = {(pair.new.id, pair.other.id): pair for pair in pairs}
    ranked = _closest_first(distinct.values())
    best_by_source = {pair.other.source: pair for pair in reversed(ranked)}
    always_kept = _closest_first(best_by_source.values())[:_WEAK_PAIRS_PER_SOURCE]
    return [pair for pair in ranked if pair.score >= CLOSE or pair in always_kept]


def _closest_first(pairs: Iterable[Pair]) -> list[Pair]:
    return sorted(pairs, key=lambda pair: -pair.score)


def _best_group(nearby: list[Group], pair: Pair) -> tuple[Group, list[Quote]]:
    """Return the group that the pair adds least to, and the quotes to add. A new group is empty."""
    sides = [pair.other, pair.new]
    best_group: Group = []
    fewest_missing = sides
    for group in nearby:
        missing = [side for side in sides if not count_shared(group, [side])]
        has_room = not missing or len(group) < _LARGEST_GROUP
        if has_room and len(missing) < len(fewest_missing):
            best_group = group
            fewest_missing = missing
    return best_group, fewest_missing
