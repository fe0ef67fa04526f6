"""Which of a subject's quotes and sources matter most."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain

import regex

from citewiki.core.records.decisions import LESS_TRUSTED
from citewiki.core.records.pages import Filing
from citewiki.core.records.sources import Quote
from citewiki.store.view import View
from citewiki.text.patterns import lazy_compile
from citewiki.text.standing import says_outdated

QuotesBySource = dict[str, list[Quote]]
"""Each source's quotes, best first, by the source's id. The most important source comes first."""

_DEFERRED_OR_LESS_TRUSTED = lazy_compile(f"defer|{LESS_TRUSTED}", regex.IGNORECASE)
_CLAIM_WEIGHT = 1
_MENTION_WEIGHT = 0.25
_MAX_WEIGHT_OF_QUOTES = 8
_MAIN_SUBJECT_WEIGHT = 8


def is_outdated(view: View, source_id: str) -> bool:
    """Return whether pages play the source down: it is outdated, replaced, deferred or less trusted."""
    standing = view.source(source_id).metadata.standing
    if says_outdated(standing) or _DEFERRED_OR_LESS_TRUSTED.search(standing):
        return True
    return bool(view.successors(source_id))


def rank_by_source(view: View, filings: Iterable[Filing], main_in: Collection[str] = ()) -> QuotesBySource:
    """Group the quotes by source. Sources that say much, are about the subject and are current come first.

    `main_in` has the ids of the sources that are mainly about the subject.
    """
    quotes_by_source: dict[str, dict[str, Quote]] = defaultdict(dict)
    weights: dict[str, float] = defaultdict(float)
    for filing in filings:
        quote = filing.quote
        kept = quotes_by_source[quote.source]
        if not any(quote.text in other.text for other in kept.values()):
            kept[quote.id] = quote
            weights[quote.source] += _MENTION_WEIGHT if filing.mention else _CLAIM_WEIGHT
    for source_id, weight in weights.items():
        weight = min(weight, _MAX_WEIGHT_OF_QUOTES)
        if source_id in main_in:
            weight += _MAIN_SUBJECT_WEIGHT
        if is_outdated(view, source_id):
            weight /= 2
        weights[source_id] = weight
    ranked_ids = sorted(weights, key=lambda source_id: (-weights[source_id], view.source(source_id).origin))
    return {source_id: list(quotes_by_source[source_id].values()) for source_id in ranked_ids}


def interleave_quotes(quotes_by_source: QuotesBySource) -> list[Quote]:
    """Return every source's best quote, then every source's second, and so on."""
    quotes_by_rank: dict[int, list[Quote]] = defaultdict(list)
    for quotes in quotes_by_source.values():
        for rank, quote in enumerate(quotes):
            quotes_by_rank[rank].append(quote)
    return list(chain.from_iterable(quotes_by_rank.values()))
