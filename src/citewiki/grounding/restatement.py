"""Decides whether a sentence only restates a sentence of the evidence, which needs no judge.

A restatement has the evidence's words in their order. It may write a figure another way, and in English
it may leave out a part that stands on its own, if that part neither denies nor qualifies the rest.
"""

from functools import cache
from itertools import pairwise

from citewiki.core.records.sources import Quote
from citewiki.grounding.qualifiers import affirmed_sentences, has_qualifier
from citewiki.grounding.reading.amounts import is_same, satisfies
from citewiki.grounding.reading.dates import Date
from citewiki.grounding.reading.irregular import BASE_FORMS
from citewiki.grounding.reading.negatives import is_negative
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.reading.tokens import Token, tokens_of
from citewiki.text.patterns import lazy_compile

_AUXILIARIES = frozenset(
    {"is", "are", "was", "were", "has", "have", "had", "does", "do", "did", "can", "will"}
)
_PRONOUNS = frozenset({"it", "he", "she", "they", "its", "his", "her", "their"})
_CONNECTIVES = frozenset({"however", "moreover", "also", "therefore", "thus", "furthermore", "finally"})
_CLAUSE_OPENERS = frozenset({"and", "which", "who", "so", "because", "whereas"})
_WORD_WITH_VERB_ENDING = lazy_compile(r"\p{L}{2,}(?:ed|[^su]s)")
_MAX_OMISSIONS = 3


def is_restated(sentence: Passage, quote: Quote) -> bool:
    """Return whether the sentence restates one of the sentences that the quote affirms."""
    stated_tokens = _move_time_to_end(tokens_of(sentence))
    if not stated_tokens:
        return False
    omissions = _MAX_OMISSIONS if sentence.language == "en" else 0
    for given in affirmed_sentences(quote, sentence.language):
        # Under a negation, a figure says something else once it is rounded or loosened.
        has_negation = any(is_negative(word.text, given.language) for word in given.words)
        matcher = _TokenMatcher(stated_tokens, _move_time_to_end(tokens_of(given)), is_exact=has_negation)
        if matcher.matches(omissions=omissions):
            return True
    return False


def _move_time_to_end(tokens: list[Token]) -> list[Token]:
    """Put "In 1994, the mill opened" in the order of "The mill opened in 1994"."""
    if len(tokens) < 3 or not tokens[0].is_time:
        return tokens
    rest = tokens[2:] if tokens[1].text == "," else tokens[1:]
    # With several clauses, the time might end up in the wrong one.
    if any(token.text in (",", ";", "and", "but") for token in rest):
        return tokens
    return [*rest, tokens[0]]


class _TokenMatcher:
    """Finds the tokens of a statement, in order, among those of one sentence of the evidence."""

    def __init__(self, stated: list[Token], given: list[Token], *, is_exact: bool) -> None:
        """With `is_exact`, a figure may not be rounded or loosened."""
        self._stated = stated
        self._given = given
        self._is_exact = is_exact
        self._visited_states: set[tuple[int, int, int]] = set()
        self._omission_ends = cache(self._find_omission_ends)

    def matches(self, *, omissions: int, stated_index: int = 0, given_index: int = 0) -> bool:
        """Return whether the tokens from these indexes on match, with so many parts left out at most."""
        state = (omissions, stated_index, given_index)
        if state in self._visited_states:
            return False
        self._visited_states.add(state)

        length = self._count_equal_tokens(stated_index, given_index)
        if stated_index + length == len(self._stated) and given_index + length == len(self._given):
            return True
        if omissions == 0:
            return False
        # An omitted part may begin anywhere in the equal tokens. The latest place is the likeliest.
        for offset in reversed(range(length + 1)):
            for end in self._omission_ends(given_index + offset):
                if self.matches(omissions=omissions - 1, stated_index=stated_index + offset, given_index=end):
                    return True
        return False

    def _count_equal_tokens(self, stated_index: int, given_index: int) -> int:
        count = 0
        for stated, given in zip(self._stated[stated_index:], self._given[given_index:], strict=False):
            if not self._is_equal(stated, given):
                break
            count += 1
        return count

    def _find_omission_ends(self, start: int) -> list[int]:
        """Return the ends of the parts of the given sentence that begin at `start` and can be left out."""
        words = [token.text for token in self._given]
        ends = []
        for end in range(start + 1, len(words) + 1):
            if _is_separable(words, start, end) and not has_qualifier(words[start:end]):
                ends.append(end)
        return ends

    def _is_equal(self, stated: Token, given: Token) -> bool:
        if stated.text == given.text:
            return True
        if isinstance(stated.value, Number) and isinstance(given.value, Number):
            return _number_follows(stated.value, given.value, is_exact=self._is_exact)
        if stated.value is not None and isinstance(given.value, Date):
            return _time_follows(stated.value, given.value, is_exact=self._is_exact)
        return False


def _is_separable(words: list[str], start: int, end: int) -> bool:
    """Return whether words[start:end] is an aside, a clause of its own, or one of several predicates."""
    part = words[start:end]
    if part[0] == "(" and part[-1] == ")":
        return part.count("(") == 1 and part.count(")") == 1
    if start == 0:
        is_connective = len(part) == 2 and part[0] in _CONNECTIVES and part[1] == ","
        return is_connective or part[-1] == ";" or part[-2:] in ([",", "and"], [",", "but"])
    if end == len(words):
        return _is_final_clause(part)
    if part[0] == "," and part[-1] == "," and len(part) > 2:
        return part[1] in ("which", "who") and part.count(",") == 2
    return _is_earlier_predicate(part, previous_word=words[start - 1], next_word=words[end])


def _is_final_clause(part: list[str]) -> bool:
    """Return whether the end of a sentence is a clause or a predicate of its own."""
    if len(part) < 3:
        return False
    if part[0] == ";" or (part[0] == "," and part[1] in _CLAUSE_OPENERS):
        return True
    if part[:2] == [",", "but"]:
        return part[2] in _PRONOUNS
    return part[0] in (",", "and") and (_may_be_verb(part[1]) or part[1] in _PRONOUNS)


def _is_earlier_predicate(part: list[str], *, previous_word: str, next_word: str) -> bool:
    """Recognise the bracketed part of "The bridge [cost a lot, and] is long"."""
    if part[-1] not in (",", "and") or _may_be_verb(previous_word):
        return False
    if not _may_be_verb(part[0]) or not _may_be_verb(next_word):
        return False
    # The part must not bring in another subject.
    if not {"which", "who", "that"}.isdisjoint(part):
        return False
    for word, following in pairwise(part):
        if word in (",", "and") and following != "and" and not _may_be_verb(following):
            return False
    return True


def _may_be_verb(word: str) -> bool:
    return word in _AUXILIARIES or word in BASE_FORMS or bool(_WORD_WITH_VERB_ENDING.fullmatch(word))


def _number_follows(stated: Number, given: Number, *, is_exact: bool) -> bool:
    """Return whether the stated number is the given one, or a fair rounding or bound of it."""
    if bool(stated.unit) != bool(given.unit) or not stated.values or not given.values:
        return False
    if (stated.values[0] < 0) != (given.values[0] < 0) or "version" in (stated.form, given.form):
        return False
    if stated.bound == given.bound and stated.unit == given.unit and stated.values[0] == given.values[0]:
        return stated.is_comparison or (stated.form == "decade") == (given.form == "decade")
    if is_exact:
        return False
    if stated.is_comparison:
        return satisfies(given, stated) and (given.bound == "exactly" or given.is_comparison)
    is_no_more_precise = given.bound in ("exactly", stated.bound)
    return is_no_more_precise and stated.bound in ("exactly", "about") and is_same(given, stated)


def _time_follows(stated: Number | Date, given: Date, *, is_exact: bool) -> bool:
    """Return whether the stated time is the given date, or its month or year."""
    if stated.bound != "exactly" or given.bound != "exactly" or len(given.readings) > 1:
        return False
    given_day = given.readings[0]
    if isinstance(stated, Number):
        return not is_exact and stated.form == "year" and stated.values[0] == given_day.year
    if is_exact or len(stated.readings) > 1:
        return stated.readings == given.readings
    stated_day = stated.readings[0]
    return (
        stated_day.month == given_day.month
        and stated_day.year in (0, given_day.year)
        and stated_day.day in (0, given_day.day)
    )
