"""A number must measure or count the same thing as it does in the evidence."""

from citewiki.grounding.reading.amounts import is_same
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.reading.words import Word
from citewiki.grounding.rules.numbers import prose_numbers
from citewiki.grounding.rules.trial import Trial

_RANGE_GAP = 6


def changed_unit(trial: Trial) -> str | None:
    """Doubt a measure that takes the place of another, as in "40 pecks" for "40 bushels".

    The rule for numbers converts between the units that it knows. This one needs no list of units.
    """
    if trial.is_translated:
        return None
    said_stems = {word.stem for word in trial.statement.words}
    for said in prose_numbers(trial):
        measure = _measure(said, trial.statement)
        places = [(given, passage) for given, passage in trial.given_numbers if is_same(given, said)]
        if measure is None or not places or any(said.unit and given.unit for given, _ in places):
            continue
        if _is_used_for_no_amount(measure, trial):
            continue
        given_measures = [_measure(given, passage) for given, passage in places]
        replaced = [word for word in given_measures if word and word.stem not in said_stems]
        if len(replaced) == len(places):
            return (
                f"the statement counts “{said.digits}” in “{measure.text}”, and the evidence in "
                f"“{replaced[0].text}”: use the evidence's unit"
            )
    return None


def borrowed_number(trial: Trial) -> str | None:
    """Doubt "12 MB" where the evidence has "10 MB", and has 12 only as a bare number, as in "rule 12"."""
    for said in prose_numbers(trial):
        if said.unit is None or said.is_comparison:
            continue
        same = [(given, passage) for given, passage in trial.given_numbers if is_same(given, said)]
        if not same or any(given.unit for given, _ in same):
            continue
        for rival, passage in trial.given_numbers:
            # In "3 to 5 km", the first number shares the unit of the second.
            shares_unit = any(
                place == passage and 0 < rival.start - given.end < _RANGE_GAP for given, place in same
            )
            if rival.unit == said.unit and not shares_unit and _is_left_over(rival, trial):
                return f"the evidence has “{rival.text}”, and “{said.digits}” only without that unit"
    return None


def _is_left_over(given: Number, trial: Trial) -> bool:
    return not any(is_same(given, said) for said in trial.statement.numbers)


def _is_used_for_no_amount(measure: Word, trial: Trial) -> bool:
    """Whether the evidence has the word, and not as the measure of one of its numbers."""
    for given, passage in trial.given_numbers:
        given_measure = _measure(given, passage)
        if given_measure and given_measure.stem == measure.stem:
            return False
    return measure.stem in trial.given_stems


def _measure(number: Number, passage: Passage) -> Word | None:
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
