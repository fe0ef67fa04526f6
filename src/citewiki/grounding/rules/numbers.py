"""A number must be in the evidence, or be a fair rounding or bound of one that is."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

import regex

from citewiki.grounding.reading.amounts import counterpart, is_rival, neighbours, satisfies
from citewiki.grounding.reading.number_words import IMPLIED
from citewiki.grounding.reading.numbers import Number
from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.rules.markup import CODE_SPAN
from citewiki.grounding.rules.passage_check import GivenNumber, PassageCheck
from citewiki.text.patterns import lazy_compile

_AMOUNT_FORMS = ("amount", "spelled")
_TIME_FORMS = ("year", "decade")
_LABEL_FORMS = ("year", "decade", "version")

_NUMBER_WORD_THAT_COUNTS_NOTHING = lazy_compile(
    r"""
      seconds?\b | third[ -]part
    | (?:neuf|acht|sept|dos|sei|семью)\b | 一两                             # These are ordinary words too.
    | (?<=\b(?:a|one)[ -]) \w+ (?:th|rd) \b (?= \ of | \W*$ )               # a fifth of
    | (?:\w+\ ){0,2} \w+ [ -] (?:third|quarter|fifth|tenth) s \b            # two thirds
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_HAN_CHARACTER = lazy_compile(r"\p{Han}")
_CHINESE_MEASURE_WORD = lazy_compile("[个名位次种年人条项家座]")
_SENTENCE_BREAK = lazy_compile(r"[.:] |。")
_LIST_SEPARATOR = lazy_compile(r"(?:[,;] )?\b(?:and|or|und|oder|et|и) |[,;] |[、和]")
_NAME_AND_HYPHEN_AT_END = lazy_compile(r"(?r)\b\p{Lu}\p{L}*-")
_DECIMAL = lazy_compile(r"\d+(?:\.\d+)?")
_STEP_NUMBER = lazy_compile(
    r"""
      (?<= ^ (?:\p{L}+\ )? ) \d+ (?: [:.)][ ] | \ — )  # "Step 2: " at the start
    | (?<=\() \d+ \) [ ]                               # "(3) "
    """,
    regex.VERBOSE,
)
_WORD_FOR_A_LIMIT = lazy_compile(r"\b(?:limit|maxim|minim|threshold|ceiling|cap(?:ped)?\b)", regex.IGNORECASE)
_WORD_FOR_CENTURY = lazy_compile(r"(?:st|nd|rd|th)?[ -]centur|\. Jahrh| ?世纪| век")

_MAX_WORDS_IN_LIST_ITEM = 5
_MAX_SMALL_COUNT = 12
_MIN_DISTINCTIVE_IMPLIED_VALUE = 100
"""Words for less, such as "both" and "half", are too common to be taken for a changed number."""
_CLOSE_FRACTION = Decimal("0.25")
_MAX_LISTED_NUMBERS = 4


@dataclass(frozen=True)
class Mismatch:
    """A number of the statement that cannot be derived from the evidence."""

    reason: str
    is_certain: bool
    """False where a reader might still derive it, as with a count of things or the number of a step."""
    is_contradicted: bool
    """Whether the evidence has another number for the same thing, and is not merely silent."""


def unfounded_number(check: PassageCheck) -> str | None:
    """Doubt the first number that cannot be derived from the evidence."""
    mismatches = find_mismatches(check)
    return mismatches[0].reason if mismatches else None


def unfounded_maths_number(check: PassageCheck) -> str | None:
    """Doubt a number in a formula. The smallest ones are part of the notation, as in a square or a half."""
    text = check.statement.text
    code_ranges = [range(span.start(), span.end()) for span in CODE_SPAN.finditer(text)]
    allowed = {"0", "1", "2"}
    for passage in check.given_texts:
        allowed.update(_DECIMAL.findall(passage.text))
    for number in _DECIMAL.finditer(text):
        is_code = any(number.start() in code_range for code_range in code_ranges)
        if check.is_in_formula(number.start()) and not is_code and number[0] not in allowed:
            return f"the number “{number[0]}” in the formula is not in the evidence"
    return None


def find_mismatches(check: PassageCheck) -> list[Mismatch]:
    """Return a mismatch for each number that needs evidence and cannot be derived from it."""
    mismatches = []
    for stated in prose_numbers(check):
        if _needs_evidence(stated, check) and (mismatch := _find_mismatch(stated, check)):
            mismatches.append(mismatch)
    return mismatches


def prose_numbers(check: PassageCheck) -> Iterator[Number]:
    """Yield the statement's numbers, without those in identifiers, idioms, code and maths."""
    for number in check.statement.numbers:
        if number.form == "embedded" or _is_spelled_idiom(number, check.statement):
            continue
        if not check.is_in_formula(number.end - 1):
            yield number


def is_idiom(number: Number, passage: Passage) -> bool:
    """Return whether a number in words probably counts nothing.

    Words such as "one", "second" and "third party" seldom count, and Han numerals fill ordinary words.
    """
    if number.values[0] < 2 or _NUMBER_WORD_THAT_COUNTS_NOTHING.match(passage.text, number.start):
        return True
    if _HAN_CHARACTER.match(number.digits):
        return not number.unit and not _CHINESE_MEASURE_WORD.match(passage.text, number.end)
    # The number starts a name, as in "Seven Oaks".
    next_initial = passage.text[number.end + 1 : number.end + 2]
    return passage.language == "en" and number.digits.istitle() and next_initial.isupper()


def is_beside_same_word(stated: Number, statement: Passage, given: GivenNumber) -> bool:
    """Return whether one word is a nearest neighbour of both numbers."""
    given_weights = neighbours(given.number, given.passage)
    for stem, weight in neighbours(stated, statement).items():
        if weight == 1 and given_weights.get(stem) == 1:
            return True
    return False


def _is_spelled_idiom(number: Number, passage: Passage) -> bool:
    return number.form == "spelled" and is_idiom(number, passage)


def _needs_evidence(stated: Number, check: PassageCheck) -> bool:
    """An inference may compute amounts, and a heading may count what stands under it."""
    if check.kind == "fact" or stated.form in _LABEL_FORMS:
        return True
    return (
        check.kind == "heading" and stated.form == "amount" and not _is_step_number(stated, check.statement)
    )


def _find_mismatch(stated: Number, check: PassageCheck) -> Mismatch | None:
    if stated.is_comparison:
        compared = counterpart(stated, check.statement, check.given_texts)
        if compared:
            return _find_comparison_mismatch(stated, compared, check)
    if _is_given(stated, check):
        return None
    reason = _describe_missing_number(stated, check)
    if _bounds_a_given_year(stated, check) or _is_part_of_a_new_name(stated, check):
        return Mismatch(reason, is_certain=False, is_contradicted=False)
    return Mismatch(
        reason, is_certain=_is_certainly_wrong(stated, check), is_contradicted=_is_contradicted(stated, check)
    )


def _find_comparison_mismatch(stated: Number, compared: Number, check: PassageCheck) -> Mismatch | None:
    """Check a comparison such as "over 40" against the given number that it speaks of."""
    if satisfies(compared, stated) or _only_looks_like_comparison(stated, check):
        return None
    is_certain = not _holds_for_a_close_number(stated, check)
    return Mismatch(
        reason=f"“{stated.text}” does not follow from the evidence, which has “{compared.text}”",
        is_certain=is_certain,
        is_contradicted=is_certain and compared.bound in ("exactly", "about", stated.bound),
    )


def _only_looks_like_comparison(stated: Number, check: PassageCheck) -> bool:
    """Recognise "over three days" and "under 2019 rules", and a limit that the evidence sets too."""
    may_be_duration = stated.form == "spelled" or (
        stated.unit is not None and stated.unit.dimension == "time"
    )
    has_preposition = may_be_duration and stated.text.lower().startswith(("over", "under", "über"))
    for given, passage in check.find_given(stated):
        is_same_limit = given.bound == stated.bound or _WORD_FOR_A_LIMIT.search(passage.text)
        if has_preposition or is_same_limit or given.form == "year":
            return True
    return False


def _holds_for_a_close_number(stated: Number, check: PassageCheck) -> bool:
    """Return whether a comparison holds for some number of the evidence that is close to it."""
    for given, _ in check.given_numbers:
        if given.form not in _AMOUNT_FORMS or not satisfies(given, stated):
            continue
        if abs(given.values[0] - stated.values[0]) <= _CLOSE_FRACTION * abs(stated.values[0]):
            return True
    return False


def _is_given(stated: Number, check: PassageCheck) -> bool:
    """Return whether the evidence has the number, or plainly implies it."""
    if check.find_given(stated):
        return True
    if "." in stated.digits and any(_is_written_with_underscores(stated, quote) for quote in check.quotes):
        return True
    if stated.form not in _AMOUNT_FORMS:
        return False
    if stated.form == "spelled" and _may_be_unrecognised_in_translation(stated, check):
        return True
    value = stated.values[0]
    if _WORD_FOR_CENTURY.match(check.statement.text, stated.end):
        years = [given.values[0] for given, _ in check.given_numbers if given.form in _TIME_FORMS]
        return any(year // 100 + 1 == value for year in years)
    implied_values = _values_implied_by_words(check)
    if stated.form == "spelled" and not stated.unit:
        implied_values.update(_obvious_counts(check))
    return value in implied_values and not _is_counted_otherwise(stated, check)


def _may_be_unrecognised_in_translation(stated: Number, check: PassageCheck) -> bool:
    """Return whether a quote in another language may have the number word, which is then for the judge."""
    # Inflected number words, such as "трёх", are not recognised.
    if check.is_translated and not any(quote.numbers for quote in check.quotes):
        return True
    for quote in check.quotes:
        if quote.language != check.statement.language and stated.text.casefold() in quote.text.casefold():
            return True
    return False


def _is_written_with_underscores(version: Number, quote: Passage) -> bool:
    """Tags and file names spell 2.17 as 2_17."""
    spelling = regex.escape(version.digits.replace(".", "_"))
    return bool(regex.search(rf"(?<!\d_?){spelling}(?!\d)", quote.text))


def _values_implied_by_words(check: PassageCheck) -> set[int]:
    """Return the numbers that words such as "both" and "dozen" give."""
    values: set[int] = set()
    for quote in check.quotes:
        for word in quote.words:
            values.update(IMPLIED.get(word.text.casefold(), ()))
    return values


def _obvious_counts(check: PassageCheck) -> Iterator[int]:
    """Yield what a reader can count at a glance: the cited quotes, their sources, the items of a list."""
    yield len(check.evidence)
    yield len({cited.quote.source for cited in check.evidence})
    for quote in check.quotes:
        for sentence in _SENTENCE_BREAK.split(quote.text):
            pieces = _LIST_SEPARATOR.split(sentence)
            # The first and the last item are part of the sentence, so only the inner ones are short.
            are_items = [len(piece.split()) <= _MAX_WORDS_IN_LIST_ITEM for piece in pieces[1:-1]]
            for is_item, run in groupby(are_items):
                if is_item:
                    yield len(list(run)) + 2
            yield min(2, len(pieces))


def _is_counted_otherwise(stated: Number, check: PassageCheck) -> bool:
    """Return whether the evidence gives a number of its own for the same things."""
    counted = _what_is_counted(stated, check.statement)
    return any(_what_is_counted(given, passage) == counted for given, passage in check.given_numbers)


def _what_is_counted(number: Number, passage: Passage) -> object:
    """Return the number's unit, or else the stem of the word after it."""
    if number.unit:
        return number.unit
    following = passage.words_after(number.end)
    return following[0].stem if following else None


def _bounds_a_given_year(stated: Number, check: PassageCheck) -> bool:
    """Return whether "before 1992" may rest on an event that the evidence puts in 1990."""
    if stated.form != "year" or stated.bound == "exactly":
        return False
    years = [given for given, _ in check.given_numbers if given.form == "year"]
    if any(year.bound == stated.bound for year in years):
        return False
    return any((year.values[0] > stated.values[0]) == (stated.bound == "above") for year in years)


def _is_part_of_a_new_name(stated: Number, check: PassageCheck) -> bool:
    """Return whether the number ends a name such as "K-12", for which the evidence has no other number."""
    name = _NAME_AND_HYPHEN_AT_END.match(check.statement.text, 0, stated.start)
    return name is not None and not any(name[0] in passage.text for passage in check.given_texts)


def _is_certainly_wrong(stated: Number, check: PassageCheck) -> bool:
    """Return whether a number that the evidence lacks can be neither a small count nor a step's number."""
    if stated.unit or stated.form not in _AMOUNT_FORMS or _is_counted_otherwise(stated, check):
        return True
    is_small_count = stated.form == "spelled" and stated.values[0] <= _MAX_SMALL_COUNT
    return not is_small_count and not _is_step_number(stated, check.statement)


def _is_step_number(number: Number, statement: Passage) -> bool:
    """Return whether the writer numbers a part of the page with it, as in "Step 2:" or "(3)"."""
    is_small = number.digits.isdecimal() and int(number.digits) <= _MAX_SMALL_COUNT
    return is_small and bool(_STEP_NUMBER.match(statement.text, number.start))


def _is_contradicted(stated: Number, check: PassageCheck) -> bool:
    """Return whether a given number of the same sort is left unused, or stands beside the same word."""
    is_count = stated.form == "spelled" and not stated.digits.endswith(("th", "rd"))
    if is_count and any(count > 2 for count in _obvious_counts(check)):
        return True
    is_time = stated.form in _TIME_FORMS
    if not is_time and max(_values_implied_by_words(check), default=0) >= _MIN_DISTINCTIVE_IMPLIED_VALUE:
        return True
    for given in check.given_numbers:
        if is_time != (given.number.form in _TIME_FORMS):
            continue
        if given.number.form != "embedded" and not check.is_stated(given.number):
            return True
        if is_beside_same_word(stated, check.statement, given):
            return True
    return False


def _describe_missing_number(stated: Number, check: PassageCheck) -> str:
    noun = stated.form if stated.form in _LABEL_FORMS else "number"
    alternatives = []
    for given, passage in check.given_numbers:
        if (
            is_rival(given, stated)
            and not _is_spelled_idiom(given, passage)
            and given.text not in alternatives
        ):
            alternatives.append(given.text)
    reason = f"the {noun} “{stated.text}” is not in the evidence"
    if alternatives:
        reason += f", which has {', '.join(alternatives[:_MAX_LISTED_NUMBERS])}"
    return reason
