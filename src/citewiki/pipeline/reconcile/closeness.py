"""How likely two quotes are to answer one question, and to answer it differently."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

from citewiki.core.records.sources import Quote
from citewiki.grounding.reading.dates import Day, dates_in
from citewiki.grounding.reading.names import names_in
from citewiki.grounding.reading.passage import read
from citewiki.text.names import fold
from citewiki.text.patterns import lazy_compile
from citewiki.text.stems import rough_stem

CLOSE = 0.42
"""A pair with this score is always a candidate."""
WEAK = 0.12
"""A pair with this score is a candidate if its source has little that is closer."""
NAME_PREFIX = 5
"""Names are compared by this many letters, which inflection leaves alone."""

_LEAST_WEIGHT = 90
"""A quote counts as at least this heavy, or two fragments would be close by one word."""
_SATURATION = 0.55
"""Beyond this, more shared words say little: a copy is less likely to conflict than a denial is."""
_LEAST_SCORE_FOR_DETAILS = 0.3
"""Figures and denials count only in a pair that is this close without them."""
_SAME_TOPIC_BONUS = 0.16
_SAME_SUBJECT_BONUS = 0.14
_OTHER_FIGURE_BONUS = 0.08
_DENIAL_BONUS = 0.3
_NEAR_DATE_BONUS = 0.3

_NEGATOR = lazy_compile(
    r"\b(?:not?|never|cannot|nicht|nie|kein\w*|pas|jamais|não|nunca|non|niet|geen|не|нет|[不没未无]) |n't "
)
_CAPITALISED = lazy_compile(r"\p{Lu}[\p{Latin}\p{Cyrillic}\p{Greek}]+")
YEAR = lazy_compile(r"(?<![\d.,])[12]\d{3}(?!\d)")


@dataclass(frozen=True)
class Profile:
    """A quote, with all by which it is compared. What is costly is worked out only when it is needed."""

    quote: Quote
    language: str
    words: str
    """Its folded words, with a space between them."""
    weights: dict[str, int]
    """The weight of each word that is no function word."""
    stems: dict[str, int]
    """The same weights, by stem."""
    topic: dict[str, int]
    """The weights of the stems in its source's title."""

    @cached_property
    def total_weight(self) -> int:
        return max(sum(self.stems.values()), _LEAST_WEIGHT)

    @cached_property
    def figures(self) -> frozenset[str]:
        return frozenset(word for word in self.weights if word[0].isdecimal())

    @cached_property
    def denied_stems(self) -> frozenset[str]:
        """The stem of the first weighty word after each negator."""
        stems = set()
        for rest in _NEGATOR.split(self.words)[1:]:
            for word in rest.split():
                if word in self.weights:
                    stems.add(rough_stem(word))
                    break
        return frozenset(stems)

    @cached_property
    def days(self) -> frozenset[Day]:
        """Each reading of each full date."""
        days: set[Day] = set()
        if YEAR.search(self.quote.text):
            for date in dates_in(self.quote.text, self.language):
                days.update(reading for reading in date.readings if reading.day)
        return frozenset(days)

    @cached_property
    def names(self) -> frozenset[str]:
        """The first letters of each name. Capitals do not show names in German, where every noun has one."""
        if self.language == "de":
            names = [word.text for word in names_in(read(self.quote.text, self.language))]
        else:
            names = [word for word in _CAPITALISED.findall(self.quote.text) if fold(word) in self.weights]
        return frozenset(name[:NAME_PREFIX].casefold() for name in names)


def closeness(one: Profile, other: Profile, *, same_subject: bool) -> float:
    """Return the weighted overlap of the quotes' stems, plus a bonus for each sign of a conflict."""
    shared_stems = one.stems.keys() & other.stems.keys()
    if not shared_stems:
        return 0
    shared_weight = sum(map(one.stems.__getitem__, shared_stems))
    score = shared_weight / sqrt(one.total_weight * other.total_weight)
    score = min(score, _SATURATION + (score - _SATURATION) / 4)
    both_have_figures = bool(one.figures and other.figures)
    if both_have_figures and one.language != other.language:
        score = max(score, _score_across_languages(one, other))
    if not one.topic.keys().isdisjoint(other.topic):
        score += _SAME_TOPIC_BONUS * _weighted_overlap(one.topic, other.topic) ** 2
    if same_subject:
        score += _SAME_SUBJECT_BONUS
    if both_have_figures and score >= WEAK and _have_near_dates(one, other):
        score += _NEAR_DATE_BONUS
    if score >= _LEAST_SCORE_FOR_DETAILS:
        if _have_different_figures(one, other):
            score += _OTHER_FIGURE_BONUS
        denied_by_one_only = one.denied_stems ^ other.denied_stems
        if denied_by_one_only & shared_stems:
            score += _DENIAL_BONUS
    return score


def _weighted_overlap(one: dict[str, int], other: dict[str, int]) -> float:
    shared_weight = sum(weight for stem, weight in one.items() if stem in other)
    return min(shared_weight / sqrt(sum(one.values()) * sum(other.values())), 1)


def _have_different_figures(one: Profile, other: Profile) -> bool:
    return bool(one.figures - other.figures and other.figures - one.figures)


def _have_near_dates(one: Profile, other: Profile) -> bool:
    """Return whether they share a name, and have two dates that differ in just one of day, month and year."""
    if one.figures.isdisjoint(other.figures) or one.names.isdisjoint(other.names):
        return False
    for first in one.days - other.days:
        for second in other.days - one.days:
            differences = [first.year != second.year, first.month != second.month, first.day != second.day]
            if differences.count(True) == 1:
                return True
    return False


def _score_across_languages(one: Profile, other: Profile) -> float:
    """Names and figures are all that survives translation."""
    shared_names = len(one.names & other.names)
    shared_terms = shared_names + len(one.figures & other.figures)
    if not shared_names or shared_terms < 2 or not _have_different_figures(one, other):
        return 0
    name_overlap = shared_names / sqrt(len(one.names) * len(other.names))
    return 0.1 * min(shared_terms, 4) * sqrt(name_overlap) + 0.05
