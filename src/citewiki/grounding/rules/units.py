"""A number must measure or count the same thing as it does in the evidence."""

from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.reading.words import Word
from citewiki.grounding.rules.numbers import prose_numbers
from citewiki.grounding.rules.passage_check import GivenNumber, PassageCheck

_RANGE_GAP = 6
"""Two numbers with fewer characters than this between them may be the ends of a range."""


def changed_unit(check: PassageCheck) -> str | None:
    """Doubt a measure that takes the place of another, as in "40 pecks" for "40 bushels".

    The rule for numbers converts between the units that it knows. This one needs no list of units.
    """
    if check.is_translated:
        return None
    stated_stems = {word.stem for word in check.statement.words}
    for stated in prose_numbers(check):
        measure = _measure_word(stated, check.statement)
        occurrences = check.find_given(stated)
        if measure is None or not occurrences:
            continue
        has_known_units = stated.unit and any(given.number.unit for given in occurrences)
        if has_known_units or _is_given_without_amount(measure, check):
            continue
        given_measures = [_measure_word(given.number, given.passage) for given in occurrences]
        replaced_measures = [word for word in given_measures if word and word.stem not in stated_stems]
        if len(replaced_measures) == len(occurrences):
            return (
                f"the statement counts “{stated.digits}” in “{measure.text}”, and the evidence in "
                f"“{replaced_measures[0].text}”: use the evidence's unit"
            )
    return None


def borrowed_number(check: PassageCheck) -> str | None:
    """Doubt "12 MB" where the evidence has "10 MB", and has 12 only as a bare number, as in "rule 12"."""
    for stated in prose_numbers(check):
        if stated.unit is None or stated.is_comparison:
            continue
        occurrences = check.find_given(stated)
        if not occurrences or any(given.number.unit for given in occurrences):
            continue
        for other in check.given_numbers:
            if other.number.unit != stated.unit or check.is_stated(other.number):
                continue
            # In "3 to 5 km", the first number shares the unit of the second.
            if not any(_form_a_range(given, other) for given in occurrences):
                return f"the evidence has “{other.number.text}”, and “{stated.digits}” only without that unit"
    return None


def _form_a_range(first: GivenNumber, second: GivenNumber) -> bool:
    return first.passage == second.passage and 0 < second.number.start - first.number.end < _RANGE_GAP


def _is_given_without_amount(measure: Word, check: PassageCheck) -> bool:
    """Return whether the evidence has the word, but not as the measure of one of its numbers."""
    for given in check.given_numbers:
        given_measure = _measure_word(given.number, given.passage)
        if given_measure and given_measure.stem == measure.stem:
            return False
    return measure.stem in check.given_stems


def _measure_word(number: Number, passage: Passage) -> Word | None:
    """Return the word that says what an amount measures: its unit, or else the word after it."""
    if number.form not in ("amount", "spelled") or number.values[0] == 1:
        return None
    if number.unit:
        words = [word for word in passage.words_before(number.end) if word.start >= number.start]
    else:
        words = passage.words_after(number.end)[:1]
        if words and passage.text[number.end : words[0].start] not in (" ", "-"):
            return None
    if words and words[0].is_content and words[0].text.isalpha():
        return words[0]
    return None
