"""What replaced what, among the sources that a question is about."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from citewiki.core.records.sources import Quote, Source
from citewiki.render.links import full_title
from citewiki.search import Found
from citewiki.store.view import View

_REPLACING = regex.compile(
    r"\b(?:replac|supersed|succe(?:ssor|ed)|predecessor|obsolet|deprecat|outdated|still\b|current\b"
    r"|ersetz|abgelöst|nachfolge|rempla[cç]|reempla[cz]|sustitu|substitu|sostitu|vervang|замен)"
    r"|取代|替代|置き換",
    regex.IGNORECASE,
)
_LEADING_HITS = 10
_LEAST_SHARE_IN_TITLE = 0.3


@dataclass(frozen=True)
class Succession:
    old: Source
    new: Source
    quotes: tuple[Quote, ...]
    """Where the two say so."""

    @property
    def text(self) -> str:
        return f"{_named(self.new)} replaces {_named(self.old)}."


def asks_about_replacing(question: str) -> bool:
    return bool(_REPLACING.search(question))


def successions(view: View, found: Found) -> list[Succession]:
    """Of the source whose title the question names best."""
    shares = {
        hit.quote.source: found.question.share(hit.ranked.passage.title.split())
        for hit in found.hits[:_LEADING_HITS]
    }
    for source in sorted(shares, key=lambda source: -shares[source]):
        if shares[source] >= max(_LEAST_SHARE_IN_TITLE, *shares.values()):
            own = view.source(source)
            pairs = [(own, new) for new in view.successors(source)]
            pairs = pairs or [(old, own) for old in view.predecessors(source)]
            if pairs:
                return [Succession(old, new, tuple(_saying_so(view, old, new))) for old, new in pairs]
    return []


def _saying_so(view: View, old: Source, new: Source) -> Iterator[Quote]:
    for own, other in ((new, old), (old, new)):
        name = regex.escape(regex.sub(r"^\p{L}+ (?=\d+$)", "", other.metadata.short_title))
        naming = regex.compile(rf"(?<!\w)0*{name}(?!\w)", regex.IGNORECASE)
        saying = (q for q in view.sentences(own.id) if naming.search(q.text) and _REPLACING.search(q.text))
        if quote := next(saying, None):
            yield quote


def _named(source: Source) -> str:
    title = full_title(source)
    label, colon, rest = title.partition(": ")
    return f"{label} (“{rest}”)" if colon and label == source.metadata.label else f"“{title}”"
