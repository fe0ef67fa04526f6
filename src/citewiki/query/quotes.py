"""The few quotes that answer a question, chosen with no language model."""

from citewiki.pages.weighing import is_outdated
from citewiki.search import Found, Hit
from citewiki.store.view import View
from citewiki.text.names import folded_words, name_key

_OUTDATED = 0.75
_CODE = 0.6
_ALIKE = 0.7


def candidates(view: View, found: Found) -> list[Hit]:
    """The hits that could answer, best first. What is current comes before what was replaced."""
    hits = [hit for hit in found.hits if _can_answer(view, hit)]
    return sorted(hits, key=lambda hit: -hit.score * _worth(view, hit))


def distinct(hits: list[Hit], limit: int) -> list[Hit]:
    """Without those that repeat a better one from the same source."""
    kept: list[Hit] = []
    for hit in hits:
        if len(kept) < limit and not any(_repeats(hit, other) for other in kept):
            kept.append(hit)
    return kept


def _can_answer(view: View, hit: Hit) -> bool:
    quote = hit.quote
    if quote.kind == "heading" or quote.text.endswith(("?", "？")):
        return False
    about = view.source(quote.source).metadata
    is_name = quote.text.endswith(about.title) or name_key(quote.text) == name_key(about.label)
    return quote.kind != "field" or not is_name


def _worth(view: View, hit: Hit) -> float:
    outdated = is_outdated(view, hit.quote.source) or hit.quote.mark == "rejected"
    return (_OUTDATED if outdated else 1) * (_CODE if hit.quote.kind == "code" else 1)


def _repeats(hit: Hit, other: Hit) -> bool:
    own, others = (set(folded_words(one.quote.text.replace("_", " "))) for one in (hit, other))
    return hit.quote.source == other.quote.source and len(own & others) >= _ALIKE * len(own | others)
