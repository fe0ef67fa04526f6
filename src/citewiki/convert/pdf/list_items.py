"""Telling the label of a list's item from the start of an ordinary line."""

from typing import NamedTuple

import regex

from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP
from citewiki.convert.pdf.lines import Line
from citewiki.text.patterns import lazy_compile

_BULLET = lazy_compile(r"[•‣◦▪▫●■○∙·◆❖➢➤►▶⧫⬩]\s*(?=\S)")
_DASH = lazy_compile(r"[-–—o] (?=\p{L})")
_NUMBER = lazy_compile(r"([1-9]\d{0,2})[.)](?: (?=\S)|(?=[\p{Arabic}\p{Hebrew}\p{Han}])(?!\d))")
_OTHER_LABEL = lazy_compile(
    r"(?:\((?:\d{1,3}|\p{L}|[ivxlc]{2,6}|[IVXLC]{2,6}|([a-z])\1)\)|(?:\p{L}|[ivxlc]{2,6}|[IVXLC]{2,6})[.)]"
    r"|\d{1,3}(?:\.\d{1,3})+\.?|\[\d{1,3}\]) (?=\P{N})"
)
_NOTE_LABEL = lazy_compile(r"[a-n†‡§]|\*\*+|[⁰¹²³⁴-⁹]+|\^\(\w+\)")
_MEANINGFUL_SIGN = lazy_compile(r"(?:\[[ x]\]|[□◻❏❐❑❒✓✔✗✘]) |\* (?=\p{Lu})")
"""Signs that say something, and so stay in the text. A star may be the mark of a note."""


class ListLabel(NamedTuple):
    length: int
    """Characters to cut from the text. A label other than a bullet or a plain number stays in it."""
    number: int = 0
    is_certain: bool = True
    """If it is not, a sentence that runs on from the line above could start the same way."""


def find_label(line: Line) -> ListLabel | None:
    text = line.text
    if bullet := _BULLET.match(text):
        return ListLabel(bullet.end())
    if _MEANINGFUL_SIGN.match(text):
        return ListLabel(0)
    if text.startswith(f"{SYMBOL_GAP} "):
        return ListLabel(0, is_certain=line.texts[0] == SYMBOL_GAP)
    if len(line.texts) > 1 and _NOTE_LABEL.fullmatch(line.texts[0]):
        return ListLabel(0)
    dash = _DASH.match(text)
    number = _NUMBER.match(text)
    match = dash or number or _OTHER_LABEL.match(text)
    if not match:
        return None
    is_set_off = line.texts[0] == match[0].strip()
    opens_sentence = text[match.end()].isupper()
    if dash:
        is_dash = is_set_off or (opens_sentence and text[0] != "o")
        return ListLabel(match.end(), is_certain=is_set_off or opens_sentence) if is_dash else None
    if number:
        is_certain = is_set_off or (opens_sentence and len(match[1]) < 3)
        return ListLabel(match.end(), int(match[1]), is_certain)
    # "A. Smith" starts with an initial, and "3.5 million" with a number.
    if not is_set_off and (regex.match(r"\p{Lu}\. ", text) or (text[0].isdigit() and not opens_sentence)):
        return None
    return ListLabel(0, is_certain=is_set_off)


def is_labelled_text(line: Line) -> bool:
    """Tell whether the line's only wide gap follows a list's label, so that it is no row of a table."""
    if len(line.segments) != 2 or len(line.texts[0]) > 24:
        return False
    label = find_label(line)
    is_whole_label = " " not in line.texts[0] or line.texts[0][0] == "["
    return bool(label) and is_whole_label and bool(regex.search(r"\p{L}", line.texts[1]))
