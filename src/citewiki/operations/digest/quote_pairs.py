"""Two quotes that show a connection without a model: one from a new source, and the nearest from another."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

from citewiki.core.records.pages import Filing
from citewiki.core.records.sources import Quote
from citewiki.text.names import folded_words

_OWN, _OTHERS = 6, 120
_READABLE = range(50, 360)
_COPIED = 0.6
"""Quotes that share more than this say the same, and two of them teach no more than one."""


def closest_pair(
    filings: Sequence[Filing], source: str, newcomers: Collection[str]
) -> tuple[Quote, Quote] | None:
    """The other quote is from a source that the subject had before, where there is one."""
    ranked = sorted(filings, key=_awkwardness)
    own = [filing for filing in ranked if filing.quote.source == source][:_OWN]
    others = [filing for filing in ranked if filing.quote.source != source]
    others = ([filing for filing in others if filing.quote.source not in newcomers] or others)[:_OTHERS]
    words = {filing.quote.id: set(folded_words(filing.quote.text)) for filing in (*own, *others)}
    frequency = Counter(word for held in words.values() for word in held)

    def mass(held: set[str]) -> float:
        return math.fsum(min(len(word), 8) / frequency[word] for word in held)

    def merit(pair: tuple[Filing, Filing]) -> float:
        first, second = (words[filing.quote.id] for filing in pair)
        is_copy = len(first & second) > _COPIED * min(len(first), len(second))
        shared = mass(first & second) / (mass(first | second) or 1)
        return (-1 if is_copy else 4 * shared) - sum(map(_awkwardness, pair)) / 8

    best = max(((one, other) for one in own for other in others), key=merit, default=None)
    return best and (best[0].quote, best[1].quote)


def _awkwardness(filing: Filing) -> int:
    """Least for a leading claim that is a whole sentence of readable length."""
    quote = filing.quote
    is_prose = quote.kind in ("paragraph", "quote", "item") and not quote.text.endswith(":")
    return (
        min(filing.rank, 3) + 3 * filing.mention + 6 * (not is_prose) + 3 * (len(quote.text) not in _READABLE)
    )
