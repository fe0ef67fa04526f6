"""What can be known of a statement with no language model."""

from typing import Literal

import regex

from citewiki.core.records.sources import Evidence
from citewiki.grounding.reading.passage import read
from citewiki.grounding.reading.words import letters
from citewiki.grounding.restatement import is_restated
from citewiki.grounding.rules import examine, negation
from citewiki.grounding.rules.code import altered_code_number
from citewiki.grounding.rules.dates import has_unused_date, unfounded_date
from citewiki.grounding.rules.numbers import mismatches
from citewiki.grounding.rules.swaps import swapped_number
from citewiki.grounding.rules.trial import Trial
from citewiki.text.sentences import split_sentences

Outcome = Literal["supported", "refuted", "unverified"]

NEEDS_A_JUDGE = "the evidence does not say this in the same words, and only a judge can tell if it follows"

_ACCORDING_TO = regex.compile(r"According to (?P<who>[^,(]+?)(?: \(\d{4}\))?, ")


def verdict_without_judge(
    text: str, evidence: tuple[Evidence, ...], *, is_attributed: bool = False
) -> tuple[Outcome, str]:
    """Return the verdict on a statement of fact, and the reason for it.

    A statement is refuted if the evidence gives another figure for the same thing, or negates it in the
    same words. It is supported if each of its sentences restates one of the evidence.
    """
    trial = Trial(text, evidence)
    if reason := _contradiction(trial):
        return "refuted", reason
    if finding := examine(text, evidence, is_attributed=is_attributed):
        return "unverified", finding.reason
    if _is_whole_quote(trial) or _restates_evidence(trial):
        return "supported", "the evidence says the same"
    return "unverified", NEEDS_A_JUDGE


def _contradiction(trial: Trial) -> str | None:
    """Return how the evidence says otherwise. Evidence that is merely silent contradicts nothing."""
    if trial.is_verbatim:
        return None
    if has_unused_date(trial) and (reason := unfounded_date(trial)):
        return reason
    for mismatch in mismatches(trial):
        if mismatch.has_rival:
            return mismatch.reason
    for rule in (
        swapped_number,
        altered_code_number,
        negation.added_negation,
        negation.dropped_negation,
        negation.reworded_negation,
    ):
        if reason := rule(trial):
            return reason
    return None


def _is_whole_quote(trial: Trial) -> bool:
    said = read(trial.text).text
    return any(said == read(cited.quote.text).text and not cited.quote.before for cited in trial.evidence)


def _restates_evidence(trial: Trial) -> bool:
    for code in trial.code_blocks:
        if not any(" ".join(code.split()) in " ".join(cited.quote.text.split()) for cited in trial.evidence):
            return False
    statement = trial.statement
    for sentence in split_sentences(statement.text, statement.language):
        if not any(_restates(sentence, statement.language, cited) for cited in trial.evidence):
            return False
    return True


def _restates(sentence: str, language: str, cited: Evidence) -> bool:
    if is_restated(read(sentence, language), cited.quote):
        return True
    found = _ACCORDING_TO.match(sentence)
    if found is None or letters(found["who"]) not in _names_of_source(cited):
        return False
    return is_restated(read(sentence[found.end() :], language), cited.quote)


def _names_of_source(cited: Evidence) -> set[str]:
    source, speaker = cited.metadata, cited.quote.place.speaker
    people = [speaker] if speaker else list(source.authors)
    surnames = [person.split()[-1] for person in people if person.strip()]
    return {
        letters(name) for name in (source.title, source.label, *source.aliases, *people, *surnames) if name
    }
