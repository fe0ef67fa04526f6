"""Following links from the best passages, to those that hold the rest of the answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from citewiki.search.keywords import rarest_stems
from citewiki.search.question import Question
from citewiki.search.shelf import Passage, Shelf, any_of
from citewiki.search.terms import terms
from citewiki.text.names import folded_words, name_key

_NAME = regex.compile(
    r"\p{Lu}[\w'’.&-]*\w(?: (?:(?:of|de|the|for|von|van|del|la) ){0,2}\p{Lu}[\w'’.-]*\w| \d+\b)*"
)
_LONGEST_TITLE = 8
_MOST_NAMES = 24
_PER_NAME = 12
_SMALL_SOURCE = 3


@dataclass(frozen=True, slots=True)
class Link:
    target: Passage
    kind: str
    """`replaces`, `names` or `shares`."""
    name: str
    strength: float
    """From 0 to 1: a name that few passages hold is a strong link."""


def titles_in(shelf: Shelf, text: str) -> dict[str, list[int]]:
    """The passages of each source that the text names by its title, where no longer title overlaps it."""
    words = folded_words(text)
    spans = {
        (start, end): " ".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + _LONGEST_TITLE, len(words)) + 1)
    }
    known = shelf.names_among(spans.values())
    held = [span for span, key in spans.items() if key in known]
    whole = [(a, b) for a, b in held if not any(c <= a and b <= d and d - c > b - a for c, d in held)]
    return {spans[span]: shelf.numbers("name", [spans[span]], 200) for span in whole}


def links_from(shelf: Shelf, question: Question, passage: Passage) -> Iterator[Link]:
    if passage.source is None:
        return
    view = shelf.view
    sentences = shelf.sentences(passage)
    text = " ".join(quote.text for quote in sentences)
    wanted = any_of(rarest_stems(question.words))
    for successor in view.successors(passage.source):
        for target in shelf.within(successor.id).matching(wanted, _PER_NAME):
            yield Link(target, "replaces", view.source(passage.source).metadata.short_title, 1)
    written = {name_key(name): name for name in _NAME.findall(text)}
    for key, numbers in titles_in(shelf, text).items():
        if key != passage.name and (key in written or " " in key or not key.isascii()):
            for target in shelf.numbered(numbers):
                yield Link(target, "names", written.get(key, key), _strength(shelf, question, key, passage))
    filed = {key: key for key in view.filed_under([quote.id for quote in sentences])}
    for name in list((filed | written).values())[:_MOST_NAMES]:
        strength = _strength(shelf, question, name, passage)
        if strength > 0.3:
            for target in shelf.matching(f"{_phrase(name, passage)} AND {wanted}", _PER_NAME):
                if target.source and target.source != passage.source:
                    yield Link(target, "shares", name, strength)


def _phrase(name: str, passage: Passage) -> str:
    return any_of([" ".join(terms(name, passage.language))])


def _strength(shelf: Shelf, question: Question, name: str, passage: Passage) -> float:
    return question.rarity(shelf.count(_phrase(name, passage))) / question.rarity(1)
