"""A number of the evidence may not be put in the place of another."""

from citewiki.grounding.reading.amounts import is_rival, is_same
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.rules.numbers import is_beside_same_word, is_idiom
from citewiki.grounding.rules.passage_check import GivenNumber, PassageCheck
from citewiki.text.patterns import lazy_compile

_MIN_ALIGNED_WORDS = 3
"""So many words around two numbers must be the same before one counts as put in the other's place."""
_MIN_ALIGNMENT_LEAD = 2
"""So many more words must fit the other number than fit the stated number itself."""
_BETWEEN_LISTED_NUMBERS = lazy_compile(r"[\d\s,.(]*+(?:and|or|und|и)?[\d\s,]*")
_DIGITS = lazy_compile(r"\d+")


def swapped_number(check: PassageCheck) -> str | None:
    """Doubt a number that stands among the words that the evidence has around another number."""
    for stated in check.statement.numbers:
        if stated.form == "embedded" or stated.is_comparison or check.is_in_formula(stated.end - 1):
            continue
        if displaced := _find_displaced_number(stated, check):
            return f"where the statement has “{stated.text}”, the evidence has “{displaced.text}”"
    return None


def _find_displaced_number(stated: Number, check: PassageCheck) -> Number | None:
    """Return the given number whose place the stated number has taken, if there is one."""
    statement = check.statement

    def alignment(given: GivenNumber) -> int:
        return _count_aligned_words(stated, statement, given)

    occurrences = check.find_given(stated)
    # The rule for numbers leaves "one" and "second" alone, so the evidence may not have them at all.
    is_unchecked = stated.form == "spelled" and is_idiom(stated, statement) and statement.language == "en"
    if not occurrences and not is_unchecked:
        return None

    alternatives = [given for given in check.given_numbers if is_rival(given.number, stated)]
    if not alternatives:
        return None
    best = max(alternatives, key=alignment)
    stated_alignment = max((alignment(given) for given in occurrences), default=0)
    if alignment(best) < max(_MIN_ALIGNED_WORDS, stated_alignment + _MIN_ALIGNMENT_LEAD):
        return None

    times_stated = sum(is_same(number, stated) for number in statement.numbers)
    if times_stated > len(occurrences):
        return best.number
    for given in occurrences:
        if _are_in_one_list(given, best) or _is_paraphrased_beside_same_word(stated, statement, given):
            return None
    return best.number


def _count_aligned_words(stated: Number, statement: Passage, given: GivenNumber) -> int:
    """Count the words in a row that are the same to the left and to the right of both numbers."""
    sides = (
        (statement.words_before(stated.start), given.passage.words_before(given.number.start)),
        (statement.words_after(stated.end), given.passage.words_after(given.number.end)),
    )
    aligned_words = []
    for stated_words, given_words in sides:
        for stated_word, given_word in zip(stated_words, given_words, strict=False):
            if stated_word.stem != given_word.stem:
                break
            aligned_words.append(stated_word)
    return len(aligned_words) if any(word.is_content for word in aligned_words) else 0


def _are_in_one_list(one: GivenNumber, other: GivenNumber) -> bool:
    """The words before a list such as "in 2016 and 2018" hold for both of its numbers."""
    if one.passage != other.passage:
        return False
    first, second = sorted((one.number, other.number), key=lambda number: number.start)
    return bool(_BETWEEN_LISTED_NUMBERS.fullmatch(one.passage.text, first.end, second.start))


def _is_paraphrased_beside_same_word(stated: Number, statement: Passage, given: GivenNumber) -> bool:
    """Return whether the statement has other wording than the evidence, but the same word by the number."""
    if not is_beside_same_word(stated, statement, given):
        return False
    return _DIGITS.sub("", statement.letters) not in _DIGITS.sub("", given.passage.letters)
