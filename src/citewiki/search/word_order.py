"""How far a text has the words of a query in the query's own order."""

from collections.abc import Collection, Iterable
from itertools import pairwise

from citewiki.search.question import Question

_PAIRS_WEIGHT = 0.6
_WHOLE_QUERY_BONUS = 1
"""This is as much as all the words can score, so a text that has the whole query in order comes first."""


def order_score(
    question: Question, lines: Iterable[str], language: str, context: Collection[str] = ()
) -> float:
    """Score the best of these lines of terms. `context` has the terms of their title and headings.

    Every word counts alike here, since "not" matters as much to a phrase as a rare word does. The share of
    pairs is squared, so that a pair that stands together by chance counts for little.
    """
    sequence = question.sequence(language)
    pairs = [f" {first} {second} " for first, second in pairwise(sequence)]
    best_score = 0.0
    for line in lines:
        spaced_line = f" {line} "
        pair_count = sum(pair in spaced_line for pair in pairs)
        if not pair_count:
            continue
        score = _PAIRS_WEIGHT * (pair_count / len(pairs)) ** 2 * question.share({*line.split(), *context})
        if f" {' '.join(sequence)} " in spaced_line:
            score += _WHOLE_QUERY_BONUS
        best_score = max(best_score, score)
    return best_score


def is_whole_query(score: float) -> bool:
    """Tell whether an order score is that of a text with the whole query in order."""
    return score >= _WHOLE_QUERY_BONUS
