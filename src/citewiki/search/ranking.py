"""Passages in order. The first is the best match; each next one is what adds most to those before it."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from citewiki.search import hops, keywords
from citewiki.search.hops import Link
from citewiki.search.meaning import Closeness
from citewiki.search.passage_reader import Passage, PassageReader
from citewiki.search.question import Question
from citewiki.search.titles import titles_in

LEAST_COSINE = 0.3
_CANDIDATES, _LEAST_PROSE, _FOLLOWED = 50, 5, 4
_KEYWORDS = 2
"""A query of so few words, once they are found, has no second step."""

# Weights beside the keyword score, which is about 1 for a passage that holds the whole question.
_BEST_SENTENCE, _ALL_SENTENCES = 0.5, 0.2
_FOR_UNKNOWN_WORDS = 4
"""Meaning counts for more where the wiki lacks the question's words, as it does across languages."""
_PROSE = 0.6
"""Stands for the cosine of a page's statement or note, which has no vector."""
_IN_ORDER, _TITLE_WORDS = 0.2, 0.05
_NAMED, _NAMED_AND_NEW, _WITHOUT_CAPITALS = 0.2, 0.3, 0.4
_AFTER_THE_FIRST, _NEW_WORDS = 0.83, 0.9
_LINKS = {"names": 0.72, "is about": 0.3, "shares": 0.2}
_SUCCESSOR, _NEW_WORDS_BY_LINK, _FURTHER_LINK = 0.4, 0.4, 0.34
_FADING, _LEAST_REACH, _LEAST_FIT = 0.7, 0.54, 0.6
_JUST_BELOW = 0.999


@dataclass
class Ranked:
    passage: Passage
    words: list[float]
    """Its score for each word of the question."""
    naming: float
    """How surely the question names its source, from 0 to 1."""
    direct: float
    """Its score without regard to other passages."""
    score: float
    lift: float = 0
    link: Link | None = None


class Ranking:
    def __init__(self, shelf: PassageReader, question: Question, closeness: Closeness | None) -> None:
        self.shelf, self.question, self.closeness = shelf, question, closeness
        self._titles = titles_in(shelf, question.text)
        unknown = sum(word.weight for word in question.words if not word.passages)
        self._meaning = 1 + _FOR_UNKNOWN_WORDS * unknown
        self._known: dict[int, Ranked] = {}
        self._chosen: dict[int, Ranked] = {}
        self._covered = [False] * len(question.words)

    def best(self, limit: int, *, one_each: bool = False) -> list[Ranked]:
        """The prose of pages keeps its direct score, and leads nowhere."""
        self._admit_candidates(limit, one_each=one_each)
        ceiling = float("inf")
        while len(self._chosen) < _FOLLOWED and (waiting := self._waiting()):
            chosen = max(waiting, key=self._worth)
            chosen.score = min(self._worth(chosen)[0], ceiling)
            ceiling = chosen.score * _JUST_BELOW
            self._follow(chosen)
        if rest := {ranked.passage.number: self._worth(ranked)[0] for ranked in self._waiting()}:
            shrink = min(1, ceiling / (max(rest.values()) or 1))
            for number, worth in rest.items():
                self._known[number].score = worth * shrink
        return sorted(self._known.values(), key=lambda ranked: (-ranked.score, ranked.passage.digest))

    def _waiting(self) -> list[Ranked]:
        return [
            own for number, own in self._known.items() if own.passage.source and number not in self._chosen
        ]

    def _admit_candidates(self, limit: int, *, one_each: bool) -> None:
        shelf, question, count = self.shelf, self.question, max(_CANDIDATES, limit)
        found = keywords.candidates(shelf, question, count, "passages")
        if one_each:
            found += keywords.candidates(shelf, question, limit, "sources")
        elif shelf.scope.prose:
            found += keywords.candidates(shelf, question, max(_LEAST_PROSE, limit // 2), "prose")
        found += [passage for key in self._titles for passage in shelf.named(key)]
        self._admit(passage for passage in found if question.is_touched_by(passage.terms))
        if closeness := self.closeness:
            near = shelf.numbered(closeness.nearest(count))
            self._admit(passage for passage in near if max(closeness.of_sentences(passage)) >= LEAST_COSINE)

    def _admit(self, passages: Iterable[Passage]) -> None:
        question = self.question
        for passage in (passage for passage in passages if passage.number not in self._known):
            words, naming = keywords.word_scores(question, passage), self._naming(passage)
            direct = (
                sum(words)
                + _IN_ORDER * keywords.pair_share(question, passage)
                + _TITLE_WORDS * keywords.title_share(question, passage)
                + _NAMED * naming
            )
            if self.closeness:
                cosines = self.closeness.of_sentences(passage) or [question.share(passage.counts) * _PROSE]
                direct += self._meaning * max(
                    0, _BEST_SENTENCE * max(cosines) + _ALL_SENTENCES * fmean(cosines)
                )
            self._known[passage.number] = Ranked(passage, words, naming, direct, direct)

    def _naming(self, passage: Passage) -> float:
        written = self._titles.get(passage.name)
        if written is None:
            return 0
        opens_sentence = " " not in written and self.question.text.startswith(written)
        return _WITHOUT_CAPITALS if written.islower() or opens_sentence else 1

    def _worth(self, ranked: Ranked) -> tuple[float, str]:
        if not self._chosen:
            return ranked.direct, ranked.passage.digest
        added = sum(score for score, covered in zip(ranked.words, self._covered, strict=True) if not covered)
        is_new = all(own.passage.name != ranked.passage.name for own in self._chosen.values())
        worth = (
            _AFTER_THE_FIRST * ranked.direct + _NEW_WORDS * added + _NAMED_AND_NEW * ranked.naming * is_new
        )
        return worth + ranked.lift, ranked.passage.digest

    def _follow(self, seed: Ranked) -> None:
        """Links count for more the more of the question their passage leaves open."""
        reach = _FADING ** len(self._chosen) * (_LEAST_REACH + 1 - self.question.share(seed.passage.terms))
        self._chosen[seed.passage.number] = seed
        self._covered = [was or bool(score) for was, score in zip(self._covered, seed.words, strict=True)]
        telling = self.question.telling
        is_done = len(telling) <= _KEYWORDS and all(word.stems & seed.passage.terms for word in telling)
        for link in hops.links_from(self.shelf, self.question, seed.passage, only_successors=is_done):
            self._admit([link.target])
            if link.target.number not in self._chosen:
                target = self._known[link.target.number]
                lift = (
                    self._succession(seed, target)
                    if link.kind == "replaces"
                    else reach * _pull(link, seed, target)
                )
                target.link = link if lift > target.lift else target.link
                target.lift = max(lift, target.lift) + _FURTHER_LINK * min(lift, target.lift)

    def _succession(self, seed: Ranked, target: Ranked) -> float:
        """A successor gains where it speaks of the same."""
        old, new = (self.question.share(own.passage.terms) for own in (seed, target))
        return _SUCCESSOR * target.direct * min(1, new / (old or 1)) ** 4


def _pull(link: Link, seed: Ranked, target: Ranked) -> float:
    added = sum(own for own, held in zip(target.words, seed.words, strict=True) if not held)
    fit = _LEAST_FIT + (1 - _LEAST_FIT) * link.fit
    return link.rarity * fit * (_LINKS[link.kind] + _NEW_WORDS_BY_LINK * added)
