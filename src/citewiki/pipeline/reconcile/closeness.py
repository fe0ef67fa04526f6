"""How likely two quotes are to answer one question, and to answer it differently."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import regex

from citewiki.core.records.sources import Quote
from citewiki.grounding.reading.dates import Day, dates_in
from citewiki.grounding.reading.names import names_in
from citewiki.grounding.reading.passage import read
from citewiki.text.names import fold
from citewiki.text.stems import rough_stem

WEAK, CLOSE = 0.12, 0.42
"""A close pair is always a candidate. A weak one is, if its source has little that is closer."""

_SHORTEST = 90
"""A quote counts as at least this heavy, or two fragments would be close by one word."""
_ALIKE = 0.55
"""Beyond this, more shared words say little: a copy is less likely to conflict than a denial is."""
_WORTH_READING = 0.3
_SAME_TOPIC, _SAME_SUBJECT, _OTHER_FIGURE, _DENIAL, _NEAR_DATE = 0.16, 0.14, 0.08, 0.3, 0.3
_NEGATOR = regex.compile(
    r"\b(?:not?|never|cannot|nicht|nie|kein\w*|pas|jamais|não|nunca|non|niet|geen|не|нет|[不没未无]) |n't "
)
_CAPITALISED = regex.compile(r"\p{Lu}[\p{Latin}\p{Cyrillic}\p{Greek}]+")
YEAR = regex.compile(r"(?<![\d.,])[12]\d{3}(?!\d)")


@dataclass(frozen=True)
class Profile:
    quote: Quote
    language: str
    words: str
    """Folded, with a space between them."""
    weights: dict[str, int]
    """Of its words, without the function words."""
    stems: dict[str, int]
    topic: dict[str, int]
    """The stems of its source's title."""

    @cached_property
    def mass(self) -> int:
        return max(sum(self.stems.values()), _SHORTEST)

    @cached_property
    def figures(self) -> frozenset[str]:
        return frozenset(word for word in self.weights if word[0].isdecimal())

    @cached_property
    def denied(self) -> frozenset[str]:
        """The stem that follows each negator."""
        rests = (rest.split() for rest in _NEGATOR.split(self.words)[1:])
        return frozenset(
            next((rough_stem(word) for word in rest if word in self.weights), "") for rest in rests
        )

    @cached_property
    def days(self) -> frozenset[Day]:
        dates = dates_in(self.quote.text, self.language) if YEAR.search(self.quote.text) else []
        return frozenset(day for date in dates for day in date.readings if day.day)

    @cached_property
    def names(self) -> frozenset[str]:
        """Their first letters, which inflection leaves alone. German gives every noun a capital."""
        if self.language == "de":
            names = [word.text for word in names_in(read(self.quote.text, self.language))]
        else:
            names = [word for word in _CAPITALISED.findall(self.quote.text) if fold(word) in self.weights]
        return frozenset(name[:5].casefold() for name in names)


def closeness(one: Profile, other: Profile, *, same_subject: bool) -> float:
    shared = one.stems.keys() & other.stems.keys()
    if not shared:
        return 0
    score = sum(map(one.stems.__getitem__, shared)) / sqrt(one.mass * other.mass)
    score = min(score, _ALIKE + (score - _ALIKE) / 4)
    both_count = bool(one.figures and other.figures)
    if both_count and one.language != other.language:
        score = max(score, _across_languages(one, other))
    if not one.topic.keys().isdisjoint(other.topic):
        score += _SAME_TOPIC * _likeness(one.topic, other.topic) ** 2
    score += _SAME_SUBJECT * same_subject
    if both_count and score >= WEAK and _has_near_date(one, other):
        score += _NEAR_DATE
    if score >= _WORTH_READING:
        score += _OTHER_FIGURE * _has_other_figure(one, other)
        score += _DENIAL * bool((one.denied ^ other.denied) & shared)
    return score


def _likeness(one: dict[str, int], other: dict[str, int]) -> float:
    shared = sum(weight for stem, weight in one.items() if stem in other)
    return min(shared / sqrt(sum(one.values()) * sum(other.values())), 1)


def _has_other_figure(one: Profile, other: Profile) -> bool:
    return bool(one.figures - other.figures and other.figures - one.figures)


def _has_near_date(one: Profile, other: Profile) -> bool:
    """Whether they share a name, and have two dates that differ in just one of day, month and year."""
    if one.figures.isdisjoint(other.figures) or one.names.isdisjoint(other.names):
        return False
    differences = (
        (ours.year != theirs.year) + (ours.month != theirs.month) + (ours.day != theirs.day)
        for ours in one.days - other.days
        for theirs in other.days - one.days
    )
    return 1 in differences


def _across_languages(one: Profile, other: Profile) -> float:
    """Names and figures are all that survives translation."""
    names = len(one.names & other.names)
    if not names or not _has_other_figure(one, other) or names + len(one.figures & other.figures) < 2:
        return 0
    likeness = names / sqrt(len(one.names) * len(other.names))
    return 0.1 * min(names + len(one.figures & other.figures), 4) * sqrt(likeness) + 0.05
