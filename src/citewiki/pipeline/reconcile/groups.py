"""Choosing the pairs that are worth asking about, and joining those that share a quote."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.sources import Quote
from citewiki.pipeline.reconcile.closeness import CLOSE
from citewiki.pipeline.reconcile.neighbours import Neighbours, Pair
from citewiki.store.queries import conflicts
from citewiki.store.queries.filings import count_filed_quotes_by_source
from citewiki.store.view import View

Group = list[Quote]

QUOTES_PER_CLAIM = 2
_LARGEST_GROUP = 5
_WEAK_PAIRS = 2
_CROWDING = 40
"""A source's pair of this rank counts half, so that one source cannot use up a batch's allowance."""


@dataclass(frozen=True)
class Chosen:
    groups: list[Group]
    left: int
    """Pairs that did not fit."""


def close_pairs(view: View, sources: Sequence[str], seen: Mapping[str, set[str]]) -> list[Pair]:
    """Each source's closest pair first, then the rest by closeness."""
    neighbours, ranked = Neighbours(view, sources), []
    for source in sources:
        found = {(p.new.id, p.other.id): p for p in neighbours.pairs(source, skip=seen.get(source, ()))}
        pairs = sorted(found.values(), key=lambda pair: -pair.score)
        closest_of = {pair.other.source: pair for pair in reversed(pairs)}
        weak = sorted(closest_of.values(), key=lambda pair: -pair.score)[:_WEAK_PAIRS]
        kept = [pair for pair in pairs if pair.score >= CLOSE or pair in weak]
        ranked += [(rank > 0, -pair.score / (1 + rank / _CROWDING), pair) for rank, pair in enumerate(kept)]
    return [pair for *_, pair in sorted(ranked, key=lambda item: item[:2])]


def quote_allowance(view: View, sources: Sequence[str], *, least: int = 0) -> int:
    """Each source adds `least`, however little of it was filed."""
    claims = count_filed_quotes_by_source(view.index, sources)
    return sum(max(QUOTES_PER_CLAIM * claims.get(source, 0), least) for source in sources)


def choose_groups(
    pairs: Iterable[Pair],
    quotes: int,
    length: float = float("inf"),
    size: Callable[[Quote], int] = lambda _: 0,
) -> Chosen:
    """Take the pairs in order, while the groups stay within a number of quotes and a total length."""
    groups: list[Group] = []
    homes: dict[str, list[Group]] = {}
    left = 0
    for pair in pairs:
        sides = (pair.other, pair.new)
        near = [group for side in sides for group in homes.get(side.block, ())]
        home, added = min((_fit(group, sides) for group in [*near, []]), key=lambda fit: len(fit[1]))
        cost = sum(map(size, added))
        if len(added) > quotes or cost > length:
            left += 1
            continue
        quotes, length = quotes - len(added), length - cost
        if not home:
            groups.append(home)
        home += added
        for side in added:
            homes.setdefault(side.block, []).append(home)
    return Chosen(groups, left)


def without_known_pairs(pairs: Iterable[Pair], known: Iterable[Conflict]) -> list[Pair]:
    """The pairs that none of these conflicts holds."""
    by_block: dict[str, list[Conflict]] = {}
    for conflict in known:
        for side in conflict.sides:
            by_block.setdefault(side.block, []).append(conflict)
    return [
        pair
        for pair in pairs
        if not any(
            count_shared(own.sides, (pair.new, pair.other)) == 2 for own in by_block.get(pair.new.block, ())
        )
    ]


def count_shared(sides: Sequence[Quote], quotes: Iterable[Quote]) -> int:
    """How many of the quotes are among the sides."""
    return sum(any(conflicts.overlap(side, quote) for side in sides) for quote in quotes)


def oldest_first(view: View, quotes: Iterable[Quote]) -> Group:
    return sorted(quotes, key=lambda quote: age(view, quote))


def age(view: View, quote: Quote) -> tuple[str, str, str]:
    """Return a key that sorts older quotes first."""
    source = view.source(quote.source)
    return source.metadata.date or source.versions[0].added, source.origin, quote.id


def _fit(group: Group, sides: tuple[Quote, Quote]) -> tuple[Group, Group]:
    """The group with what it lacks of the sides, or else a new group."""
    lacking = [side for side in sides if not count_shared(group, [side])]
    if not lacking or (len(lacking) == 1 and len(group) < _LARGEST_GROUP):
        return group, lacking
    return [], list(sides)
