"""Passages in order: by their words and their meaning first, and then by the links among them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from citewiki.search import hops, keywords
from citewiki.search.hops import Link
from citewiki.search.question import Question
from citewiki.search.shelf import Passage, Shelf

_CANDIDATES = 60
P = dict(
    meaning=1.0,
    named=0.15,
    seeds=3,
    names=0.35,
    shares=0.2,
    replaces=0.35,
    rest=1.0,
    own=0.1,
    base=0.55,
    old=0.85,
)


class Closeness(Protocol):
    """How near passages are to the question in meaning."""

    def nearest(self, limit: int) -> list[int]: ...

    def of_sentences(self, passage: Passage) -> list[float]: ...

    def of_passage(self, passage: Passage) -> float: ...


@dataclass
class Ranked:
    passage: Passage
    words: list[float]
    meaning: float
    direct: float
    """Its score without links."""
    score: float
    link: Link | None = None
    chain: list["Ranked"] = field(default_factory=list)
    """The passages that led here."""


class Ranking:
    def __init__(self, shelf: Shelf, question: Question, closeness: Closeness | None) -> None:
        self.shelf, self.question, self.closeness = shelf, question, closeness
        self._titles = hops.titles_in(shelf, question.text[:2000])
        self._ranked: dict[int, Ranked] = {}

    def best(self, limit: int, *, one_each: bool = False) -> list[Ranked]:
        shelf, count = self.shelf, max(_CANDIDATES, limit)
        self._add(keywords.candidates(shelf, self.question, count))
        if one_each:
            self._add(keywords.candidates(shelf, self.question, limit, one_each=True))
        self._add(shelf.numbered([number for own in self._titles.values() for number in own[:20]]))
        if self.closeness:
            self._add(shelf.numbered(self.closeness.nearest(count)))
        followed: set[int] = set()
        for _ in range(P["seeds"]):
            if seed := next((own for own in self._in_order() if own.passage.number not in followed), None):
                followed.add(seed.passage.number)
                self._follow(seed)
        return self._in_order()

    def _in_order(self) -> list[Ranked]:
        return sorted(self._ranked.values(), key=lambda own: (-own.score, own.passage.digest))

    def _add(self, passages: Iterable[Passage]) -> None:
        for passage in passages:
            if passage.number not in self._ranked:
                words = keywords.word_scores(self.question, passage)
                meaning = self.closeness.of_passage(passage) if self.closeness else 0
                direct = sum(words) + P["meaning"] * meaning + P["named"] * self._named(passage)
                self._ranked[passage.number] = Ranked(passage, words, meaning, direct, direct)

    def _named(self, passage: Passage) -> float:
        """Above 0 if the question names the passage's source, and 1 if that name weighs much in it."""
        return min(1, 4 * self.question.share(passage.title.split())) if passage.name in self._titles else 0

    def _follow(self, seed: Ranked) -> None:
        """A linked passage gains by what it adds to the chain, and never overtakes the one that led to it."""
        chain = [*seed.chain, seed]
        covered = [max(scores) for scores in zip(*(own.words for own in chain), strict=True)]
        for link in hops.links_from(self.shelf, self.question, seed.passage):
            self._add([link.target])
            target = self._ranked[link.target.number]
            rest = sum(own for own, held in zip(target.words, covered, strict=True) if not held)
            asked = link.kind != "replaces" and self.question.holds(link.name)
            gain = P[link.kind] * link.strength * (not asked) + P["rest"] * rest + P["own"] * target.direct
            score = seed.score * min(0.99, P["base"] * link.strength**0.5 + gain * 0.7) * (not asked)
            if score > target.score:
                target.score, target.link, target.chain = score, link, chain
