"""Putting Arabic, Hebrew and other right-to-left text into the order in which it is read and typed.

A PDF holds glyphs from left to right. This undoes what Unicode's bidirectional algorithm did to them.
"""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import regex

from citewiki.text.patterns import lazy_compile

RIGHT_TO_LEFT_LETTER = lazy_compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT_LETTER = lazy_compile(r"\p{Bidi_Class=L}")
_PRESENTATION_FORMS = lazy_compile(r"[\ufb1d-\ufdff\ufe70-\ufefc]+")
_ALEF_THEN_LAM = lazy_compile(r"^([اأإآ])(\p{M}*)ل$")
_BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"), ("«", "»"))

# A line is matched as a string with one letter for each glyph. R is a right-to-left letter, A an Arabic one,
# L a left-to-right capital and l another such letter, and 9 a digit. The comma stands for a separator within
# numbers, the minus for a sign, and % for a unit or a currency. Anything else is a space.
_CLASSES = {"R": "R", "AL": "A", "L": "L", "EN": "9", "AN": "9", "CS": ",", "ES": "-", "ET": "%"}
_LATIN_RUN = r"9*[Ll](?:[^RA]*[Ll9])?%?"
_UNIT_AND_NUMBER = lazy_compile(r"(l{1,3}) (9[9,]*)")
_SPACED_THOUSANDS = r"9{1,3}(?: 999)+(?:,9+)?(?!9)"
_RUN_IN_HEBREW = lazy_compile(rf"{_LATIN_RUN}|{_SPACED_THOUSANDS}|%?9+(?:[,-]9+)*%?")
_RUN_IN_ARABIC = lazy_compile(rf"{_LATIN_RUN}|{_SPACED_THOUSANDS}|9+(?:,9+)*%?")
_RIGHT_TO_LEFT_RUN = lazy_compile(r"[RA](?:[^Ll]*[RA])?")


def is_mostly_right_to_left(text: str) -> bool:
    if text.isascii():
        return False
    return len(RIGHT_TO_LEFT_LETTER.findall(text)) > len(_LEFT_TO_RIGHT_LETTER.findall(text))


def logical_order(texts: Sequence[str], *, is_right_to_left: bool) -> list[int]:
    """Given the glyphs and spaces of a line from left to right, give their indexes in reading order."""
    classes = "".join(map(_class_of, texts))
    if is_right_to_left:
        return _read_from_the_right(classes, 0)
    order = list(range(len(texts)))
    for run in _RIGHT_TO_LEFT_RUN.finditer(classes):
        order[run.start() : run.end()] = _read_from_the_right(run[0], run.start())
    return order


def _read_from_the_right(classes: str, offset: int) -> list[int]:
    """Reverse all but the numbers and the left-to-right words."""
    order = list(range(offset, offset + len(classes)))
    pattern = _RUN_IN_ARABIC if "A" in classes else _RUN_IN_HEBREW
    for run in pattern.finditer(classes):
        spans = [run.span()]
        # "50 mg" and "mg 50" look alike between right-to-left words, and the unit comes last.
        if amount := _UNIT_AND_NUMBER.fullmatch(classes, *run.span()):
            spans = [amount.span(1), amount.span(2)]
        for start, end in spans:
            order[start:end] = order[start:end][::-1]
    return order[::-1]


def _class_of(text: str) -> str:
    letter = _CLASSES.get(unicodedata.bidirectional(text[0]), " ")
    return "l" if letter == "L" and text[0].islower() else letter


def with_brackets_paired(text: str) -> str:
    """Make brackets open and close by their places, since files differ in whether they mirror them."""
    characters = list(text)
    for opening, closing in _BRACKETS:
        is_open = False
        for match in regex.finditer(f"[\\{opening}\\{closing}]", text):
            position = match.start()
            starts_word = not text[position - 1 : position].strip()
            ends_word = not text[position + 1 : position + 2].isalnum()
            is_open = starts_word if starts_word != ends_word else not is_open
            characters[position] = opening if is_open else closing
    return "".join(characters)


def ligature_text(text: str, actual_text: str, width_of: Callable[[str], float]) -> str:
    """Give the plain letters of one glyph in reading order. `width_of` measures a character in its font.

    PDFium reverses the letters that a file gives for a ligature, but not those of a presentation form.
    """
    if not RIGHT_TO_LEFT_LETTER.search(text):
        return text
    if actual_text:
        text = actual_text
    elif len(text) > 1:
        missing_width = width_of("\U0010fffd")
        forms = _presentation_forms().get(text, ())
        if all(width_of(form) == missing_width for form in forms):
            text = text[::-1]
        text = _ALEF_THEN_LAM.sub(r"ل\1\2", regex.sub(r"^(\p{M}+)(.)", r"\2\1", text))
    return _PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]).strip(), text)


@cache
def _presentation_forms() -> dict[str, list[str]]:
    forms: dict[str, list[str]] = {}
    for code in range(0xFB1D, 0xFEFD):
        forms.setdefault(unicodedata.normalize("NFKC", chr(code)), []).append(chr(code))
    return forms
