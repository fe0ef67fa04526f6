"""Finds which source replaces which, among those that a question is about."""

from dataclasses import dataclass

import regex

from citewiki.core.records.sources import Quote, Source
from citewiki.render.links import full_title
from citewiki.search import SearchResult
from citewiki.store.view import View
from citewiki.text.patterns import lazy_compile

_ABOUT_REPLACING = lazy_compile(
    r"\b(?:replac|supersed|succe(?:ssor|ed)|predecessor|obsolet|deprecat|outdated|still\b|current\b"
    r"|ersetz|abgelöst|nachfolge|rempla[cç]|reempla[cz]|sustitu|substitu|sostitu|vervang|замен)"
    r"|取代|替代|置き換",
    regex.IGNORECASE,
)
_SERIES_NAME = lazy_compile(r"^\p{L}+ (?=\d+$)")
"""Matches "RFC " in "RFC 2616", which other documents of the series cite by its number alone."""
_LEADING_HITS = 10
_MIN_SHARE_IN_TITLE = 0.3


@dataclass(frozen=True)
class Succession:
    """A source, and one that replaces it."""

    old: Source
    new: Source
    quotes: tuple[Quote, ...]
    """The sentences in which the two say so."""

    @property
    def text(self) -> str:
        return f"{_quoted_title(self.new)} replaces {_quoted_title(self.old)}."


def asks_about_replacing(question: str) -> bool:
    return bool(_ABOUT_REPLACING.search(question))


def find_successions(view: View, found: SearchResult) -> list[Succession]:
    """Return the successors, or else the predecessors, of the source whose title the question names best."""
    title_shares = {}
    for hit in found.hits[:_LEADING_HITS]:
        title_shares[hit.quote.source] = found.question.share(hit.ranked.passage.title.split())
    min_share = max([_MIN_SHARE_IN_TITLE, *title_shares.values()])
    for source_id, share in title_shares.items():
        if share < min_share:
            continue
        source = view.source(source_id)
        if successors := view.successors(source_id):
            return [_succession(view, old=source, new=successor) for successor in successors]
        if predecessors := view.predecessors(source_id):
            return [_succession(view, old=predecessor, new=source) for predecessor in predecessors]
    return []


def _succession(view: View, *, old: Source, new: Source) -> Succession:
    quotes = [_sentence_on_replacing(view, new, old), _sentence_on_replacing(view, old, new)]
    return Succession(old=old, new=new, quotes=tuple(quote for quote in quotes if quote))


def _sentence_on_replacing(view: View, source: Source, other: Source) -> Quote | None:
    """Return the source's first sentence that names the other source and speaks of replacing."""
    name = regex.escape(_SERIES_NAME.sub("", other.metadata.short_title))
    mention = regex.compile(rf"(?<!\w)0*{name}(?!\w)", regex.IGNORECASE)
    for sentence in view.sentences(source.id):
        if mention.search(sentence.text) and _ABOUT_REPLACING.search(sentence.text):
            return sentence
    return None


def _quoted_title(source: Source) -> str:
    title = full_title(source)
    label, colon, rest = title.partition(": ")
    if colon and label == source.metadata.label:
        return f"{label} (“{rest}”)"
    return f"“{title}”"
