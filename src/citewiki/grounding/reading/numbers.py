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

Form = Literal["amount", "spelled", "year", "decade", "version", "embedded"]
"""A version is any number that labels a thing ("glibc 2.17"); an embedded one is part of an identifier."""


@dataclass(frozen=True, slots=True)
class Number:
    text: str
    """With its unit and bound: "more than 5 km"."""
    start: int
    end: int
    digits: str
    values: tuple[Decimal, ...]
    """The likeliest reading first: 1.000 is one, or a thousand. The exponent keeps the precision."""
    form: Form = "amount"
    unit: Unit | None = None
    bound: Bound = "exactly"

    @property
    def is_comparison(self) -> bool:
        return self.bound not in ("exactly", "about") and self.form in ("amount", "spelled")


_DIGITS = regex.compile(
    r"\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:\.\d+)*(?:,\d+(?:\.\d+)?)*|(?<![\w.)\]])\.\d+"
)
_IN_IDENTIFIER = regex.compile(r"(?r)(?<!\w)(?![vV]$|US$|Rs$|[xX]$)[\p{Latin}_][\p{Latin}\d_.]*(?<!\.)")
_LABELLED = regex.compile(
    r"(?r)(?:\b[vV]|\b(?i:version|release|section|версия|版本) ?|\w\p{Lu}\w* |[=<>]= ?)"
)
_LETTER_SCALE = regex.compile(r"[kKMB]\b|(?<=[$€£] ?[\d.,]+) ?[mb]\b")
_LETTER_POWERS = {"k": 3, "m": 6, "b": 9}
_HOUR = regex.compile(
    r"(?<!:)(?:1[3-9]|2[0-3])(?=:\d\d| ?Uhr)|\d\d?(?=(?::\d\d)? ?p\.?m\b)", regex.IGNORECASE
)
_SAYS_NOTHING = regex.compile(r"(?<=\d:)00|\d\d ?世纪 ?\d0|(?<=^\(?)\d[.)] ")
"""Minutes on the hour, the century before a Chinese decade, and the number of a list item."""
_RANGE = regex.compile(r" ?(?:[-–]|to|and|or|bis|至|到) ?[$€£]? ?\d[\d.,]*")
_EXPONENT = r"\^(?:(?P<exponent>[-+]?\d{1,2})|[({](?P<exponent>[-+]?\d{1,2})[)}])(?![\d^]|\.\d)"
_TIMES_POWER_OF_TEN = regex.compile(rf" ?(?:[×x*·⋅]|times|cdot) ?10{_EXPONENT}")
_POWER = regex.compile(rf"(?<=(?<![\d.,])(?:10|[2-9])){_EXPONENT}")
"""What is raised after a longer number is as often the mark of a note."""
_FRACTION = r"(?P<numerator>[1-9]\d?)/(?P<denominator>[1-9]\d?)(?![\d/]|[.,]\d)"
_MIXED_FRACTION = regex.compile(rf"(?<=(?<![\d.,/])\d{{1,3}}) {_FRACTION}")
_BARE_FRACTION = regex.compile(rf"(?<![\w/.]){_FRACTION}")
_AFTER_CARET = regex.compile(r"(?<=\^[({]?[-+]?)")
_IN_BRACKETS = regex.compile(r"(?<=\([$€£]? ?)\d[\d.,' ]*[%€kKMm]?\)")
"""Accounts write a negative amount like this."""
_DECIMAL_POINT_LANGUAGES = frozenset({"en", "zh", "ja", "ko", "th", "he", "hi"})
_LONGEST = 24


def numbers_in(text: str, language: str) -> list[Number]:
    numbers: list[Number] = []
    read_until = 0
    for match in _DIGITS.finditer(text):
        if match.start() < read_until:
            continue
        if compound := _compound(match, language):
            numbers.append(_dressed(text, _scaled(text, _signed(text, compound))))
            read_until = compound.end
        else:
            numbers += _written(match, language)
    for fraction in _BARE_FRACTION.finditer(text):
        if value := _proper_fraction(fraction):
            numbers.append(Number(fraction[0], *fraction.span(), fraction[0], (value,), "embedded"))
    for value, start, end in spelled_numbers(text, language):
        numbers.append(_dressed(text, Number("", start, end, text[start:end], (value,), "spelled")))
    for value, start, end in roman_numerals(text):
        numbers.append(Number(text[start:end], start, end, text[start:end], (value,), "embedded"))
    return sorted(numbers, key=lambda number: number.start)


def _compound(digits: regex.Match[str], language: str) -> Number | None:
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
    return Number(written, start, rest.end(), written, values)


def _proper_fraction(fraction: regex.Match[str]) -> Decimal | None:
    value = Decimal(fraction["numerator"]) / Decimal(fraction["denominator"])
    return value if value < 1 else None


def _written(found: regex.Match[str], language: str) -> Iterator[Number]:
    text, digits = found.string, found[0]
    values = _values(digits, language)
    number = Number(digits, found.start(), found.end(), digits, values)
    is_exponent = _AFTER_CARET.match(text, found.start())
    if is_exponent or _IN_IDENTIFIER.match(text, max(0, found.start() - 40), found.start()):
        yield replace(number, form="embedded")
    elif not values and "," in digits:
        for part in regex.compile(r"[\d.]+").finditer(text, *found.span()):
            yield from _written(part, language)
    elif not values:
        yield replace(number, form="version")
    else:
        yield _classified(text, number)
        if " " in digits:  # "On day 5 300 people came" holds two numbers.
            for part in regex.compile(r"\d+").finditer(text, *found.span()):
                yield Number(part[0], *part.span(), part[0], (Decimal(part[0]),), "embedded")


def _classified(text: str, number: Number) -> Number:
    start, end, digits = number.start, number.end, number.digits
    if regex.fullmatch(r"(?:[12]\d)?\d0", digits) and regex.match(
        r"'?s\b|er\b|-х|-е| ?年代", text[end : end + 4]
    ):
        return replace(number, form="decade")
    if _SAYS_NOTHING.match(text, start):
        return replace(number, form="embedded")
    if _HOUR.match(text, start):
        return replace(
            number, values=(number.values[0], number.values[0] % 12 + 12, (number.values[0] - 1) % 12 + 1)
        )
    amount = _dressed(text, _scaled(text, _signed(text, number)))
    if (amount.unit or not digits.isdecimal() or len(digits) == 3) and _IN_BRACKETS.match(text, start):
        return replace(amount, values=(*amount.values, -amount.values[0]))
    if amount.unit or amount.values != number.values:
        return amount
    if regex.fullmatch(r"1\d{3}|20\d\d|21[0-4]\d", digits) and amount.bound in ("exactly", "about"):
        bound, start = bound_before_date(text, start)
        return replace(number, text=text[start:end], start=start, form="year", bound=bound)
    if len(digits) == 2 and (
        century := regex.search(r"\b([12]\d)(\d\d) ?[-–/] ?$", text[max(0, start - 8) : start])
    ):
        year = int(century[1] + digits) + (100 if digits <= century[2] else 0)
        return replace(number, values=(Decimal(year), *number.values), form="year")
    if regex.fullmatch(r"\d+\.\d+", digits) and _is_label(text, number):
        return replace(number, form="version")
    return amount


def _is_label(text: str, number: Number) -> bool:
    lead = text[max(0, number.start - 40) : number.start]
    word = regex.search(r"(\p{Latin}+)`* $", lead)
    named = word and (zipf(word[1]) < 3 or (word[1].istitle() and zipf(word[1]) < 5))
    return bool(named or _LABELLED.match(lead))


def _signed(text: str, number: Number) -> Number:
    if sign := regex.search(
        r"(?:(?<![\w%] ?|-)-|(?<=\p{L} )[-–]|(?<=^|[(|=:] ?)–|minus )$",
        text[max(0, number.start - 8) : number.start],
    ):
        return replace(number, start=number.start - len(sign[0]), values=tuple(-v for v in number.values))
    return number


def _scaled(text: str, number: Number) -> Number:
    factor, end = scale_at(text, number.end)
    if factor == 1 and (letter := _LETTER_SCALE.match(text, end)):
        factor, end = Decimal(10) ** _LETTER_POWERS[letter[0].strip().lower()], letter.end()
    if factor > 1:
        return replace(number, end=end, values=tuple(v.scaleb(factor.adjusted()) for v in number.values))
    if (rest := _RANGE.match(text, end)) and (
        factor := scale_at(text, rest.end())[0]
    ) > 1:  # "3 to 5 million"
        return replace(number, values=(*number.values, number.values[0].scaleb(factor.adjusted())))
    return number


def _dressed(text: str, number: Number) -> Number:
    unit, start, end = unit_around(text, number.start, number.end)
    bound, start, end = bound_around(text, start, end)
    return replace(number, text=text[start:end], start=start, end=end, unit=unit, bound=bound)


def _values(digits: str, language: str) -> tuple[Decimal, ...]:
    """Nothing for what is no quantity, such as 3.4.8."""
    if len(digits) > _LONGEST:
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
