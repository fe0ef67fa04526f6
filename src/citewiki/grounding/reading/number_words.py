"""Numbers that are spelled out, in the languages for which Unicode's CLDR has rules."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import pairwise

import regex
from unicode_rbnf import FormatPurpose, RbnfEngine

_SCALES = {
    2: r"hundred|百",
    3: r"thousand|tausend|tsd|mille|mil|mila|duizend|тыс\p{L}*|千|천",
    4: r"万|萬|만",
    5: r"lakhs?|十万",
    6: r"mill?i[oó]n\p{L}*|milh(?:ão|ões)|mill[oó]n(?:es)?|miljoen|mio|mn|mln|млн|миллион\p{L}*|百万",
    7: r"crores?|千万",
    8: r"亿|億|억",
    9: r"billions?|bn|mil[lj]i?ard\p{L}*|bilh(?:ão|ões)|mrd|млрд|миллиард\p{L}*|十亿",
    10: r"百亿",
    11: r"千亿",
    12: r"trillions?|tn|billionen|трлн|триллион\p{L}*|万亿|兆",
}
_SCALE = regex.compile(
    "[ -]?(?:"
    + "|".join(rf"(?P<e{power}>{words})" for power, words in reversed(_SCALES.items()))
    + r")(?![\p{Latin}\p{Cyrillic}])",
    regex.IGNORECASE,
)
_LARGEST = 10**15
_HAN_DIGITS = dict(zip("〇零一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_HAN_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_HAN_NUMBER = regex.compile(r"[〇零一二两三四五六七八九十][〇零一二两三四五六七八九十百千万亿]*")
_GLUED = regex.compile(r"(?:fold|tausend|(?:mal|fach|jährig|tägig)(?:ig)?(?:e[mnrs]?)?|(?:кратн|летн)\w+)$")
_ROMAN = regex.compile(r"\b(?=[IVX]{2})X{0,3}(?:IX|IV|V?I{0,3})\b|(?<=\p{Ll} )[VX]\b")
_SPELLED = regex.compile(r"[\p{L}--\p{Han}]+(?:-\p{L}+)*", regex.VERSION1)

IMPLIED = {
    "a": (1,), "an": (1,), "single": (1,), "once": (1,), "no": (0,), "none": (0,),
    "both": (2,), "twice": (2,), "pair": (2,), "couple": (2,), "double": (2,), "doubled": (2,),
    "duo": (2,), "twin": (2,), "twins": (2,), "thrice": (3,), "triple": (3,), "tripled": (3,), "trio": (3,),
    "quartet": (4,), "dozen": (12,), "decade": (10,), "century": (100,), "fortnight": (2, 14),
    "half": (50,), "halved": (50,), "quarter": (25,), "beide": (2,), "beiden": (2,), "оба": (2,), "обе": (2,),
    "hundred": (100,), "hundert": (100,), "centaine": (100,), "centena": (100,), "сотня": (100,),
    "thousand": (1000,), "tausend": (1000,), "millier": (1000,), "dutzend": (12,), "douzaine": (12,),
}  # fmt: skip
"""Words that support a number, though nobody would call them one."""


def scale_at(text: str, position: int) -> tuple[Decimal, int]:
    """The factor of the words such as "million" that stand at `position`, and where they end."""
    factor = Decimal(1)
    while factor < _LARGEST and (found := _SCALE.match(text, position)):
        factor *= 10 ** int(str(found.lastgroup)[1:])
        position = found.end()
    return factor, position


def spelled_numbers(text: str, language: str) -> Iterator[tuple[Decimal, int, int]]:
    """Each (value, start, end)."""
    for found in _HAN_NUMBER.finditer(text):
        yield Decimal(_han_value(found[0])), found.start(), found.end()
    position = 0
    while word := _SPELLED.search(text, position):
        value, position = _read_spelled(text, word.start(), language)
        if value is None:
            position = word.start() + len(word[0].partition("-")[0])
        else:
            yield value, word.start(), position


def roman_numerals(text: str) -> Iterator[tuple[Decimal, int, int]]:
    for found in _ROMAN.finditer(text):
        digits = [{"I": 1, "V": 5, "X": 10}[letter] for letter in found[0]]
        signed = (-digit if digit < later else digit for digit, later in pairwise([*digits, 0]))
        yield Decimal(sum(signed)), found.start(), found.end()


def _read_spelled(text: str, start: int, language: str) -> tuple[Decimal | None, int]:
    """Adds up parts for as long as each is of a smaller order: "two hundred and forty-one"."""
    total, room, end, position = None, Decimal("Infinity"), start, start
    while word := _SPELLED.match(text, position):
        spelling = _folded(word[0])
        if spelling not in _values(language):
            spelling = _GLUED.sub("", spelling.partition("-")[0])
        factor, after = scale_at(text, word.start() + len(spelling))
        value = 1 if spelling == "a" and factor > 1 else _values(language).get(spelling)
        if value is None or value >= room:
            break
        total = (total or 0) * factor + value * factor if factor > room else (total or 0) + value * factor
        room = (
            factor if factor > 1 else Decimal(0 if value % 10 or value < 20 else 10 if value < 100 else 100)
        )
        end = after
        position = after + (5 if factor > 1 and text.startswith(" and ", after) else 1)
        if not text.startswith(" ", after):
            break
    return total, end


def _folded(word: str) -> str:
    """Russian writers may or may not dot the ё."""
    return word.lower().replace("ё", "е")


@cache
def _values(language: str) -> dict[str, int]:
    if language not in RbnfEngine.get_supported_languages() or language in ("zh", "ja", "ko", "th"):
        return {}
    engine = RbnfEngine.for_language(language)
    values: dict[str, int] = {}
    for purpose, numbers in (
        (FormatPurpose.ORDINAL, range(1, 32)),
        (FormatPurpose.CARDINAL, (*range(100), *range(100, 1001, 100))),
    ):
        for number in numbers:
            try:
                spellings = engine.format_number(number, purpose).text_by_ruleset.values()
            except Exception:  # The library's errors for a language with no such rule share no base.
                continue
            values |= {_folded(spelling): number for spelling in spellings}
    return values


def _han_value(numeral: str) -> int:
    if not _HAN_POWERS.keys() & set(numeral):
        return int("".join(str(_HAN_DIGITS[digit]) for digit in numeral[:18]))
    total = group = digit = 0
    for character in numeral:
        power = _HAN_POWERS.get(character)
        if power is None:
            digit = _HAN_DIGITS[character]
        elif power < 10**4:
            group, digit = group + (digit or 1) * power, 0
        else:
            total, group, digit = total + (group + digit) * power, 0, 0
    return total + group + digit
