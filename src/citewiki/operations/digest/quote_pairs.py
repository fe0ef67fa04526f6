"""Shows a connection without a model, by pairing a quote from a new source with the closest other quote."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import product

from citewiki.core.records.pages import Filing
from citewiki.core.records.sources import Quote
from citewiki.text.names import folded_words

_MAX_NEW_QUOTES = 6
_MAX_OTHER_QUOTES = 120
_READABLE_LENGTHS = range(50, 360)
_DUPLICATE_SHARE = 0.6
"""Quotes that share more of their words than this say the same, so the second one adds nothing."""


def find_closest_pair(
    filings: Sequence[Filing], *, source_id: str, recent_source_ids: Collection[str]
) -> tuple[Quote, Quote] | None:
    """Return a quote from the source, and a related quote from another source.

    The other source is one that the subject already had, if it had any that is not recent.
    """
    ranked = sorted(filings, key=_readability_penalty)
    new_filings = [filing for filing in ranked if filing.quote.source == source_id][:_MAX_NEW_QUOTES]
    other_filings = [filing for filing in ranked if filing.quote.source != source_id]
    earlier_filings = [filing for filing in other_filings if filing.quote.source not in recent_source_ids]
    other_filings = (earlier_filings or other_filings)[:_MAX_OTHER_QUOTES]
    if not new_filings or not other_filings:
        return None

    words_by_quote = {}
    for filing in (*new_filings, *other_filings):
        words_by_quote[filing.quote.id] = set(folded_words(filing.quote.text))
    frequencies: Counter[str] = Counter()
    for words in words_by_quote.values():
        frequencies.update(words)

    def score(pair: tuple[Filing, Filing]) -> float:
        new_filing, other_filing = pair
        new_words = words_by_quote[new_filing.quote.id]
        other_words = words_by_quote[other_filing.quote.id]
        penalty = _readability_penalty(new_filing) + _readability_penalty(other_filing)
        return _relatedness(new_words, other_words, frequencies) - penalty / 8

    best_new, best_other = max(product(new_filings, other_filings), key=score)
    return best_new.quote, best_other.quote


def _relatedness(first_words: set[str], second_words: set[str], frequencies: Counter[str]) -> float:
    """Score the words that two quotes share. Near duplicates get a negative score."""
    shared_words = first_words & second_words
    if len(shared_words) > _DUPLICATE_SHARE * min(len(first_words), len(second_words)):
        return -1
    total_weight = _weigh_words(first_words | second_words, frequencies) or 1
    return 4 * (_weigh_words(shared_words, frequencies) / total_weight)


def _weigh_words(words: set[str], frequencies: Counter[str]) -> float:
    """Add up the weights of words. Long and rare words weigh most."""
    return math.fsum(min(len(word), 8) / frequencies[word] for word in words)


def _readability_penalty(filing: Filing) -> int:
    """Return a penalty that is lowest for a leading claim that is a whole sentence of readable length."""
    quote = filing.quote
    penalty = min(filing.rank, 3)
    if filing.mention:
        penalty += 3
    if quote.kind not in ("paragraph", "quote", "item") or quote.text.endswith(":"):
        penalty += 6
    if len(quote.text) not in _READABLE_LENGTHS:
        penalty += 3
    return penalty
