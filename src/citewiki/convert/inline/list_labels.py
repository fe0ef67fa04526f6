"""Writing the number of a list item, a heading or a note in the style that the document asks for."""

from collections.abc import Callable
from functools import cache, partial
from string import ascii_lowercase, ascii_uppercase
from typing import Any

LARGEST_STYLED = 3999
"""A larger number is written in digits. A file can claim any number, and a label must not grow with it."""

_ROMAN_VALUES = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
_ROMAN_LETTERS = ("M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I")
_HEBREW_VALUES = (400, 300, 200, 100, 90, 80, 70, 60, 50, 40, 30, 20, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)
_HEBREW_LETTERS = "אבגדהוזחטיכלמנסעפצקרשת"
_GREEK_LETTERS = "αβγδεζηθικλμνξοπρστυφχψω"
_RUSSIAN_LETTERS = "абвгдежзиклмнопрстуфхцчшщыэюя"
_KATAKANA = "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
_IROHA = "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"

WORD_STYLE_CODES = {
    0: "decimal",
    1: "upperRoman",
    2: "lowerRoman",
    3: "upperLetter",
    4: "lowerLetter",
    5: "ordinal",
    6: "cardinalText",
    7: "ordinalText",
    8: "hex",
    9: "chicago",
    10: "ideographDigital",
    11: "japaneseCounting",
    12: "aiueo",
    13: "iroha",
    14: "decimalFullWidth",
    18: "decimalEnclosedCircle",
    19: "decimalFullWidth",
    20: "aiueo",
    21: "iroha",
    22: "decimalZero",
    23: "bullet",
    24: "ganada",
    25: "chosung",
    26: "decimalEnclosedFullstop",
    27: "decimalEnclosedParen",
    28: "decimalEnclosedCircle",
    30: "ideographTraditional",
    31: "ideographZodiac",
    33: "taiwaneseCounting",
    34: "ideographLegalTraditional",
    35: "taiwaneseCounting",
    37: "chineseCounting",
    38: "chineseLegalSimplified",
    39: "chineseCounting",
    45: "hebrew1",
    46: "arabicAlpha",
    47: "hebrew2",
    48: "arabicAbjad",
    51: "hindiNumbers",
    53: "thaiLetters",
    54: "thaiNumbers",
    57: "numberInDash",
    58: "russianLower",
    59: "russianUpper",
    255: "none",
}
"""The styles by the codes that RTF and binary Word files use for them."""


def format_number(number: int, style: str) -> str:
    """Write a number without the punctuation around it. An unknown style gives digits.

    The style is named as in Word ("lowerLetter"), CSS ("lower-alpha"), or HTML and OpenDocument ("a").
    After z, Word's letters go on with aa and bb, and the others with aa and ab.
    """
    if style in ("none", "bullet"):
        return ""
    if style in ("decimalZero", "decimal-leading-zero"):
        return f"{number:02}"
    if style not in _STYLES or not 0 < number <= LARGEST_STYLED:
        return str(number)
    return _STYLES[style](number)


def _additive(values: tuple[int, ...], letters: tuple[str, ...], number: int) -> str:
    label = ""
    for value, letter in zip(values, letters, strict=True):
        count, number = divmod(number, value)
        label += letter * count
    return label


def _roman(number: int) -> str:
    return _additive(_ROMAN_VALUES, _ROMAN_LETTERS, number)


def _hebrew(number: int) -> str:
    label = _additive(_HEBREW_VALUES, tuple(reversed(_HEBREW_LETTERS)), number)
    # Fifteen and sixteen are written as 9 + 6 and 9 + 7.
    return label.replace("יה", "טו").replace("יו", "טז")


def _alphabetic(letters: str, number: int) -> str:
    label = ""
    while number:
        number, index = divmod(number - 1, len(letters))
        label = letters[index] + label
    return label


def _repeating(letters: str, number: int) -> str:
    rounds, index = divmod(number - 1, len(letters))
    return letters[index] * (rounds + 1)


def _cyclic(letters: str, number: int) -> str:
    return letters[(number - 1) % len(letters)]


def _fixed(signs: str, number: int) -> str:
    return signs[number - 1] if number <= len(signs) else str(number)


def _in_digits(digits: str, number: int) -> str:
    return "".join(digits[int(digit)] for digit in str(number))


def _consecutive(first: str, count: int) -> str:
    return "".join(chr(ord(first) + offset) for offset in range(count))


def _english_ordinal(number: int) -> str:
    suffix = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def _spelled(language: str, rules: str, number: int) -> str:
    words = _spelling_engine(language).format_number(number, ruleset_names=[f"spellout-{rules}"])
    return str(words.text).capitalize()


@cache
def _spelling_engine(language: str) -> Any:
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language)


_STYLE_GROUPS: dict[str, Callable[[int], str]] = {
    "upperRoman upper-roman I": _roman,
    "lowerRoman lower-roman i": lambda number: _roman(number).lower(),
    "upperLetter": partial(_repeating, ascii_uppercase),
    "lowerLetter": partial(_repeating, ascii_lowercase),
    "upper-alpha upper-latin A": partial(_alphabetic, ascii_uppercase),
    "lower-alpha lower-latin a": partial(_alphabetic, ascii_lowercase),
    "lower-greek": partial(_alphabetic, _GREEK_LETTERS),
    "upper-greek": partial(_alphabetic, _GREEK_LETTERS.upper()),
    "russianLower": partial(_repeating, _RUSSIAN_LETTERS),
    "russianUpper": partial(_repeating, _RUSSIAN_LETTERS.upper()),
    "ordinal": _english_ordinal,
    "cardinalText": partial(_spelled, "en", "numbering"),
    "ordinalText": partial(_spelled, "en", "ordinal"),
    "hex": "{:X}".format,
    "numberInDash": "- {} -".format,
    "chicago": partial(_repeating, "*†‡§"),
    "decimalEnclosedCircle decimalEnclosedCircleChinese": partial(_fixed, _consecutive("①", 20)),
    "decimalEnclosedParen": partial(_fixed, _consecutive("⑴", 20)),
    "decimalEnclosedFullstop": partial(_fixed, _consecutive("⒈", 20)),
    "decimalFullWidth decimalFullWidth2": partial(_in_digits, _consecutive("０", 10)),
    "hindiNumbers devanagari": partial(_in_digits, _consecutive("०", 10)),
    "thaiNumbers thai": partial(_in_digits, _consecutive("๐", 10)),
    "arabic-indic": partial(_in_digits, _consecutive("٠", 10)),
    "persian": partial(_in_digits, _consecutive("۰", 10)),
    "ideographDigital taiwaneseDigital cjk-decimal": partial(_in_digits, "〇一二三四五六七八九"),
    "koreanDigital": partial(_in_digits, "영일이삼사오육칠팔구"),
    "japaneseCounting japanese-informal": partial(_spelled, "ja", "numbering"),
    "chineseCounting chineseCountingThousand simp-chinese-informal": partial(_spelled, "zh", "numbering"),
    "taiwaneseCounting taiwaneseCountingThousand cjk-ideographic": partial(_spelled, "zh", "numbering"),
    "chineseLegalSimplified simp-chinese-formal": partial(_spelled, "zh", "cardinal-financial"),
    "ideographLegalTraditional": partial(_fixed, "壹貳參肆伍陸柒捌玖拾"),
    "ideographEnclosedCircle": partial(_fixed, _consecutive("㈠", 10)),
    "ideographTraditional cjk-heavenly-stem": partial(_fixed, "甲乙丙丁戊己庚辛壬癸"),
    "ideographZodiac cjk-earthly-branch": partial(_fixed, "子丑寅卯辰巳午未申酉戌亥"),
    "aiueo aiueoFullWidth katakana": partial(_cyclic, _KATAKANA),
    "iroha irohaFullWidth katakana-iroha": partial(_cyclic, _IROHA),
    "ganada": partial(_cyclic, "가나다라마바사아자차카타파하"),
    "chosung": partial(_cyclic, "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
    "hebrew1 hebrew": _hebrew,
    "hebrew2": partial(_repeating, _HEBREW_LETTERS),
    "arabicAlpha": partial(_repeating, "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
    "arabicAbjad": partial(_repeating, "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
    "thaiLetters": partial(_repeating, "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"),
}
_STYLES: dict[str, Callable[[int], str]] = {}
for _names, _write in _STYLE_GROUPS.items():
    _STYLES.update(dict.fromkeys(_names.split(), _write))
