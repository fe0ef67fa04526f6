"""Whether a sentence only restates a sentence of the evidence. That much is known without a judge.

A restatement has the evidence's words in their order. It may write a figure another way, and in English
it may leave out a part that stands on its own, if that part neither denies nor qualifies the rest.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise, zip_longest

import regex

from citewiki.core.records.sources import Quote
from citewiki.grounding.reading.amounts import is_same, satisfies
from citewiki.grounding.reading.dates import Date
from citewiki.grounding.reading.irregular import BASE_FORMS
from citewiki.grounding.reading.negatives import is_negative
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage, read
from citewiki.grounding.reading.tokens import Token, tokens_of
from citewiki.grounding.rules.attribution import is_attributed_in_words
from citewiki.grounding.rules.unasserted import asserted_part, has_unasserted_part
from citewiki.text.sentences import split_sentences

_DENIAL = regex.compile(
    r"""\b(?:false(?:ly|hoods?)?|untrue|(?:wrong|incorrect|mistaken|erroneous)(?:ly)?
        |myths?|hoax|lies?|legend|fiction|nonsense|misconceptions?|rumou?r\w*|alleged(?:ly)?|supposed(?:ly)?
        |den(?:y|ies|ied)|disprov\w+|debunk\w+|refut\w+|disputed|retracted|unfounded|unproven|contrary
        |(?:not|n't)\ (?:true|so|correct|the\ case)|no\ (?:evidence|proof))\b""",
    regex.IGNORECASE | regex.VERBOSE,
)
_QUALIFIER = regex.compile(
    r"""\b(?:if|unless|until|when(?:ever)?|while|where|provided|assuming|suppos\w+|imagin\w+|though|although
        |either|or|otherwise|may|might|could|would|should|perhaps|maybe|possibl\w|probabl\w|(?:un)?likely
        |apparently|seem\w*|usually|often|sometimes|typically|mostly|partly|almost|nearly|theor\w+|former
        |plan(?:s|ned)?|hypothetical\w*)\b|\?""",
    regex.IGNORECASE | regex.VERBOSE,
)
_POINTS_BACK = regex.compile(
    r"""\W*(?:(?:but|however|yet|in\ fact),?\ )?
        (?:(?:this|that|it|these|they)(?:\ \w+)?(?:'s|\ (?:is|was|are|were|has|have|proved|turned))|not)\b""",
    regex.IGNORECASE | regex.VERBOSE,
)
_NEW_LINE_OF_ITS_OWN = regex.compile(r"\n\s*\n|\n(?=\s*(?:[(\[]|[-*•] ))")
_AUXILIARIES = frozenset(
    {"is", "are", "was", "were", "has", "have", "had", "does", "do", "did", "can", "will"}
)
_LABEL = regex.compile(r"\s*[(\[][^()\[\]]*[)\]] (?=\p{Lu})")
"""What stands in brackets before a paragraph, such as its section or its time, is no part of a sentence."""
_SUBJECTS = frozenset({"it", "he", "she", "they", "its", "his", "her", "their"})
_CONNECTIVES = frozenset({"however", "moreover", "also", "therefore", "thus", "furthermore", "finally"})
_NEW_CLAUSE = frozenset({"and", "which", "who", "so", "because", "whereas"})
_MOST_OMISSIONS = 3
_VERDICT_LENGTH = 30
"""In characters: how far after "that is" a word such as "false" still speaks of the sentence before."""


def is_restated(sentence: Passage, quote: Quote) -> bool:
    said = _time_last(tokens_of(sentence))
    if not said:
        return False
    for given in _standing_sentences(quote, sentence.language):
        has_negation = any(is_negative(word.text, given.language) for word in given.words)
        matcher = _Matcher(said, _time_last(tokens_of(given)), is_exact=has_negation)
        if matcher.matches(omissions=_MOST_OMISSIONS if sentence.language == "en" else 0):
            return True
    return False


def is_undercut(sentence: Passage, quote: Quote) -> bool:
    """Whether the quote calls something untrue, or has the sentence's words only with a qualification."""
    if has_unasserted_part(quote):
        return True
    said_words = {word.text.casefold() for word in sentence.words}
    for text in (quote.text, _lead_in(quote)):
        if any(found[0].casefold() not in said_words for found in _DENIAL.finditer(text)):
            return True
    if _has_qualifying_lead_in(quote):
        return True
    said = {word.stem for word in sentence.words if word.is_content}
    for text in _sentences(quote, sentence.language):
        given = read(text, sentence.language)
        if said <= {word.stem for word in given.words}:
            rest = [word.text for word in given.words if word.text.casefold() not in said_words]
            if _qualifies(rest) or text.endswith("?") or _is_cut_out_of(sentence, given):
                return True
    return False


def _is_cut_out_of(sentence: Passage, given: Passage) -> bool:
    """Whether the sentence stands in `given` as a clause after "that", or stops before its clause does."""
    said = [token.text for token in tokens_of(sentence)]
    tokens = tokens_of(given)
    words = [token.text for token in tokens]
    for start in range(len(words) - len(said) + 1):
        end = start + len(said)
        if words[start:end] != said:
            continue
        goes_on = (
            end < len(words) and words[end].isalpha() and words[end] != "and" and not tokens[end].is_time
        )
        if goes_on or words[start - 1 : start] == ["that"]:
            return True
    return False


def _sentences(quote: Quote, language: str) -> list[str]:
    sentences: list[str] = []
    for paragraph in _NEW_LINE_OF_ITS_OWN.split(asserted_part(quote)):
        label = _LABEL.match(paragraph)
        start = label.end() if label and not _DENIAL.search(label[0]) else 0
        sentences += split_sentences(paragraph[start:], language)
    return sentences


def _standing_sentences(quote: Quote, language: str) -> Iterator[Passage]:
    """The quote's sentences, without those that a lead-in or the next sentence takes back."""
    if _has_qualifying_lead_in(quote):
        return
    sentences = _sentences(quote, language)
    for sentence, following in zip_longest(sentences, sentences[1:], fillvalue=""):
        if not _takes_back(following):
            yield read(sentence, language)
        if sentence.endswith(":") and _negates_what_follows(sentence):
            return


def _takes_back(sentence: str) -> bool:
    """Whether the sentence calls the one before it untrue, as "That is a myth" does."""
    found = _POINTS_BACK.match(sentence)
    return found is not None and bool(_DENIAL.search(sentence[: found.end() + _VERDICT_LENGTH]))


def _negates_what_follows(lead_in: str) -> bool:
    words = lead_in.casefold().split()
    return bool(_DENIAL.search(lead_in)) or any(word == "if" or is_negative(word, "en") for word in words)


def _lead_in(quote: Quote) -> str:
    return quote.before if quote.kind == "item" or quote.before.endswith(":") else ""


def _has_qualifying_lead_in(quote: Quote) -> bool:
    return _negates_what_follows(_lead_in(quote)) or any(map(_DENIAL.search, quote.headings[-1:]))


def _qualifies(words: list[str]) -> bool:
    """Whether these words could deny, limit, hedge or merely report what stands beside them."""
    text = " ".join(words)
    if _DENIAL.search(text) or _QUALIFIER.search(text) or is_attributed_in_words(text):
        return True
    return any(is_negative(word, "en") for word in words)


def _time_last(tokens: list[Token]) -> list[Token]:
    """Put "In 1994, the mill opened" in the order of "The mill opened in 1994"."""
    if len(tokens) < 3 or not tokens[0].is_time:
        return tokens
    rest = tokens[2:] if tokens[1].text == "," else tokens[1:]
    # With several clauses, the time might end up in the wrong one.
    if any(token.text in (",", ";", "and", "but") for token in rest):
        return tokens
    return [*rest, tokens[0]]


class _Matcher:
    """Finds the tokens of a statement, in order, among those of one sentence of the evidence."""

    def __init__(self, said: list[Token], given: list[Token], *, is_exact: bool) -> None:
        self._said = said
        self._given = given
        self._is_exact = is_exact
        self._tried: set[tuple[int, int, int]] = set()
        self._omissible_from = cache(self._find_omissible)

    def matches(self, *, omissions: int, said_index: int = 0, given_index: int = 0) -> bool:
        if (omissions, said_index, given_index) in self._tried:
            return False
        self._tried.add((omissions, said_index, given_index))
        said, given = self._said, self._given
        places = [(said_index, given_index)]
        while said_index < len(said) and given_index < len(given):
            if not self._is_equal(said[said_index], given[given_index]):
                break
            said_index += 1
            given_index += 1
            places.append((said_index, given_index))
        if said_index == len(said) and given_index == len(given):
            return True
        if not omissions:
            return False
        for said_index, start in reversed(places):
            for end in self._omissible_from(start):
                if self.matches(omissions=omissions - 1, said_index=said_index, given_index=end):
                    return True
        return False

    def _find_omissible(self, start: int) -> list[int]:
        """The ends of the parts that begin at this token and can be left out."""
        words = [token.text for token in self._given]
        ends = []
        for end in range(start + 1, len(words) + 1):
            if _stands_alone(words, start, end) and not _qualifies(words[start:end]):
                ends.append(end)
        return ends

    def _is_equal(self, said: Token, given: Token) -> bool:
        if said.text == given.text:
            return True
        if isinstance(said.value, Number) and isinstance(given.value, Number):
            return _follows_from(said.value, given.value, is_exact=self._is_exact)
        if said.value is not None and isinstance(given.value, Date):
            return _is_same_time(said.value, given.value, is_exact=self._is_exact)
        return False


def _stands_alone(words: list[str], start: int, end: int) -> bool:
    """Whether words[start:end] is an aside, a clause of its own, or one of several predicates."""
    part = words[start:end]
    if part[0] == "(" and part[-1] == ")":
        return part.count("(") == part.count(")") == 1
    if start == 0:
        is_connective = len(part) == 2 and part[0] in _CONNECTIVES and part[1] == ","
        return is_connective or part[-1] == ";" or part[-2:] in ([",", "and"], [",", "but"])
    if end == len(words):
        return _opens_a_clause(part)
    if part[0] == part[-1] == "," and len(part) > 2:
        return part[1] in ("which", "who") and part.count(",") == 2
    # "The bridge [cost a lot, and] is long."
    is_between_verbs = (
        _may_be_verb(part[0]) and _may_be_verb(words[end]) and not _may_be_verb(words[start - 1])
    )
    has_one_subject = {"which", "who", "that"}.isdisjoint(part) and all(
        _may_be_verb(second) or second == "and" for first, second in pairwise(part) if first in (",", "and")
    )
    return is_between_verbs and has_one_subject and part[-1] in (",", "and")


def _opens_a_clause(part: list[str]) -> bool:
    if len(part) < 3:
        return False
    if part[0] == ";" or (part[0] == "," and part[1] in _NEW_CLAUSE):
        return True
    if part[:2] == [",", "but"]:
        return part[2] in _SUBJECTS
    return part[0] in (",", "and") and (_may_be_verb(part[1]) or part[1] in _SUBJECTS)


def _may_be_verb(word: str) -> bool:
    return (
        word in _AUXILIARIES or word in BASE_FORMS or bool(regex.fullmatch(r"\p{L}{2,}(?:ed|[^su]s)", word))
    )


def _follows_from(said: Number, given: Number, *, is_exact: bool) -> bool:
    """Under a negation, a figure says something else once it is rounded or loosened."""
    if bool(said.unit) != bool(given.unit) or not said.values or not given.values:
        return False
    if (said.values[0] < 0) != (given.values[0] < 0) or "version" in (said.form, given.form):
        return False
    if said.bound == given.bound and said.unit == given.unit and said.values[0] == given.values[0]:
        return said.is_comparison or (said.form == "decade") == (given.form == "decade")
    if is_exact:
        return False
    if said.is_comparison:
        return satisfies(given, said) and (given.bound == "exactly" or given.is_comparison)
    return (
        given.bound in ("exactly", said.bound) and said.bound in ("exactly", "about") and is_same(given, said)
    )


def _is_same_time(said: Number | Date, given: Date, *, is_exact: bool) -> bool:
    """Whether `said` is the given date, or its month or year."""
    if said.bound != "exactly" or given.bound != "exactly" or len(given.readings) > 1:
        return False
    day = given.readings[0]
    if isinstance(said, Number):
        return not is_exact and said.form == "year" and said.values[0] == day.year
    if is_exact or len(said.readings) > 1:
        return said.readings == given.readings
    said_day = said.readings[0]
    return said_day.month == day.month and said_day.year in (0, day.year) and said_day.day in (0, day.day)
