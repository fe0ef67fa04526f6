"""Decides what a page's statement and a quote say differently."""

from collections.abc import Iterable
from functools import cache
from itertools import product

from citewiki.grounding.reading.dates import Date
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.reading.words import stem
from citewiki.llm.backends.builtin.figures import differing_figures, differing_times
from citewiki.llm.backends.builtin.sole_difference import negates
from citewiki.llm.backends.builtin.sourced_quote import SourcedQuote
from citewiki.operations.adopt.sameness import has_unshared_name

_SIMILAR_OVERLAP = 0.6
_NEARLY_SAME_OVERLAP = 0.8
_NEARBY_WORDS = 2
_PREPOSITIONS_BEFORE_NAME = ("in", "at", "by", "from", "under")
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")
_OPPOSITES = """
    increase/decrease increase/reduce rise/fall rose/fell higher/lower high/low more/less more/fewer
    most/least larger/smaller largest/smallest longer/shorter longest/shortest faster/slower older/younger
    oldest/youngest better/worse best/worst before/after above/below first/last maximum/minimum won/lost
    win/lose positive/negative success/failure succeeded/failed passed/failed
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
        if negates(one.passage, other.passage) != _use_opposites(one, other):
            return "statement"
    return None


def _name_stems(one: SourcedQuote, other: SourcedQuote) -> set[str]:
    return {name.stem for name in (*one.names, *other.names)}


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
