"""A statement may not negate what the evidence affirms in the same words, or the reverse.

Only a plain case is stopped: the same words stand around the place in both texts, and the other text
has no further negative word that could do the same job ("fails to ship" for "does not ship").
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citewiki.grounding.reading.negatives import Term, is_negative, terms_of
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.rules.passage_check import PassageCheck
from citewiki.text.frequency import zipf
from citewiki.text.patterns import lazy_compile

_CONTEXT_TERMS = 12
"""The number of terms on each side of a negated term that are compared."""
_NEARBY_TERMS = 2
_EVERYDAY_ZIPF = 5.0
_NEGATIVE_PRONOUN = lazy_compile(r"(?i)(?:nothing|nobody|none)\b")
"""What follows one of these is not the thing that is denied."""
_REST_OF_QUESTION = lazy_compile(r"(?:[^.!?。？]|\.(?=\w))*[?？]")


@dataclass(frozen=True, slots=True)
class _Parallel:
    """A place in another text that has the same term among the same words."""

    passage: Passage
    index: int
    length: int
    """The number of terms in a row around it that are the same in both texts."""

    @property
    def term(self) -> Term:
        return terms_of(self.passage)[self.index]


def added_negation(check: PassageCheck) -> str | None:
    """Doubt a statement that negates what the evidence affirms in the same words."""
    if _has_negative_lead_in(check):
        return None
    statement = check.statement
    phrase = _find_one_sided_negation(
        statement, other_side=_untranslated_quotes(check), same_side=[statement]
    )
    if phrase is None:
        return None
    return f"the statement says “{phrase}”, but the evidence has no such negation"


def dropped_negation(check: PassageCheck) -> str | None:
    """Doubt a statement that affirms what the evidence negates in the same words."""
    quotes = _untranslated_quotes(check)
    for quote in quotes:
        phrase = _find_one_sided_negation(quote, other_side=[check.statement], same_side=quotes)
        if phrase is not None:
            return f"the evidence says “{phrase}”, and the statement drops that negation"
    return None


def reworded_negation(check: PassageCheck) -> str | None:
    """Doubt the quote's words in another order, as in a passive, with a negation on only one side."""
    quotes = _untranslated_quotes(check)
    if len(check.quotes) != 1 or not quotes or _has_negative_lead_in(check):
        return None
    stated_terms = terms_of(check.statement)
    given_terms = terms_of(quotes[0])
    stated_stems = set(_content_stems(stated_terms))
    if len(stated_stems) < 2 or stated_stems != set(_content_stems(given_terms)):
        return None
    if any(term.is_negative for term in (*stated_terms, *given_terms)):
        return None
    if any(term.is_negated for term in stated_terms) == any(term.is_negated for term in given_terms):
        return None
    return "the statement negates what the evidence affirms, or affirms what it negates"


def unfounded_negation(check: PassageCheck) -> str | None:
    """Doubt a denial of something that the evidence neither denies nor mentions."""
    if check.is_translated or _has_negative_lead_in(check):
        return None
    statement = check.statement
    terms = terms_of(statement)
    for index, term in enumerate(terms):
        if not term.is_negated or check.is_in_formula(term.start) or _is_in_question(term, statement):
            continue
        denied = [later for later in _rest_of_phrase(terms, index) if later.is_content][:_NEARBY_TERMS]
        if not denied:
            continue
        start = terms[index - 1].end if index else 0
        phrase = statement.text[start : denied[-1].end].strip(" ,.;:`|—")
        if not _evidence_has_negation(check) or _denies_something_new(phrase, denied, check):
            return f"the statement says “{phrase}”, but the evidence denies no such thing"
    return None


def _evidence_has_negation(check: PassageCheck) -> bool:
    return any(_negations(terms_of(quote)) for quote in check.quotes)


def _denies_something_new(phrase: str, denied: list[Term], check: PassageCheck) -> bool:
    """Return whether the evidence lacks the first denied word. Everyday words may be a paraphrase."""
    if _NEGATIVE_PRONOUN.match(phrase):
        return False
    statement = check.statement
    for term in denied:
        is_everyday = zipf(statement.text[term.start : term.end], statement.language) >= _EVERYDAY_ZIPF
        if not is_everyday:
            return term.stem not in check.given_stems
    return False


def _is_in_question(term: Term, passage: Passage) -> bool:
    """Return whether the term stands in a question, which neither affirms nor denies."""
    return bool(_REST_OF_QUESTION.match(passage.text, term.end))


def _untranslated_quotes(check: PassageCheck) -> list[Passage]:
    return [quote for quote in check.quotes if quote.language == check.statement.language]


def _has_negative_lead_in(check: PassageCheck) -> bool:
    """Return whether a quote is negated from outside, as under "Tools must not:" or "Non-goals"."""
    lead_ins: list[str] = []
    for cited in check.evidence:
        quote = cited.quote
        if quote.mark == "rejected":
            return True
        if quote.kind in ("item", "table") or quote.before.endswith(":"):
            lead_ins.append(quote.before)
        lead_ins += quote.headings[-1:]
    words = " ".join(lead_ins).replace("-", " ").split()
    return any(is_negative(word, check.statement.language) for word in words)


def _find_one_sided_negation(
    passage: Passage, *, other_side: list[Passage], same_side: list[Passage]
) -> str | None:
    """Return the words around the first negation in the passage that the other side affirms.

    One side is the statement, and the other is its quotes. `same_side` includes the passage itself.
    """
    terms = terms_of(passage)
    for index, term in enumerate(terms):
        if not term.is_negated or _is_in_question(term, passage):
            continue
        parallels = []
        for parallel in _find_parallels(passage, index, other_side):
            if not _is_in_question(parallel.term, parallel.passage):
                parallels.append(parallel)
        if not parallels:
            continue
        best_length = max(parallel.length for parallel in parallels)
        best_parallels = [parallel for parallel in parallels if parallel.length == best_length]
        if not any(_is_consistent(parallel, passage, same_side) for parallel in best_parallels):
            start = terms[index - 1].start if index else 0
            last_term = terms[min(index + 1, len(terms) - 1)]
            return passage.text[start : last_term.end]
    return None


def _is_consistent(parallel: _Parallel, passage: Passage, same_side: list[Passage]) -> bool:
    """Return whether the parallel is negative too, or fits a place that the passage's side affirms."""
    if parallel.term.is_negated:
        return True
    clause = [term for term in terms_of(parallel.passage) if term.clause == parallel.term.clause]
    if _negations(clause) - _negations(terms_of(passage)):
        return True
    for other_place in _find_parallels(parallel.passage, parallel.index, same_side):
        if not other_place.term.is_negated and other_place.length >= parallel.length:
            return True
    return False


def _negations(terms: Sequence[Term]) -> set[str]:
    """Return the negated terms in the form "not ship", and the negative ones, such as "fail"."""
    negated = {f"not {term.stem}" for term in terms if term.is_negated}
    negative = {term.stem for term in terms if term.is_negative}
    return negated | negative


def _find_parallels(passage: Passage, index: int, others: list[Passage]) -> Iterator[_Parallel]:
    """Yield the places in the other texts that have the passage's term at `index` among the same words."""
    terms = terms_of(passage)
    preceding = _preceding_terms(terms, index)
    following = _rest_of_phrase(terms, index)
    for other in others:
        other_terms = terms_of(other)
        for other_index, other_term in enumerate(other_terms):
            if other_term.stem != terms[index].stem:
                continue
            other_following = _rest_of_phrase(other_terms, other_index)
            shared_before = _common_prefix(preceding, _preceding_terms(other_terms, other_index))
            shared_after = _common_prefix(following, other_following)
            is_close = _share_enough(shared_before, shared_after, passage.language)
            if is_close and _continue_alike(following, other_following):
                yield _Parallel(other, other_index, length=len(shared_before) + len(shared_after))


def _share_enough(shared_before: Sequence[Term], shared_after: Sequence[Term], language: str) -> bool:
    """Return whether the shared terms are too many, and have too much content, to be chance."""
    if language == "zh":
        min_length = 4
    elif shared_before:
        min_length = 2
    else:
        min_length = 3
    shared = [*shared_before, *shared_after]
    return len(shared) >= min_length and len(_content_stems(shared)) >= min(2, len(shared) - 1)


def _preceding_terms(terms: Sequence[Term], index: int) -> Sequence[Term]:
    """Return the terms before the index, the nearest first."""
    return terms[max(0, index - _CONTEXT_TERMS) : index][::-1]


def _rest_of_phrase(terms: Sequence[Term], index: int) -> Sequence[Term]:
    """Return the term at the index, and those after it in the same phrase."""
    return [term for term in terms[index : index + _CONTEXT_TERMS] if term.phrase == terms[index].phrase]


def _common_prefix(terms: Sequence[Term], other_terms: Sequence[Term]) -> Sequence[Term]:
    prefix = []
    for term, other_term in zip(terms, other_terms, strict=False):
        if term.stem != other_term.stem:
            break
        prefix.append(term)
    return prefix


def _continue_alike(phrase: Sequence[Term], other_phrase: Sequence[Term]) -> bool:
    """Return whether two phrases say the same after their first term.

    "does not run on Windows" and "runs on Linux" do not, and may both be true.
    """
    stems = _content_stems(phrase[1:])
    other_stems = _content_stems(other_phrase[1:])
    if not stems or not other_stems:
        return stems == other_stems or len(_common_prefix(phrase, other_phrase)) > 1
    return stems[0] in other_stems[:_NEARBY_TERMS] and _nearby_numbers(stems) == _nearby_numbers(other_stems)


def _content_stems(terms: Sequence[Term]) -> list[str]:
    return [term.stem for term in terms if term.is_content]


def _nearby_numbers(stems: list[str]) -> list[str]:
    return [stem for stem in stems[:_NEARBY_TERMS] if stem[0].isdigit()]
