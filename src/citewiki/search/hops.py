"""The links that lead from a passage to others: replacements, titles that it names, and shared subjects."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from citewiki.search.keywords import rarest_stems
from citewiki.search.passage_reader import Passage, PassageReader, any_of
from citewiki.search.question import Question
from citewiki.search.terms import terms
from citewiki.search.titles import titles_in
from citewiki.text.names import name_key
from citewiki.text.subject_keys import unmarked

_WORD = r"\p{Lu}(?:[\w-]|[.&'’](?!s\b)\w)+"
_NAME = regex.compile(rf"{_WORD}(?: (?:(?:of|de|von|van|del|la) )?{_WORD}| \d+\b)*")
_MOST_NAMES, _PER_NAME = 24, 10
_LEAST_RARITY = 0.3

Kind = Literal["replaces", "names", "is about", "shares"]


@dataclass(frozen=True, slots=True)
class Link:
    target: Passage
    kind: Kind
    """The name is the target's title, or stands in its opening, or anywhere in it."""
    name: str
    rarity: float = 1
    """From 0 to 1: a name that few passages hold is a strong link."""
    fit: float = 1
    """How well the sentence with the link matches the question, against the passage's best."""


def links_from(
    shelf: PassageReader, question: Question, passage: Passage, *, only_successors: bool
) -> Iterator[Link]:
    view, wanted, source = shelf.view, any_of(rarest_stems(question.words)), passage.source or ""
    for successor in view.successors(source):
        if shelf.scope.admits(view, successor.id):
            title = view.source(source).metadata.short_title
            targets = shelf.within(successor.id).matching(wanted, _PER_NAME)
            yield from (Link(target, "replaces", title) for target in targets)
    names = {} if only_successors else _names_in(shelf, question, passage)
    for name in sorted(names, key=lambda name: -names[name])[:_MOST_NAMES]:
        phrase = " ".join(terms(name, passage.language))
        rarity = question.rarity(shelf.count(any_of([phrase]))) / question.rarity(1)
        named = shelf.named(name_key(name)) if name_key(name) != passage.name else []
        is_lead = rarity > _LEAST_RARITY and not question.holds(name)
        sharing = shelf.matching(f"{any_of([phrase])} AND {wanted}", _PER_NAME) if is_lead else []
        for target in (own for own in (*named, *sharing) if own.source not in (None, source)):
            is_about = phrase in " ".join([target.title, *target.words.split("\n")[:2]])
            kind: Kind = "names" if target in named else "is about" if is_about else "shares"
            yield Link(target, kind, name, rarity, names[name])


def _names_in(shelf: PassageReader, question: Question, passage: Passage) -> dict[str, float]:
    """Its own title, its sentences' subjects, and the titles and names in them, each with its fit."""
    sentences = shelf.sentences(passage)
    shares = [question.share(line.split()) for line in passage.words.split("\n")]
    fits: dict[str, float] = {}
    spellings: dict[str, str] = {}
    for quote, share in zip(sentences, shares, strict=True):
        written = [own[0] for own in _NAME.finditer(quote.text) if own.start() or " " in own[0]]
        titles = [own for own in titles_in(shelf, quote.text).values() if " " in own or not own.islower()]
        for name in (*written, *titles, *map(unmarked, shelf.view.keys_of_quotes([quote.id]))):
            key = name_key(name)
            spellings.setdefault(key, name)
            fits[key] = max(fits.get(key, 0), share / (max(shares) or 1))
    fits[passage.name] = 1
    return {spellings.get(key, key): fit for key, fit in fits.items() if key}
