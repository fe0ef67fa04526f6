"""A statement may not negate what the evidence affirms in the same words, or the reverse.

Only a plain case is stopped: the same words stand around the place in both texts, and the other text
has no negative word to spare that could do the same job ("fails to ship" for "does not ship").
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from citewiki.grounding.reading.negatives import Term, is_negative, terms_of
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.rules.trial import Trial
from citewiki.text.frequency import zipf

_REACH = 12
_NEARBY = 2
_EVERYDAY_ZIPF = 5.0
_NEGATIVE_PRONOUN = regex.compile(r"(?i)(?:nothing|nobody|none)\b")
"""What follows one of these is not the thing that is denied."""
_REST_OF_QUESTION = regex.compile(r"(?:[^.!?。？]|\.(?=\w))*[?？]")


@dataclass(frozen=True, slots=True)
class _Echo:
    """A word of another text, and how many words in a row around it are the same."""

    passage: Passage
    index: int
    length: int

    @property
    def term(self) -> Term:
        return terms_of(self.passage)[self.index]


def added_negation(trial: Trial) -> str | None:
    if _follows_negative_lead(trial):
        return None
    for phrase in _negated_only_in(trial.statement, _comparable(trial), [trial.statement]):
        return f"the statement says “{phrase}”, but the evidence has no such negation"
    return None


def dropped_negation(trial: Trial) -> str | None:
    quotes = _comparable(trial)
    for quote in quotes:
        for phrase in _negated_only_in(quote, [trial.statement], quotes):
            return f"the evidence says “{phrase}”, and the statement drops that negation"
    return None


def reworded_negation(trial: Trial) -> str | None:
    """The same words in another order, as in a passive, with a negation on one side alone."""
    quotes = _comparable(trial)
    if len(trial.quotes) != 1 or not quotes or _follows_negative_lead(trial):
        return None
    ours, theirs = terms_of(trial.statement), terms_of(quotes[0])
    words, others = ({term.stem for term in side if term.is_content} for side in (ours, theirs))
    negated = [any(term.is_negated for term in side) for side in (ours, theirs)]
    is_plain = not any(term.is_negative for term in (*ours, *theirs))
    if words == others and len(words) > 1 and is_plain and negated[0] != negated[1]:
        return "the statement negates what the evidence affirms, or affirms what it negates"
    return None


def unfounded_negation(trial: Trial) -> str | None:
    """Doubt a denial of something that the evidence neither denies nor mentions."""
    if trial.is_translated or _follows_negative_lead(trial):
        return None
    statement = trial.statement
    terms = terms_of(statement)
    for index, term in enumerate(terms):
        if not term.is_negated or trial.is_in_formula(term.start) or _is_asked(term, statement):
            continue
        denied = [word for word in _sequel(terms, index) if word.is_content][:_NEARBY]
        if not denied:
            continue
        phrase = statement.text[terms[index - 1].end if index else 0 : denied[-1].end].strip(" ,.;:`|—")
        if not _has_negative_word(trial) or _denies_something_new(phrase, denied, trial):
            return f"the statement says “{phrase}”, but the evidence denies no such thing"
    return None


def _has_negative_word(trial: Trial) -> bool:
    return any(term.is_negated or term.is_negative for quote in trial.quotes for term in terms_of(quote))


def _denies_something_new(phrase: str, denied: list[Term], trial: Trial) -> bool:
    """Whether the evidence lacks the first denied word, everyday words aside, which may be a paraphrase."""
    if _NEGATIVE_PRONOUN.match(phrase):
        return False
    statement = trial.statement
    for term in denied:
        is_everyday = zipf(statement.text[term.start : term.end], statement.language) >= _EVERYDAY_ZIPF
        if not is_everyday:
            return term.stem not in trial.given_stems
    return False


def _is_asked(term: Term, passage: Passage) -> bool:
    """Whether the term stands in a question, which neither affirms nor denies."""
    return bool(_REST_OF_QUESTION.match(passage.text, term.end))


def _comparable(trial: Trial) -> list[Passage]:
    return [quote for quote in trial.quotes if quote.language == trial.statement.language]


def _follows_negative_lead(trial: Trial) -> bool:
    """An item under "Tools must not:" or "Non-goals" is negated from outside."""
    quotes = [cited.quote for cited in trial.evidence]
    leads = [
        quote.before for quote in quotes if quote.kind in ("item", "table") or quote.before.endswith(":")
    ]
    leads += [heading for quote in quotes for heading in quote.headings[-1:]]
    return any(quote.mark == "rejected" for quote in quotes) or any(
        is_negative(word, trial.statement.language)
        for lead in leads
        for word in lead.replace("-", " ").split()
    )


def _negated_only_in(text: Passage, others: list[Passage], same_side: list[Passage]) -> Iterator[str]:
    terms = terms_of(text)
    for index, term in enumerate(terms):
        echoes = list(_echoes(text, index, others)) if term.is_negated else []
        echoes = [echo for echo in echoes if not _is_asked(echo.term, echo.passage)]
        if _is_asked(term, text):
            continue
        longest = max((echo.length for echo in echoes), default=0)
        closest = [echo for echo in echoes if echo.length == longest]
        if closest and not any(_agrees(echo, text, same_side) for echo in closest):
            yield text.text[terms[index - 1].start if index else 0 : terms[index : index + 2][-1].end]


def _agrees(echo: _Echo, text: Passage, same_side: list[Passage]) -> bool:
    """Whether the echo is negative too, or matches another place where `text`'s side affirms it."""
    spare = _negatives([t for t in terms_of(echo.passage) if t.clause == echo.term.clause])
    return (
        echo.term.is_negated
        or bool(spare - _negatives(terms_of(text)))
        or any(
            not again.term.is_negated and again.length >= echo.length
            for again in _echoes(echo.passage, echo.index, same_side)
        )
    )


def _negatives(terms: Sequence[Term]) -> set[tuple[str, bool]]:
    negated = {(term.stem, True) for term in terms if term.is_negated}
    return negated | {(term.stem, False) for term in terms if term.is_negative}


def _echoes(text: Passage, index: int, others: list[Passage]) -> Iterator[_Echo]:
    ours = terms_of(text)
    for other in others:
        theirs = terms_of(other)
        for position in (position for position, term in enumerate(theirs) if term.stem == ours[index].stem):
            before = _common(_leading(ours, index), _leading(theirs, position))
            sequels = _sequel(ours, index), _sequel(theirs, position)
            run = [*before, *_common(*sequels)]
            needed = 4 if text.language == "zh" else 2 if before else 3
            is_telling = len(run) >= needed and sum(term.is_content for term in run) >= min(2, len(run) - 1)
            if is_telling and _go_on_alike(*sequels):
                yield _Echo(other, position, len(run))


def _leading(terms: Sequence[Term], index: int) -> Sequence[Term]:
    return terms[max(0, index - _REACH) : index][::-1]


def _sequel(terms: Sequence[Term], index: int) -> Sequence[Term]:
    return [term for term in terms[index : index + _REACH] if term.phrase == terms[index].phrase]


def _common(ours: Sequence[Term], theirs: Sequence[Term]) -> Sequence[Term]:
    differing = (index for index, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a.stem != b.stem)
    return ours[: next(differing, min(len(ours), len(theirs)))]


def _go_on_alike(ours: Sequence[Term], theirs: Sequence[Term]) -> bool:
    """Not so for "does not run on Windows" and "runs on Linux", which may both be true."""
    first, second = ([term.stem for term in side[1:] if term.is_content] for side in (ours, theirs))
    if not first or not second:
        return first == second or len(_common(ours, theirs)) > 1
    return first[0] in second[:_NEARBY] and _figures(first) == _figures(second)


def _figures(stems: list[str]) -> list[str]:
    return [stem for stem in stems[:2] if stem[0].isdigit()]
