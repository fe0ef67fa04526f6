"""Passages in order. The first is the best match; each next one is what adds most to those before it."""

from collections.abc import Iterable
from dataclasses import dataclass

from citewiki.search import hops, keywords
from citewiki.search.hops import Link
from citewiki.search.meaning import Closeness
from citewiki.search.question import Question
from citewiki.search.shelf import Passage, Shelf
from citewiki.search.titles import titles_in

_CANDIDATES = 50
_FOLLOWED = 4
P = dict(
    meaning=0.7,
    named=0.2,
    lower=0.3,
    pairs=0.2,
    title=0.05,
    novelty=0.5,
    again=0.3,
    names=0.4,
    shares=0.2,
    replaces=0.4,
    fit=0.4,
    rest=1.0,
    decay=0.7,
    about=0.5,
    open=0.3,
    asked=0.5,
    power=1.0,
    same=0.5,
)


@dataclass
class Ranked:
    passage: Passage
    words: list[float]
    """Its score for each word of the question."""
    naming: float
    direct: float
    """Its score without regard to other passages."""
    score: float = 0
    lift: float = 0
    link: Link | None = None


class Ranking:
    def __init__(self, shelf: Shelf, question: Question, closeness: Closeness | None) -> None:
        self.shelf, self.question, self.closeness = shelf, question, closeness
        self._titles = titles_in(shelf, question.text)
        self._waiting: dict[int, Ranked] = {}
        self._chosen: list[Ranked] = []
        self._covered = [False] * len(question.words)

    def best(self, limit: int, *, one_each: bool = False) -> list[Ranked]:
        self._admit_candidates(limit, one_each=one_each)
        while self._waiting and len(self._chosen) < _FOLLOWED:
            self._choose(max(self._waiting.values(), key=self._worth))
            self._follow(self._chosen[-1])
        for ranked in sorted(self._waiting.values(), key=self._worth, reverse=True):
            ranked.score = min(self._worth(ranked)[0], self._chosen[-1].score * 0.999)
            self._chosen.append(ranked)
        return self._chosen

    def _admit_candidates(self, limit: int, *, one_each: bool) -> None:
        shelf, count = self.shelf, max(_CANDIDATES, limit)
        self._admit(keywords.candidates(shelf, self.question, count))
        if one_each:
            self._admit(keywords.candidates(shelf, self.question, limit, one_each=True))
        self._admit(passage for key in self._titles for passage in shelf.named(key))
        if self.closeness:
            self._admit(shelf.numbered(self.closeness.nearest(count)))

    def _admit(self, passages: Iterable[Passage]) -> None:
        for passage in passages:
            if passage.number not in self._waiting and all(
                own.passage is not passage for own in self._chosen
            ):
                words, naming = keywords.word_scores(self.question, passage), self._naming(passage)
                direct = (
                    sum(words)
                    + P["pairs"] * keywords.pair_share(self.question, passage)
                    + P["named"] * naming
                )
                direct += P["title"] * keywords.title_share(self.question, passage)
                if self.closeness:
                    direct += P["meaning"] * max(
                        self.closeness.of_sentences(passage), default=min(sum(words), 1)
                    )
                self._waiting[passage.number] = Ranked(passage, words, naming, direct)

    def _naming(self, passage: Passage) -> float:
        """How surely the question names the passage's source, from 0 to 1."""
        written = self._titles.get(passage.name or "")
        if written is None:
            return 0
        return (
            P["lower"]
            if written.islower() or (" " not in written and self.question.text.startswith(written))
            else 1
        )

    def _worth(self, ranked: Ranked) -> tuple[float, str]:
        worth = ranked.direct
        if self._chosen:
            is_new_name = all(own.passage.name != ranked.passage.name for own in self._chosen[:_FOLLOWED])
            worth += (
                P["novelty"] * self._added_by(ranked) + P["again"] * ranked.naming * is_new_name + ranked.lift
            )
        return worth, ranked.passage.digest

    def _added_by(self, ranked: Ranked) -> float:
        return sum(score for score, covered in zip(ranked.words, self._covered, strict=True) if not covered)

    def _choose(self, ranked: Ranked) -> None:
        ranked.score = min([self._worth(ranked)[0], *(own.score * 0.999 for own in self._chosen[-1:])])
        self._chosen.append(self._waiting.pop(ranked.passage.number))
        self._covered = [was or bool(score) for was, score in zip(self._covered, ranked.words, strict=True)]

    def _follow(self, seed: Ranked) -> None:
        """Links count for more the more of the question their passage leaves open."""
        left_open = 1 - self.question.share(seed.passage.terms)
        reach = P["decay"] ** (len(self._chosen) - 1) * (P["open"] + left_open)
        for link in hops.links_from(self.shelf, self.question, seed.passage):
            self._admit([link.target])
            if target := self._waiting.get(link.target.number):
                rest = sum(own for own, held in zip(target.words, seed.words, strict=True) if not held)
                kind = (
                    P[link.kind]
                    * (1 + P["about"] * (link.kind == "shares" and link.is_about))
                    * (P["asked"] if link.is_asked else 1)
                )
                lift = (
                    reach
                    * link.rarity ** P["power"]
                    * (1 - P["fit"] + P["fit"] * link.fit)
                    * (kind + P["rest"] * rest)
                )
                if link.kind == "replaces":
                    lift = P["replaces"] * target.direct
                if lift > target.lift:
                    target.lift, target.link = lift, link
