"""Decides whether two sentences have the same words, but for one figure, one date or one negation."""

from collections.abc import Sequence

from citewiki.grounding.reading.dates import Date
from citewiki.grounding.reading.negatives import Term, terms_of
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.llm.backends.builtin.figures import differing_figures, differing_times
from citewiki.llm.backends.builtin.lexicon import is_countable_noun
from citewiki.text.patterns import lazy_compile

_VALUE = "#"
_BEFORE_STATED_VERSION = lazy_compile(r"\b(?:requires?|needs?|at least|is|are) (?:\S+ ){0,2}$")
"""After these words a version is what the sentence says, and not the thing that it speaks of."""
_MAX_START_OF_OPENING_DATE = len("As of ")


def sole_difference(one: Passage, other: Passage) -> str | None:
    """Return "figure", "date" or "statement" (a negation), or None if nothing or more than that differs."""
    if _wording(one) != _wording(other):
        return None
    changed_values = []
    for value, other_value in zip(_values(one), _values(other), strict=False):
        if _text_of(value, one) != _text_of(other_value, other):
            changed_values.append((value, other_value))
    if _negation_count(one) != _negation_count(other):
        is_one_negation = abs(_negation_count(one) - _negation_count(other)) == 1
        return "statement" if is_one_negation and not changed_values else None

    time_pairs = list(differing_times(one, other))
    figure_pairs = list(differing_figures(one, other))
    differing = [pair for pair in changed_values if pair in time_pairs or pair in figure_pairs]
    if len(differing) != 1:
        return None
    value, other_value = differing[0]
    if {value.bound, other_value.bound} - {"about", "exactly"} and value.bound != other_value.bound:
        return None
    if isinstance(value, Number) and value.form != "year":
        return None if is_label(value, one) else "figure"
    # In "In 2030 it sold 400", the year only says when the figure holds.
    dates_a_figure = value.start <= _MAX_START_OF_OPENING_DATE and len(_values(one)) > 1
    return None if dates_a_figure else "date"


def is_label(number: Number, passage: Passage) -> bool:
    """Return whether a number names a thing, as in "Orbit 2", "room 12" and "[7]", and measures nothing."""
    if number.unit or number.bound != "exactly" or passage.in_date(number.start):
        return False
    text_before = passage.text[max(0, number.start - 40) : number.start]
    if text_before.endswith(("[", "(", "^", "#")):
        return True
    if _BEFORE_STATED_VERSION.search(text_before):
        return False
    preceding = passage.words_before(number.start)
    if number.form == "version":
        return True
    if not preceding or passage.text[preceding[0].end : number.start] not in (" ", "-"):
        return False
    word = preceding[0]
    is_name = word.text[0].isupper() and passage.language != "de"
    following = passage.words_after(number.end)
    counts_something = bool(following) and following[0].is_content and following[0].text.endswith("s")
    is_noun = passage.language == "en" and is_countable_noun(word.text)
    follows_subject = len(preceding) > 1 and (preceding[1].text.istitle() or preceding[1].text.endswith("s"))
    # In "Tickets cost 5 dinars", the word before the number is the verb.
    is_verb = counts_something and follows_subject and preceding[1].is_content
    return word.is_content and (is_name or (is_noun and not is_verb))


def negates(one: Passage, other: Passage, *, min_overlap: float = 0.8) -> bool:
    """Return whether one passage denies what the other says, in words that otherwise overlap this much."""
    terms = terms_of(one)
    other_terms = terms_of(other)
    stems = {term.stem for term in terms}
    other_stems = {term.stem for term in other_terms}
    negated = {term.stem for term in terms if term.is_negated}
    other_negated = {term.stem for term in other_terms if term.is_negated}
    negated_once = negated ^ other_negated
    if len(negated) == len(other_negated) or not negated_once & stems & other_stems:
        return False

    # "does not run" and "fails to run" agree.
    negative_stems = _negative_stems_near(terms, negated_once)
    negative_stems |= _negative_stems_near(other_terms, negated_once)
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


def _values(passage: Passage) -> list[Number | Date]:
    """Return the passage's dates and figures in their order."""
    values: list[Number | Date] = list(passage.dates)
    for number in passage.numbers:
        if number.form != "embedded" and not passage.in_date(number.end - 1):
            values.append(number)
    return sorted(values, key=lambda value: value.start)


def _text_of(value: Number | Date, passage: Passage) -> str:
    return passage.text[value.start : value.end].casefold()


def _wording(passage: Passage) -> list[str]:
    """Return the stems in their order, without negators, and with one placeholder for each value."""
    values = _values(passage)
    stems = []
    previous_value = None
    for term in terms_of(passage):
        value = next((value for value in values if value.start < term.end and term.start < value.end), None)
        if term.start == term.end or (value and value is previous_value):
            continue
        previous_value = value
        if value is None:
            stems.append(term.stem)
            continue
        is_time = isinstance(value, Date) or value.form == "year"
        if is_time and stems and stems[-1] in ("in", "on"):
            stems.pop()
        stems.append(_VALUE)
    return stems


def _negation_count(passage: Passage) -> int:
    return sum(term.is_negated for term in terms_of(passage))
