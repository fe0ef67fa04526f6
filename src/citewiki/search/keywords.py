"""BM25, as a share of what the question asks for, so that scores compare across questions."""

from collections.abc import Iterable
from itertools import pairwise

from citewiki.search.passage_reader import Among, Passage, PassageReader, any_of
from citewiki.search.question import Question, Word

_POSTINGS = 8_000
"""Candidates are found by the rarest words, up to this many occurrences. All words then score them."""
_SATURATION, _LENGTH_BIAS = 0.6, 0.5
_TITLE_COUNT = 2


def candidates(shelf: PassageReader, question: Question, limit: int, among: Among) -> list[Passage]:
    rarest = rarest_stems(question.words)
    found = shelf.matching(any_of(rarest), limit, among)
    every = {stem for word in question.words if word.passages for stem in word.stems}
    if not found and rarest != every and among != "prose":
        return shelf.matching(any_of(every), limit, among)
    return found


def rarest_stems(words: Iterable[Word]) -> set[str]:
    stems: set[str] = set()
    spent = 0
    for word in sorted((word for word in words if word.passages), key=lambda word: -word.weight):
        if not stems or spent + word.passages <= _POSTINGS:
            stems |= word.stems
            spent += word.passages
    return stems


def word_scores(question: Question, passage: Passage) -> list[float]:
    """For each word of the question. One that occurs once, in a usual passage, scores its weight."""
    stretch = 1 - _LENGTH_BIAS + _LENGTH_BIAS * passage.counts.total() / question.usual_length
    scores = []
    for word in question.words:
        count = sum(passage.counts.get(stem, 0) for stem in word.stems) / stretch
        count += _TITLE_COUNT * (not word.stems.isdisjoint(passage.context))
        scores.append(word.weight * count * (1 + _SATURATION) / (count + _SATURATION))
    return scores


def pair_share(question: Question, passage: Passage) -> float:
    """How much of the question stands in the passage in its own order, two words at a time."""
    text = f" {passage.title} \n {passage.words} ".replace("\n", " \n ")
    return sum(
        (first.weight + second.weight) / 2
        for first, second in pairwise(question.words)
        if any(f" {one} {other} " in text for one in first.stems & passage.terms for other in second.stems)
    )


def title_share(question: Question, passage: Passage) -> float:
    """How much of the passage's title the question holds."""
    title = passage.title.split()
    return sum(any(term in word.stems for word in question.words) for term in title) / max(len(title), 1)
