"""A date must be one that the evidence gives, in whatever order and language."""

from itertools import product

from citewiki.grounding.reading.dates import Date, Day
from citewiki.grounding.rules.passage_check import PassageCheck

_MAX_LISTED_DATES = 4


def unfounded_date(check: PassageCheck) -> str | None:
    """Report the first date of the statement that the evidence does not support."""
    for stated in check.statement.dates:
        if check.is_in_formula(stated.start) or _is_given_as_a_word(stated, check):
            continue
        if any(supports_date(given, stated) for given in check.given_dates):
            continue
        reason = f"the date “{stated.text}” is not in the evidence"
        if check.given_dates:
            listed = dict.fromkeys(given.text for given in check.given_dates[:_MAX_LISTED_DATES])
            reason += f", which has {', '.join(listed)}"
        return reason
    return None


def has_unused_date(check: PassageCheck) -> bool:
    """Return whether the evidence has a date that the statement does not give."""
    for given in check.given_dates:
        if not any(supports_date(given, stated) for stated in check.statement.dates):
            return True
    return False


def supports_date(given: Date, stated: Date) -> bool:
    """Return whether some reading of the given date fits some reading of the stated one."""
    for given_day, stated_day in product(given.readings, stated.readings):
        if _supports_day(given_day, stated_day, stated.bound):
            return True
    return False


def _supports_day(given: Day, stated: Day, bound: str) -> bool:
    """Return whether the given day is the stated one, or lies on the stated side of it.

    The year is left to the rule for numbers if the evidence's date lacks one, or if it is a bound.
    """
    if given.year and stated.year and given.year != stated.year:
        return bound != "exactly" and (given.year > stated.year) == (bound == "above")
    stated_in_year = (stated.month, stated.day)
    given_in_year = (given.month, given.day if stated.day else 0)
    if given_in_year == stated_in_year:
        return True
    if bound == "above":
        return given_in_year > stated_in_year
    return bound != "exactly" and given_in_year < stated_in_year


def _is_given_as_a_word(date: Date, check: PassageCheck) -> bool:
    """A month's name with no day or year may be a person's name, or stand where no date was recognised."""
    if not date.text.isalpha():
        return False
    for passage in check.given_texts:
        given_words = [word.text for word in passage.words]
        if date.text in given_words:
            return True
    return False
