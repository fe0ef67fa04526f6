"""Decides what two similar quotes say differently: a date, a figure, a name, a negation or an opposite."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

from citewiki.grounding.reading.dates import Date
from citewiki.grounding.reading.names import names_in
from citewiki.grounding.reading.negatives import Term, terms_of
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.reading.words import stem
from citewiki.llm.backends.builtin.figures import differing_figures, differing_times
from citewiki.llm.backends.builtin.sameness import has_unshared_name, have_same_topic
from citewiki.llm.backends.builtin.sourced_quote import SourcedQuote

_SIMILAR_OVERLAP = 0.6
_NEARLY_SAME_OVERLAP = 0.8
_NEARBY_WORDS = 2
_UNSPECIFIC_DIMENSIONS = ("share", "money", "time")
"""Almost anything is measured in these, so a shared unit does not show that the same thing is measured."""
_PREPOSITIONS_BEFORE_NAME = ("in", "at", "by", "from", "under")
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")
_OPPOSITES = """
    increase/decrease increase/reduce rise/fall rose/fell higher/lower high/low more/less more/fewer
    most/least larger/smaller largest/smallest longer/shorter longest/shortest faster/slower older/younger
    oldest/youngest better/worse best/worst before/after above/below first/last maximum/minimum won/lost
    win/lose positive/negative positive/mixed negative/mixed success/failure succeeded/failed passed/failed
    true/false accepted/rejected approved/rejected allowed/forbidden allowed/prohibited permitted/forbidden
    required/optional mandatory/optional enabled/disabled included/excluded public/private open/closed
    always/never north/south east/west northern/southern eastern/western left/right profit/loss alive/dead
"""


def _stems_of_pair(pair: str) -> frozenset[str]:
    return frozenset(stem(word, "en") for word in pair.split("/"))


@cache
def _opposite_stems() -> set[frozenset[str]]:
    """This is not made on import, since stemming loads the dictionary."""
    return {_stems_of_pair(pair) for pair in _OPPOSITES.split()}


def difference(one: SourcedQuote, other: SourcedQuote) -> str | None:
    """Return what the quotes disagree on: a "date", a "figure", a "name", the "statement", or None."""
    shared_count = len(one.wording & other.wording)
    sizes = (len(one.wording), len(other.wording))
    has_overlap = 2 * shared_count >= _SIMILAR_OVERLAP * sum(sizes)
    are_similar = has_overlap and (shared_count > 1 or one.wording == other.wording)
    one_contains_other = shared_count >= max(2, _NEARLY_SAME_OVERLAP * min(sizes))

    if are_similar and has_unshared_name(one, other) and has_unshared_name(other, one):
        return "name" if _differ_only_in_name(one, other) else None
    if are_similar or one_contains_other:
        has_other_date = _any_in_same_position(one, other, differing_times(one.passage, other.passage))
        has_other_figure = _any_in_same_position(one, other, differing_figures(one.passage, other.passage))
        if has_other_date and has_other_figure:
            return None  # Each figure may be true of its own time.
        if has_other_date:
            return "date"
        if has_other_figure:
            return "figure"
        # A negation and an opposite cancel each other out.
        if _one_negates_other(one, other, min_overlap=_NEARLY_SAME_OVERLAP) != _use_opposites(one, other):
            return "statement"
    if have_same_topic(one, other):
        return _difference_in_other_words(one, other)
    return None


def _difference_in_other_words(one: SourcedQuote, other: SourcedQuote) -> str | None:
    """Sources on one topic need to share only the word that says what is dated, counted or denied."""
    shared_stems = (one.wording & other.wording) - _name_stems(one, other)

    def share_nearby_word(value: Number | Date, other_value: Number | Date) -> bool:
        nearby_in_both = _nearby_stems(one.passage, value) & _nearby_stems(other.passage, other_value)
        return bool(shared_stems & nearby_in_both)

    time_pairs = list(differing_times(one.passage, other.passage))
    if any(share_nearby_word(time, other_time) for time, other_time in time_pairs):
        return "date"
    if not time_pairs:
        for figure, other_figure in differing_figures(one.passage, other.passage):
            unit = figure.unit
            has_same_unit = (
                unit and unit == other_figure.unit and unit.dimension not in _UNSPECIFIC_DIMENSIONS
            )
            if has_same_unit or share_nearby_word(figure, other_figure):
                return "figure"
    if len(shared_stems) > 1 and _one_negates_other(one, other, min_overlap=0):
        return "statement"
    return None


def _name_stems(one: SourcedQuote, other: SourcedQuote) -> set[str]:
    return {name.stem for name in (*one.names, *other.names)}


def _nearby_stems(passage: Passage, value: Number | Date) -> set[str]:
    """Return the stems of the nearest words on both sides that are neither names nor numbers."""
    names = set(names_in(passage))
    stems: set[str] = set()
    for side in (passage.words_before(value.start), passage.words_after(value.end)):
        words = [word for word in side if word.is_content and word.text.isalpha() and word not in names]
        stems.update(word.stem for word in words[:_NEARBY_WORDS])
    return stems


def _differ_only_in_name(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Recognise the same words with another place or agent: "… is made in Lyon", "… is made in Nantes"."""
    name_stems = _name_stems(one, other)
    if not (one.wording ^ other.wording) <= name_stems or len((one.wording & other.wording) - name_stems) < 2:
        return False
    if _any_in_same_position(one, other, differing_figures(one.passage, other.passage)):
        return False
    if any(differing_times(one.passage, other.passage)):
        return False

    shared_opening = []
    for word, other_word in zip(one.passage.words, other.passage.words, strict=False):
        if word.stem != other_word.stem:
            break
        shared_opening.append(word)
    stems = [word.stem for word in shared_opening if word not in one.names and word.stem != "the"]
    if not stems or stems[-1] not in _PREPOSITIONS_BEFORE_NAME:
        return False
    return any(word.is_content and word.text.islower() for word in shared_opening)


def _any_in_same_position(
    one: SourcedQuote, other: SourcedQuote, pairs: Iterable[tuple[Number | Date, Number | Date]]
) -> bool:
    """Return whether the two values of some pair open their quotes, or stand beside the same word."""
    for value, other_value in pairs:
        if max(value.start, other_value.start) <= len("As of "):
            return True
        if _stems_before(one.passage, value) & _stems_before(other.passage, other_value):
            return True
        if _stems_after(one.passage, value) & _stems_after(other.passage, other_value):
            return True
    return False


def _stems_before(passage: Passage, value: Number | Date) -> set[str]:
    """Return the stem of the nearest content word before the value, if there is one."""
    for word in passage.words_before(value.start):
        if word.is_content and not passage.in_date(word.start):
            return {word.stem}
    return set()


def _stems_after(passage: Passage, value: Number | Date) -> set[str]:
    return {word.stem for word in passage.words_after(value.end)[:_NEARBY_WORDS] if word.is_content}


def _one_negates_other(one: SourcedQuote, other: SourcedQuote, *, min_overlap: float) -> bool:
    """Return whether one quote denies what the other says, in words that otherwise overlap this much."""
    terms = terms_of(one.passage)
    other_terms = terms_of(other.passage)
    stems = {term.stem for term in terms}
    other_stems = {term.stem for term in other_terms}
    negated = {term.stem for term in terms if term.is_negated}
    other_negated = {term.stem for term in other_terms if term.is_negated}
    negated_once = negated ^ other_negated
    if len(negated) == len(other_negated) or not negated_once & stems & other_stems:
        return False

    # "does not run" and "fails to run" agree.
    negative_stems = _negative_stems_near(terms, negated_once) | _negative_stems_near(
        other_terms, negated_once
    )
    if negative_stems & (stems ^ other_stems):
        return False

    content = {term.stem for term in terms if term.is_content}
    other_content = {term.stem for term in other_terms if term.is_content}
    return 2 * len(content & other_content) >= min_overlap * (len(content) + len(other_content))


def _negative_stems_near(terms: Sequence[Term], stems: set[str]) -> set[str]:
    """Return the stems of the negative words, such as "fails", that stand near one of these stems."""
    negative_stems: set[str] = set()
    for index, term in enumerate(terms):
        if term.stem in stems:
            nearby_terms = terms[max(index - 3, 0) : index + 3]
            negative_stems.update(nearby.stem for nearby in nearby_terms if nearby.is_negative)
    return negative_stems


def _use_opposites(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Return whether the quotes differ in few words, and two of those are opposites."""
    stems = {word.stem for word in one.passage.words}
    other_stems = {word.stem for word in other.passage.words}
    differing_content = (stems ^ other_stems) & (one.wording | other.wording)
    if len(differing_content) > 2 + len(one.wording & other.wording) // 4:
        return False
    pairs = product(stems - other_stems, other_stems - stems)
    return any(_are_opposites(first, second) for first, second in pairs)


def _are_opposites(one: str, other: str) -> bool:
    if frozenset((one, other)) in _opposite_stems():
        return True
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) > 3 and any(longer == prefix + shorter for prefix in _NEGATIVE_PREFIXES)
