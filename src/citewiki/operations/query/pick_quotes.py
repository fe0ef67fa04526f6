"""Decides, with no language model, whether the best hits answer a question, and which of them do."""

from citewiki.core.records.sources import Quote
from citewiki.operations.query.gather import Gathered
from citewiki.operations.query.rank_hits import answer_score
from citewiki.search import Hit, Meaning, Question
from citewiki.search.keywords import pair_share
from citewiki.store.view import View

_RERANKED_HITS = 6
_RELEVANCE_WEIGHT = 0.1
_BASELINE_SIMILARITY = 0.1
"""Any two texts are about this close in meaning."""
_MIN_SHARE_OF_BEST = 0.45
"""A further quote that matches less than this share of the best one would only pad the answer."""
_SHARE_OF_FULL_MATCH = 0.7


def pick_quotes(
    view: View, gathered: Gathered, meaning: Meaning, limit: int, *, has_answer: bool
) -> list[Quote]:
    """Return the quotes that answer, best first. With `has_answer`, an answer is known to exist."""
    hits = gathered.hits
    leading = hits[:_RERANKED_HITS]
    if not leading:
        return []
    passages = [_text_with_context(view, hit.quote) for hit in leading]
    relevances = meaning.relevance(gathered.question.text, passages)
    if not has_answer and _log_odds_of_answer(gathered.question, leading, relevances) <= 0:
        return []
    if relevances:
        hits = _rerank(view, leading, relevances) + hits[_RERANKED_HITS:]
    best = hits[0]
    min_strength = _MIN_SHARE_OF_BEST * _match_strength(best)
    good_hits = [hit for hit in hits if _match_strength(hit) >= min_strength or _is_next_hop(hit)]
    return [hit.quote for hit in good_hits[:limit] if not _is_redundant(hit, best)]


def _rerank(view: View, hits: list[Hit], relevances: list[float]) -> list[Hit]:
    scored = []
    for hit, relevance in zip(hits, relevances, strict=True):
        scored.append((answer_score(view, hit) + _RELEVANCE_WEIGHT * relevance, hit))
    scored.sort(key=lambda pair: -pair[0])
    return [hit for _, hit in scored]


def _is_redundant(hit: Hit, best: Hit) -> bool:
    """Return whether this is a weak hit from another passage, while the best one holds the whole question.

    A weak hit from the same passage stays, because it may complete the best one.
    """
    is_elsewhere = hit.ranked.passage is not best.ranked.passage
    is_weak = hit.score < _MIN_SHARE_OF_BEST * best.score
    return is_elsewhere and is_weak and best.share >= _SHARE_OF_FULL_MATCH


def _log_odds_of_answer(question: Question, hits: list[Hit], relevances: list[float] | None) -> float:
    """The weights are those of logistic regressions that tell questions with an answer from those without."""
    quote_match = max(_match_strength(hit) for hit in hits)
    passage_match = max(question.share(hit.ranked.passage.terms) for hit in hits)
    context_match = max(quote_match, passage_match, _share_in_linked_passages(question, hits))
    if relevances:
        return 0.5 * max(relevances) + 5.9 * context_match - 3.2
    word_order_match = max(pair_share(question, hit.ranked.passage) for hit in hits)
    return 7.1 * quote_match + 3.5 * context_match + 2 * word_order_match - 6


def _match_strength(hit: Hit) -> float:
    return max(hit.share, hit.meaning - _BASELINE_SIMILARITY)


def _share_in_linked_passages(question: Question, hits: list[Hit]) -> float:
    """Return the share of the question that the best passage and one next hop hold together.

    No single passage holds all of a question that joins two sources.
    """
    first = hits[0].ranked.passage
    best_share = 0.0
    for hit in hits:
        passage = hit.ranked.passage
        if _is_next_hop(hit) and passage.name != first.name:
            best_share = max(best_share, question.share(first.terms | passage.terms))
    return best_share


def _is_next_hop(hit: Hit) -> bool:
    """Return whether this is the best hit of a passage whose source the question, or another hit, names."""
    link = hit.ranked.link
    is_named = hit.ranked.naming == 1 or (link is not None and link.kind == "names")
    return hit.is_best_in_passage and is_named


def _text_with_context(view: View, quote: Quote) -> str:
    title = view.source(quote.source).metadata.short_title
    text = f"{title}: "
    if quote.headings and quote.headings[-1] != title:
        text += f"{quote.headings[-1]}: "
    if quote.kind in ("table", "item"):
        text += f"{quote.before} "
    return text + quote.text
