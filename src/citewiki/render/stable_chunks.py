"""Cutting a long list where its members say, so that one more member changes one part."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

_MARGIN = 5
"""No cut falls in the outer fifths of a run, so no part is tiny."""


def cut(ids: Sequence[str], sizes: Iterable[int], most: int) -> Iterator[slice]:
    """Runs of at most this size, in order. Ids are hashes, and too large a run parts at its lowest."""
    ends = list(accumulate(sizes, initial=0))
    runs = [(0, len(ids))] if ids else []
    while runs:
        start, end = runs.pop()
        if end - start == 1 or ends[end] - ends[start] <= most:
            yield slice(start, end)
        else:
            margin = (end - start) // _MARGIN
            low, high = start + max(margin, 1), end - margin
            middle = ids.index(min(ids[low:high]), low)
            runs += [(middle, end), (start, middle)]
