"""Decides which search hits could answer a question, and in which order."""

from collections import defaultdict

from citewiki.render.quote_ranking import is_outdated
from citewiki.search import Hit, Question, SearchResult
from citewiki.search.terms import terms
from citewiki.store.view import View
from citewiki.text.names import folded_words

_OUTDATED_FACTOR = 0.75
_CODE_FACTOR = 0.6
_MIN_OVERLAP_OF_VARIANTS = 0.65


def rank_hits(view: View, found: SearchResult) -> list[Hit]:
    """Return the hits that could be an answer, best first."""
    hits = [hit for hit in found.hits if _can_answer(found.question, hit)]
    hits.sort(key=lambda hit: -answer_score(view, hit))
    return _without_list_variants(hits)


def answer_score(view: View, hit: Hit) -> float:
    """Adjust a search score, so that links between sources, code and outdated quotes count less."""
    ranked = hit.ranked
    direct_share = min(1, ranked.direct / ranked.score) if ranked.score > 0 else 1
    # A strong link keeps half of what it added to the score. A merely shared name keeps nothing.
    has_strong_link = ranked.link is None or ranked.link.kind in ("names", "replaces")
    link_factor = (1 + direct_share) / 2 if has_strong_link else direct_share
    score = hit.score * link_factor
    if hit.quote.kind == "code":
        score *= _CODE_FACTOR
    if is_outdated(view, hit.quote.source) or hit.quote.mark == "rejected":
        score *= _OUTDATED_FACTOR
    return score


def _can_answer(question: Question, hit: Hit) -> bool:
    """A label, an image and a question answer nothing. Nor does a field that repeats the source's name."""
    quote = hit.quote
    if quote.kind == "field":
        passage = hit.ranked.passage
        field_terms = set(terms(quote.text, passage.language)) - passage.context
        return any(word.is_content_word and word.stems & field_terms for word in question.words)
    return not (hit.is_label or quote.kind == "image" or quote.text.endswith(("?", "？")))


def _without_list_variants(hits: list[Hit]) -> list[Hit]:
    """Leave out a list item that has nearly the same words as a better hit of its passage."""
    kept_words_by_passage: dict[int, list[set[str]]] = defaultdict(list)
    kept = []
    for hit in hits:
        words = set(folded_words(hit.quote.text.replace("_", " ")))
        kept_words = kept_words_by_passage[hit.ranked.passage.number]
        if hit.quote.kind == "item" and any(_are_variants(words, other) for other in kept_words):
            continue
        kept_words.append(words)
        kept.append(hit)
    return kept


def _are_variants(words: set[str], other_words: set[str]) -> bool:
    return len(words & other_words) >= _MIN_OVERLAP_OF_VARIANTS * len(words | other_words)
