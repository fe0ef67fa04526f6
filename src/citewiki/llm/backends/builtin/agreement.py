"""Decides whether two quotes of a known conflict give the same answer."""

from collections.abc import Callable, Collection

from citewiki.grounding.reading.passage import Passage
from citewiki.llm.backends.builtin.figures import (
    differing_figures,
    differing_times,
    unshared_figures,
    unshared_time_positions,
)
from citewiki.llm.backends.builtin.sole_difference import negates, sole_difference
from citewiki.llm.backends.builtin.sourced_quote import SourcedQuote
from citewiki.text.names import folded_words


def give_same_answer(one: SourcedQuote, other: SourcedQuote, rival: SourcedQuote) -> bool:
    """Return whether the two quotes share what sets each of them apart from the rival."""
    if folded_words(one.quote["text"]) == folded_words(other.quote["text"]):
        return True
    if sole_difference(one.passage, other.passage) or negates(one.passage, other.passage):
        return False
    denials = [negates(one.passage, rival.passage), negates(other.passage, rival.passage)]
    if any(denials):
        # A denial leaves two answers, so whatever differs from one is the other.
        return all(denials)
    for find_unshared in (unshared_figures, unshared_time_positions):
        agree = _agree_on_values(find_unshared, one.passage, other.passage, rival.passage)
        if agree is not None:
            return agree
    names = _unshared_names(one, rival)
    other_names = _unshared_names(other, rival)
    return bool(names and other_names) and (names <= other_names or other_names <= names)


def visibly_differ(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Return whether two quotes on one question have different figures, dates or names, or one denies it."""
    if any(differing_figures(one.passage, other.passage)) or any(differing_times(one.passage, other.passage)):
        return 2 * len(one.wording & other.wording) > min(len(one.wording), len(other.wording))
    name_stems = {name.stem for name in (*one.names, *other.names)}
    have_other_names = bool(_unshared_names(one, other) and _unshared_names(other, one))
    differ_only_in_names = have_other_names and (one.wording ^ other.wording) <= name_stems
    return differ_only_in_names or negates(one.passage, other.passage)


def repeats(one: SourcedQuote, other: SourcedQuote) -> bool:
    """Return whether the first quote has all the words and values of the other, and few more."""
    if not other.wording <= one.wording or len(one.wording) > 2 * len(other.wording):
        return False
    for find_unshared in (unshared_figures, unshared_time_positions):
        if find_unshared(one.passage, other.passage) or find_unshared(other.passage, one.passage):
            return False
    return not negates(one.passage, other.passage, min_overlap=0)


def _agree_on_values(
    find_unshared: Callable[[Passage, Passage], Collection[object]],
    one: Passage,
    other: Passage,
    rival: Passage,
) -> bool | None:
    """Return whether one passage repeats all the values in which the other departs from the rival.

    The result is None if neither departs from the rival in this kind of value.
    """
    departures = find_unshared(one, rival)
    other_departures = find_unshared(other, rival)
    if not departures and not other_departures:
        return None
    if not departures or not other_departures:
        return False
    only_in_one = find_unshared(one, other)
    only_in_other = find_unshared(other, one)
    other_repeats_all = not any(value in only_in_one for value in departures)
    one_repeats_all = not any(value in only_in_other for value in other_departures)
    return other_repeats_all or one_repeats_all


def _unshared_names(quote: SourcedQuote, rival: SourcedQuote) -> set[str]:
    return {name.stem for name in quote.names} - rival.wording
