"""A date must be one that the evidence gives, in whatever order and language."""

from citewiki.grounding.reading.dates import Date, Day
from citewiki.grounding.rules.trial import Trial


def unfounded_date(trial: Trial) -> str | None:
    given = trial.given_dates
    for date in trial.statement.dates:
        if trial.is_in_formula(date.start) or _is_name(date, trial):
            continue
        if not any(supports_date(other, date) for other in given):
            reason = f"the date “{date.text}” is not in the evidence"
            if given:
                reason += ", which has " + ", ".join(dict.fromkeys(other.text for other in given[:4]))
            return reason
    return None


def has_unused_date(trial: Trial) -> bool:
    """Whether the evidence has a date that the statement does not give."""
    for given in trial.given_dates:
        if not any(supports_date(given, said) for said in trial.statement.dates):
            return True
    return False


def supports_date(given: Date, said: Date) -> bool:
    return any(_fits(day, claimed, said) for day in given.readings for claimed in said.readings)


def _fits(given: Day, claimed: Day, said: Date) -> bool:
    """The year is left to the rule for numbers if the evidence's date lacks one, or if it is a bound."""
    if given.year and claimed.year and given.year != claimed.year:
        return said.bound != "exactly" and (given.year > claimed.year) == (said.bound == "above")
    ours, theirs = (claimed.month, claimed.day), (given.month, given.day if claimed.day else 0)
    if ours == theirs:
        return True
    if said.bound == "above":
        return theirs > ours
    return said.bound != "exactly" and theirs < ours


def _is_name(date: Date, trial: Trial) -> bool:
    """A month's name with no day or year may be a person's, or stand where no date was seen."""
    return date.text.isalpha() and any(
        word.text == date.text for passage in trial.grounds for word in passage.words
    )
