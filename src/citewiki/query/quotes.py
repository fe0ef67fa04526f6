"""The few quotes that answer a question, chosen with no language model."""

from citewiki.pages.weighing import is_outdated
from citewiki.search import Found, Hit
from citewiki.store.view import View
from citewiki.text.names import folded_words, name_key

_OUTDATED = 0.75
_CODE = 0.6
_ALIKE = 0.65


def candidates(view: View, found: Found) -> list[Hit]:
    """The hits that could answer, best first. What is current comes before what was replaced."""
    hits = [hit for hit in found.hits if _can_answer(view, hit)]
    return sorted(hits, key=lambda hit: -hit.score * _worth(view, hit))


def distinct(hits: list[Hit]) -> list[Hit]:
    """Without those that say little more than a better one in the same passage, as in a list of variants."""
    kept: dict[int, list[set[str]]] = {}
    result = []
    for hit in hits:
        words, others = (
            set(folded_words(hit.quote.text.replace("_", " "))),
            kept.setdefault(hit.ranked.passage.number, []),
        )
        if hit.quote.kind != "item" or all(len(words & own) < _ALIKE * len(words | own) for own in others):
            others.append(words)
            result.append(hit)
    return result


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
