"""Whether the best hits answer a question at all, and which of them do, with no language model.

The weights are those of a logistic regression that tells questions with an answer from those without.
"""

from citewiki.core.records.sources import Quote
from citewiki.operations.query.gather import Gathered
from citewiki.operations.query.quotes import weight
from citewiki.search import Hit, Meaning, Question
from citewiki.search.keywords import pair_share
from citewiki.store.view import View

_READ_CLOSELY = 6
_RELEVANCE_IN_ORDER = 0.1
_CLOSENESS_OF_ANY_TEXT = 0.1
_LEAST_BESIDE_BEST = 0.45
"""Of the best quote's match. A further quote below this would only pad the answer."""
_WHOLE_QUESTION = 0.7


def pick(view: View, gathered: Gathered, meaning: Meaning, limit: int, *, is_sure: bool) -> list[Quote]:
    hits, question = gathered.hits, gathered.found.question
    leading = hits[:_READ_CLOSELY]
    if not leading:
        return []
    relevance = meaning.relevance(question.text, [_in_context(view, hit.quote) for hit in leading])
    if not is_sure and _odds_of_answer(question, leading, relevance) <= 0:
        return []
    if relevance:
        worth = [
            weight(view, hit) + _RELEVANCE_IN_ORDER * own for hit, own in zip(leading, relevance, strict=True)
        ]
        order = sorted(range(len(leading)), key=lambda place: -worth[place])
        hits = [*(leading[place] for place in order), *hits[_READ_CLOSELY:]]
    least = _LEAST_BESIDE_BEST * _match(hits[0])
    fitting = [hit for hit in hits if _match(hit) >= least or _is_next_hop(hit)][:limit]
    return [hit.quote for hit in fitting if not _is_eclipsed(hit, hits[0])]


def _is_eclipsed(hit: Hit, best: Hit) -> bool:
    """A quote that holds the question needs no weak ones from elsewhere. Its neighbours may complete it."""
    is_elsewhere = hit.ranked.passage is not best.ranked.passage
    return is_elsewhere and best.share >= _WHOLE_QUESTION and hit.score < _LEAST_BESIDE_BEST * best.score


def _odds_of_answer(question: Question, hits: list[Hit], relevance: list[float] | None) -> float:
    """Log odds."""
    match = max(map(_match, hits))
    around = max(
        match, _held_by_chain(question, hits), *(question.share(h.ranked.passage.terms) for h in hits)
    )
    if relevance:
        return 0.5 * max(relevance) + 5.9 * around - 3.2
    in_order = max(pair_share(question, hit.ranked.passage) for hit in hits)
    return 7.1 * match + 3.5 * around + 2 * in_order - 6


def _match(hit: Hit) -> float:
    return max(hit.share, hit.meaning - _CLOSENESS_OF_ANY_TEXT)


def _held_by_chain(question: Question, hits: list[Hit]) -> float:
    """A question that joins sources is in no one passage whole."""
    first = hits[0].ranked.passage
    others = (hit.ranked.passage for hit in hits if _is_next_hop(hit))
    return max(
        (question.share(first.terms | own.terms) for own in others if own.name != first.name), default=0
    )


def _is_next_hop(hit: Hit) -> bool:
    link = hit.ranked.link
    return hit.is_best_in_passage and (hit.ranked.naming == 1 or bool(link and link.kind == "names"))


def _in_context(view: View, quote: Quote) -> str:
    title = view.source(quote.source).metadata.short_title
    heading = next((f"{own}: " for own in quote.headings[-1:] if own != title), "")
    lead_in = f"{quote.before} " if quote.kind in ("table", "item") else ""
    return f"{title}: {heading}{lead_in}{quote.text}"
