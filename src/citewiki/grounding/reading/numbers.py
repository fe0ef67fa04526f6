"""Finding the numbers of a text, with all that each could mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

import regex

from citewiki.grounding.reading.bounds import Bound, bound_around, bound_before_date
from citewiki.grounding.reading.number_words import roman_numerals, scale_at, spelled_numbers
from citewiki.grounding.reading.units import Unit, unit_around
from citewiki.text.frequency import zipf
from citewiki.text.patterns import lazy_compile

Form = Literal["amount", "spelled", "year", "decade", "version", "embedded"]
"""A version is any number that labels a thing ("glibc 2.17"); an embedded one is part of an identifier."""


@dataclass(frozen=True, slots=True)
class Number:
    """A number as a text writes it, with the values that it may have."""

    text: str
    """The number with its unit and bound: "more than 5 km"."""
    start: int
    end: int
    digits: str
    values: tuple[Decimal, ...]
    """The likeliest reading comes first: 1.000 is one, or a thousand. The exponent keeps the precision."""
    form: Form = "amount"
    unit: Unit | None = None
    bound: Bound = "exactly"

    @property
    def is_comparison(self) -> bool:
        return self.bound not in ("exactly", "about") and self.form in ("amount", "spelled")


_DIGITS = lazy_compile(
    r"\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:\.\d+)*(?:,\d+(?:\.\d+)?)*|(?<![\w.)\]])\.\d+"
)
_IN_IDENTIFIER = lazy_compile(r"(?r)(?<!\w)(?![vV]$|US$|Rs$|[xX]$)[\p{Latin}_][\p{Latin}\d_.]*(?<!\.)")
_LABELLED = lazy_compile(r"(?r)(?:\b[vV]|\b(?i:version|release|section|версия|版本) ?|\w\p{Lu}\w* |[=<>]= ?)")
_LETTER_SCALE = lazy_compile(r"[kKMB]\b|(?<=[$€£] ?[\d.,]+) ?[mb]\b")
_LETTER_POWERS = {"k": 3, "m": 6, "b": 9}
_HOUR = lazy_compile(r"(?<!:)(?:1[3-9]|2[0-3])(?=:\d\d| ?Uhr)|\d\d?(?=(?::\d\d)? ?p\.?m\b)", regex.IGNORECASE)
_SAYS_NOTHING = lazy_compile(r"(?<=\d:)00|\d\d ?世纪 ?\d0|(?<=^\(?)\d[.)] ")
"""Minutes on the hour, the century before a Chinese decade, and the number of a list item."""
_RANGE = lazy_compile(r" ?(?:[-–]|to|and|or|bis|至|到) ?[$€£]? ?\d[\d.,]*")
_EXPONENT = r"\^(?:(?P<exponent>[-+]?\d{1,2})|[({](?P<exponent>[-+]?\d{1,2})[)}])(?![\d^]|\.\d)"
_TIMES_POWER_OF_TEN = lazy_compile(rf" ?(?:[×x*·⋅]|times|cdot) ?10{_EXPONENT}")
_POWER = lazy_compile(rf"(?<=(?<![\d.,])(?:10|[2-9])){_EXPONENT}")
"""What is raised after a longer number is as often the mark of a note."""
_FRACTION = r"(?P<numerator>[1-9]\d?)/(?P<denominator>[1-9]\d?)(?![\d/]|[.,]\d)"
_MIXED_FRACTION = lazy_compile(rf"(?<=(?<![\d.,/])\d{{1,3}}) {_FRACTION}")
_BARE_FRACTION = lazy_compile(rf"(?<![\w/.]){_FRACTION}")
_AFTER_CARET = lazy_compile(r"(?<=\^[({]?[-+]?)")
_IN_BRACKETS = lazy_compile(r"(?<=\([$€£]? ?)\d[\d.,' ]*[%€kKMm]?\)")
"""Accounts write a negative amount like this."""
_MINUS_SIGN = lazy_compile(r"(?:(?<![\w%] ?|-)-|(?<=\p{L} )[-–]|(?<=^|[(|=:] ?)–|minus )$")
_DECADE = lazy_compile(r"(?:[12]\d)?\d0")
_DECADE_ENDING = lazy_compile(r"'?s\b|er\b|-х|-е| ?年代")
_YEAR = lazy_compile(r"1\d{3}|20\d\d|21[0-4]\d")
_FIRST_YEAR_OF_RANGE = lazy_compile(r"\b(?P<century>[12]\d)(?P<year>\d\d) ?[-–/] ?$")
_DECIMAL_POINT_LANGUAGES = frozenset({"en", "zh", "ja", "ko", "th", "he", "hi"})
_MOST_DIGITS = 24


def numbers_in(text: str, language: str) -> list[Number]:
    """Find the numbers in figures, in words and in Roman numerals, in their order."""
    numbers: list[Number] = []
    read_until = 0
    for match in _DIGITS.finditer(text):
        if match.start() < read_until:
            continue
        compound = _read_compound(match, language)
        if compound:
            numbers.append(_with_unit_and_bound(text, _with_scale(text, _with_sign(text, compound))))
            read_until = compound.end
        else:
            numbers += _numbers_of_digits(match, language)
    for fraction in _BARE_FRACTION.finditer(text):
        value = _proper_fraction(fraction)
        if value:
            numbers.append(_number_at(text, *fraction.span(), value, "embedded"))
    for value, start, end in spelled_numbers(text, language):
        numbers.append(_with_unit_and_bound(text, _number_at(text, start, end, value, "spelled")))
    for value, start, end in roman_numerals(text):
        numbers.append(_number_at(text, start, end, value, "embedded"))
    return sorted(numbers, key=lambda number: number.start)


def _number_at(text: str, start: int, end: int, value: Decimal, form: Form) -> Number:
    written = text[start:end]
    return Number(text=written, start=start, end=end, digits=written, values=(value,), form=form)


def _read_compound(digits: regex.Match[str], language: str) -> Number | None:
    """Return the number that starts with these digits if it is like "3 × 10^6", "2^8" or "1 1/2"."""
    text = digits.string
    start, end = digits.span()
    if rest := _TIMES_POWER_OF_TEN.match(text, end):
        values = tuple(value.scaleb(int(rest["exponent"])) for value in _values(digits[0], language))
    elif rest := _POWER.match(text, end):
        values = (Decimal(digits[0]) ** int(rest["exponent"]),)
    elif (rest := _MIXED_FRACTION.match(text, end)) and (fraction := _proper_fraction(rest)):
        values = tuple(value + fraction for value in _values(digits[0], language))
    else:
        return None
    if not values or _IN_IDENTIFIER.match(text, max(0, start - 40), start):
        return None
    written = text[start : rest.end()]
    return Number(text=written, start=start, end=rest.end(), digits=written, values=values)


def _proper_fraction(fraction: regex.Match[str]) -> Decimal | None:
    value = Decimal(fraction["numerator"]) / Decimal(fraction["denominator"])
    return value if value < 1 else None


def _numbers_of_digits(match: regex.Match[str], language: str) -> Iterator[Number]:
    """Yield what a run of digits means. That may be several numbers, as in "3,4,5"."""
    text = match.string
    digits = match[0]
    values = _values(digits, language)
    number = Number(text=digits, start=match.start(), end=match.end(), digits=digits, values=values)
    is_exponent = _AFTER_CARET.match(text, match.start())
    if is_exponent or _IN_IDENTIFIER.match(text, max(0, match.start() - 40), match.start()):
        yield replace(number, form="embedded")
    elif not values and "," in digits:
        for part in regex.compile(r"[\d.]+").finditer(text, *match.span()):
            yield from _numbers_of_digits(part, language)
    elif not values:
        yield replace(number, form="version")
    else:
        yield _classified(text, number)
        if " " in digits:  # "On day 5 300 people came" holds two numbers.
            for part in regex.compile(r"\d+").finditer(text, *match.span()):
                yield _number_at(text, *part.span(), Decimal(part[0]), "embedded")


def _classified(text: str, number: Number) -> Number:
    """Decide from the words around a number whether it is an amount, a time or a version."""
    start = number.start
    digits = number.digits
    if _DECADE.fullmatch(digits) and _DECADE_ENDING.match(text[number.end : number.end + 4]):
        return replace(number, form="decade")
    if _SAYS_NOTHING.match(text, start):
        return replace(number, form="embedded")
    if _HOUR.match(text, start):
        hour = number.values[0]
        return replace(number, values=(hour, hour % 12 + 12, (hour - 1) % 12 + 1))

    amount = _with_unit_and_bound(text, _with_scale(text, _with_sign(text, number)))
    may_be_money = amount.unit or not digits.isdecimal() or len(digits) == 3
    if may_be_money and _IN_BRACKETS.match(text, start):
        return replace(amount, values=(*amount.values, -amount.values[0]))
    if amount.unit or amount.values != number.values:
        return amount

    if _YEAR.fullmatch(digits) and amount.bound in ("exactly", "about"):
        bound, bound_start = bound_before_date(text, start)
        return replace(
            number, text=text[bound_start : number.end], start=bound_start, form="year", bound=bound
        )
    first_year = _FIRST_YEAR_OF_RANGE.search(text[max(0, start - 8) : start]) if len(digits) == 2 else None
    if first_year:
        year = int(first_year["century"] + digits)
        if digits <= first_year["year"]:  # As in "1999–01".
            year += 100
        return replace(number, values=(Decimal(year), *number.values), form="year")
    if regex.fullmatch(r"\d+\.\d+", digits) and _is_label(text, number):
        return replace(number, form="version")
    return amount


def _is_label(text: str, number: Number) -> bool:
    """Tell whether the number follows a name, or a word such as "version"."""
    before = text[max(0, number.start - 40) : number.start]
    last_word = regex.search(r"(\p{Latin}+)`* $", before)
    if last_word:
        frequency = zipf(last_word[1])
        if frequency < 3 or (last_word[1].istitle() and frequency < 5):
            return True
    return bool(_LABELLED.match(before))


def _with_sign(text: str, number: Number) -> Number:
    sign = _MINUS_SIGN.search(text[max(0, number.start - 8) : number.start])
    if sign is None:
        return number
    return replace(number, start=number.start - len(sign[0]), values=tuple(-value for value in number.values))


def _with_scale(text: str, number: Number) -> Number:
    """Apply a word such as "million" or a letter such as "k" that follows the number."""
    factor, end = scale_at(text, number.end)
    letter = _LETTER_SCALE.match(text, end) if factor == 1 else None
    if letter:
        factor = Decimal(10) ** _LETTER_POWERS[letter[0].strip().lower()]
        end = letter.end()
    if factor > 1:
        values = tuple(value.scaleb(factor.adjusted()) for value in number.values)
        return replace(number, end=end, values=values)
    rest_of_range = _RANGE.match(text, end)
    if rest_of_range:
        factor, _ = scale_at(text, rest_of_range.end())
        if factor > 1:  # In "3 to 5 million", the 3 may be millions too.
            return replace(number, values=(*number.values, number.values[0].scaleb(factor.adjusted())))
    return number


def _with_unit_and_bound(text: str, number: Number) -> Number:
    unit, start, end = unit_around(text, number.start, number.end)
    bound, start, end = bound_around(text, start, end)
    return replace(number, text=text[start:end], start=start, end=end, unit=unit, bound=bound)


def _values(digits: str, language: str) -> tuple[Decimal, ...]:
    """Return the value under each decimal mark, the language's own first. 3.4.8 has none."""
    if len(digits) > _MOST_DIGITS:
        return ()
    conventions = [(",", "."), (".", ",")]
    if language not in _DECIMAL_POINT_LANGUAGES:
        conventions.reverse()
    values = []
    for group, point in conventions:
        whole, _, fraction = digits.partition(point)
        grouped = regex.fullmatch(rf"\d*|[1-9]\d{{0,2}}(?:,\d\d)*(?:[{group} ']\d{{3}})+", whole)
        if grouped and (not fraction or fraction.isdecimal()):
            values.append(Decimal(regex.sub(r"\D", "", whole) + "." + fraction))
    return tuple(dict.fromkeys(values))
