"""Cutting a long list at places that its members choose, so that one more member changes one chunk."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

_MARGIN_DIVISOR = 5
"""No cut falls in the outer fifths of a range, so no chunk is tiny."""


def stable_chunks(ids: Sequence[str], sizes: Iterable[int], *, max_size: int) -> Iterator[slice]:
    """Yield the chunks in order. Only a chunk with a single member can be larger than `max_size`.

    The ids are hashes. A range that is too large is cut before its lowest id, which seldom changes.
    """
    offsets = list(accumulate(sizes, initial=0))
    pending = [(0, len(ids))] if ids else []
    while pending:
        start, end = pending.pop()
        if end - start == 1 or offsets[end] - offsets[start] <= max_size:
            yield slice(start, end)
            continue
        margin = (end - start) // _MARGIN_DIVISOR
        first_candidate = start + max(margin, 1)
        lowest_id = min(ids[first_candidate : end - margin])
        cut = ids.index(lowest_id, first_candidate)
        pending += [(cut, end), (start, cut)]
