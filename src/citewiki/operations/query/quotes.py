"""Which hits could answer a question, and in which order."""

from citewiki.render.quote_ranking import is_outdated
from citewiki.search import Found, Hit, Question
from citewiki.search.terms import terms
from citewiki.store.view import View
from citewiki.text.names import folded_words

_OUTDATED, _CODE = 0.75, 0.6
_ALIKE = 0.65


def candidates(view: View, found: Found) -> list[Hit]:
    """Best first."""
    hits = [hit for hit in found.hits if _can_answer(found.question, hit)]
    return _distinct(sorted(hits, key=lambda hit: -weight(view, hit)))


def weight(view: View, hit: Hit) -> float:
    """What is current comes before what was replaced. A merely shared name counts less than in search."""
    is_replaced = is_outdated(view, hit.quote.source) or hit.quote.mark == "rejected"
    unlinked = min(1, hit.ranked.direct / hit.ranked.score) if hit.ranked.score > 0 else 1
    is_strong = hit.ranked.link is None or hit.ranked.link.kind in ("names", "replaces")
    kind = _CODE if hit.quote.kind == "code" else 1
    return (
        hit.score * ((1 + unlinked) / 2 if is_strong else unlinked) * kind * (_OUTDATED if is_replaced else 1)
    )


def _can_answer(question: Question, hit: Hit) -> bool:
    """A field that only repeats the source's name says nothing."""
    quote, passage = hit.quote, hit.ranked.passage
    if quote.kind == "field":
        own = set(terms(quote.text, passage.language)) - passage.context
        return any(word.is_telling and word.stems & own for word in question.words)
    return not (hit.is_label or quote.kind == "image" or quote.text.endswith(("?", "？")))


def _distinct(hits: list[Hit]) -> list[Hit]:
    """Without the items of a list that are only variants of a better one."""
    seen: dict[int, list[set[str]]] = {}
    kept = []
    for hit in hits:
        words = set(folded_words(hit.quote.text.replace("_", " ")))
        others = seen.setdefault(hit.ranked.passage.number, [])
        if hit.quote.kind != "item" or all(len(words & own) < _ALIKE * len(words | own) for own in others):
            others.append(words)
            kept.append(hit)
    return kept
