"""The links that lead from a passage to others: replacements, titles that it names, and shared subjects."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from citewiki.core.records.sources import Quote
from citewiki.search.keywords import rarest_stems
from citewiki.search.passage_reader import Passage, PassageReader, any_of
from citewiki.search.question import Question
from citewiki.search.terms import terms
from citewiki.search.titles import titles_in
from citewiki.text.names import name_key
from citewiki.text.subject_keys import unmarked

_WORD = r"\p{Lu}(?:[\w-]|[.&'’](?!s\b)\w)+"
_NAME = regex.compile(rf"{_WORD}(?: (?:(?:of|de|von|van|del|la) )?{_WORD}| \d+\b)*")
_MOST_NAMES = 24
_PASSAGES_PER_NAME = 10
_LEAST_RARITY = 0.3

Kind = Literal["replaces", "names", "is about", "shares"]


@dataclass(frozen=True, slots=True)
class Link:
    """A way from one passage to another."""

    target: Passage
    kind: Kind
    """The name is the target's title ("names"), or is in its opening ("is about") or anywhere ("shares")."""
    name: str
    rarity: float = 1
    """A name that few passages hold is a strong link. This runs from 0 to 1."""
    fit: float = 1
    """How well the sentence with the link matches the question, against the passage's best."""


def links_from(
    reader: PassageReader, question: Question, passage: Passage, *, only_successors: bool
) -> Iterator[Link]:
    """Yield the links to the sources that replace the passage's source, and to those that share a name."""
    view = reader.view
    keywords = any_of(rarest_stems(question.words))
    source_id = passage.source or ""
    for successor in view.successors(source_id):
        if reader.scope.includes(view, successor.id):
            title = view.source(source_id).metadata.short_title
            for target in reader.within(successor.id).matching(keywords, _PASSAGES_PER_NAME):
                yield Link(target, kind="replaces", name=title)
    if only_successors:
        return
    fits = _names_with_fits(reader, question, passage)
    for name in sorted(fits, key=lambda name: -fits[name])[:_MOST_NAMES]:
        phrase = " ".join(terms(name, passage.language))
        rarity = question.rarity(reader.count(any_of([phrase]))) / question.rarity(1)
        named = reader.named(name_key(name)) if name_key(name) != passage.name else []
        sharing = []
        if rarity > _LEAST_RARITY and not question.holds(name):
            sharing = reader.matching(f"{any_of([phrase])} AND {keywords}", _PASSAGES_PER_NAME)
        for target in (*named, *sharing):
            if target.source not in (None, source_id):
                kind = "names" if target in named else _kind_of_shared_name(phrase, target)
                yield Link(target, kind=kind, name=name, rarity=rarity, fit=fits[name])


def _kind_of_shared_name(phrase: str, target: Passage) -> Kind:
    opening = " ".join([target.title, *target.words.split("\n")[:2]])
    return "is about" if phrase in opening else "shares"


def _names_with_fits(reader: PassageReader, question: Question, passage: Passage) -> dict[str, float]:
    """Return the passage's title and the names in it, each with the fit of its best sentence."""
    shares = [question.share(line.split()) for line in passage.words.split("\n")]
    best_share = max(shares) or 1
    fits: dict[str, float] = {}
    spellings: dict[str, str] = {}
    for quote, share in zip(reader.sentences(passage), shares, strict=True):
        for name in _names_in(reader, quote):
            key = name_key(name)
            spellings.setdefault(key, name)
            fits[key] = max(fits.get(key, 0), share / best_share)
    fits[passage.name] = 1
    return {spellings.get(key, key): fit for key, fit in fits.items() if key}


def _names_in(reader: PassageReader, quote: Quote) -> Iterator[str]:
    """Yield a sentence's capitalised names, the titles of sources in it, and its subjects."""
    for match in _NAME.finditer(quote.text):
        if match.start() > 0 or " " in match[0]:
            yield match[0]
    for title in titles_in(reader, quote.text).values():
        if " " in title or not title.islower():
            yield title
    yield from map(unmarked, reader.view.keys_of_quotes([quote.id]))
