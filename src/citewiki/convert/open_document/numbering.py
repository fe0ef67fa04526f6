"""Counts the items of OpenDocument lists and numbered headings, and writes their labels."""

from dataclasses import dataclass, field

import regex

from citewiki.convert.inline.list_labels import format_number
from citewiki.convert.inline.symbol_fonts import decode_symbols
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.labelled_blocks import bullet_label
from citewiki.convert.open_document.names import LIBREOFFICE, STYLE, TEXT, XML, whole_number
from citewiki.convert.open_document.styles import Styles

_DEEPEST_LEVEL = 10
_LONGEST_LABEL = 200
_LEVEL_REFERENCE = regex.compile(r"%(\d{1,2})%")
_STYLES_BY_FIRST_NUMBER = {
    "01": "decimalZero",
    "1st": "ordinal",
    "One": "cardinalText",
    "First": "ordinalText",
    "①": "decimalEnclosedCircle",
    "１": "decimalFullWidth",
    "α": "lower-greek",
    "Α": "upper-greek",
    "а": "russianLower",
    "А": "russianUpper",
    "一": "chineseCounting",
    "壹": "chineseLegalSimplified",
    "甲": "ideographTraditional",
    "子": "ideographZodiac",
    "ア": "aiueo",
    "イ": "iroha",
    "가": "ganada",
    "ㄱ": "chosung",
    "א": "hebrew2",
    "أ": "arabicAlpha",
    "ก": "thaiLetters",
    "١": "arabic-indic",
    "۱": "persian",
    "१": "devanagari",
}
"""Beyond 1, a, A, i and I, a format is named by its first numbers, as in "α, β, γ, ..."."""


@dataclass(slots=True)
class Counters:
    """The current number of each level of one list, and of the lists that continue it."""

    numbers: dict[int, int] = field(default_factory=dict)
    looks: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """How each level was last labelled. On a slide, another kind of label starts the count again."""

    def restart(self, level: int) -> None:
        self.numbers = {depth: number for depth, number in self.numbers.items() if depth < level}


class Numbering:
    def __init__(self, styles: Styles, *, is_slide: bool) -> None:
        self._is_slide = is_slide
        self._latest_counters = Counters()
        self._styles = styles
        self._levels: dict[Element, dict[int, Element]] = {}
        self._by_id: dict[str, Counters] = {}
        self._last_by_style: dict[str, Counters] = {}
        self._outline_counters = Counters()
        self._outline_name = None if styles.outline is None else styles.outline.get(f"{STYLE}name", "Outline")

    def counters_of_list(self, element: Element, style_name: str) -> Counters:
        """The counters of an outermost list: new ones, or those of the list that it continues."""
        counters = self._by_id.get(element.get(f"{TEXT}continue-list"))
        if counters is None and style_name == self._outline_name:
            counters = self._outline_counters
        if counters is None and element.get(f"{TEXT}continue-numbering") == "true":
            counters = self._last_by_style.get(style_name)
        previous = element.getprevious()
        if self._is_slide and previous is not None and previous.tag == f"{TEXT}list":
            # A slide's list is saved in pieces, one for each change of its style.
            counters = self._latest_counters
        counters = counters or Counters()
        self._latest_counters = counters
        self._last_by_style[style_name] = counters
        if list_id := element.get(f"{XML}id"):
            self._by_id[list_id] = counters
        return counters

    def counters_by_id(self, list_id: str) -> Counters:
        return self._by_id.setdefault(list_id, Counters())

    def heading_label(self, heading: Element, level: int, list_style_name: str | None) -> str:
        """The label of a heading outside any list. A list style of its own takes it out of the outline."""
        if (
            list_style_name not in (None, self._outline_name)
            or heading.get(f"{TEXT}is-list-header") == "true"
        ):
            return ""
        if heading.get(f"{TEXT}restart-numbering") == "true":
            self._outline_counters.restart(level)
        return self.next_label(self._outline_counters, self._outline_name or "", level, heading) or ""

    def next_label(self, counters: Counters, style_name: str, level: int, item: Element) -> str | None:
        """Count an item. The label of an ordinary bullet is empty, and None means that nothing is shown."""
        level = min(level, _DEEPEST_LEVEL)
        levels = self._levels_of(style_name)
        for depth in range(1, level):
            # A level that was skipped shows its first number.
            counters.numbers.setdefault(depth, _start(levels.get(depth)))
        counters.restart(level + 1)
        level_style = levels.get(level)
        look = _look(level_style)
        if self._is_slide and counters.looks.get(level) != look:
            counters.looks[level] = look
            counters.restart(level)
        if level_style is None or level_style.tag == f"{TEXT}list-level-style-image":
            return ""
        if level_style.tag == f"{TEXT}list-level-style-bullet":
            font = self._styles.font_of(level_style.iterfind(f"{STYLE}text-properties"))
            font = font or self._styles.properties("text", level_style.get(f"{TEXT}style-name")).get(
                "font", ""
            )
            return bullet_label(decode_symbols(level_style.get(f"{TEXT}bullet-char", "")[:1], font))
        following = counters.numbers.get(level, _start(level_style) - 1) + 1
        counters.numbers[level] = whole_number(item, f"{TEXT}start-value", following)
        return _label(levels, level, counters.numbers)[:_LONGEST_LABEL].strip() or None

    def _levels_of(self, style_name: str) -> dict[int, Element]:
        is_outline = style_name == self._outline_name
        style = self._styles.outline if is_outline else self._styles.list_styles.get(style_name)
        if style is None:
            return {}
        if style not in self._levels:
            self._levels[style] = {whole_number(level, f"{TEXT}level"): level for level in style}
        return self._levels[style]


def _start(level_style: Element | None) -> int:
    return 1 if level_style is None else whole_number(level_style, f"{TEXT}start-value")


def _look(level_style: Element | None) -> tuple[str, ...]:
    if level_style is None:
        return ()
    parts = [level_style.get(f"{STYLE}num-{name}", "") for name in ("prefix", "format", "suffix")]
    return (*parts, str(_start(level_style)))


def _label(levels: dict[int, Element], level: int, numbers: dict[int, int]) -> str:
    def number_at(depth: int) -> str:
        return _formatted(numbers[depth], levels[depth]) if depth in levels and depth in numbers else ""

    style = levels[level]
    if pattern := style.get(f"{STYLE}num-list-format") or style.get(f"{LIBREOFFICE}num-list-format"):
        return _LEVEL_REFERENCE.sub(lambda reference: number_at(int(reference[1])), pattern[:_LONGEST_LABEL])
    first_level = max(level - whole_number(style, f"{TEXT}display-levels") + 1, 1)
    shown = [number_at(depth) for depth in range(first_level, level + 1)] if number_at(level) else []
    joined = ".".join(number for number in shown if number)
    return f"{style.get(f'{STYLE}num-prefix', '')}{joined}{style.get(f'{STYLE}num-suffix', '')}"


def _formatted(number: int, level_style: Element) -> str:
    number_format = level_style.get(f"{STYLE}num-format", "").partition(",")[0]
    if not number_format:
        return ""
    if number_format in ("a", "A") and level_style.get(f"{STYLE}num-letter-sync") == "true":
        return format_number(number, "lowerLetter" if number_format == "a" else "upperLetter")
    return format_number(number, _STYLES_BY_FIRST_NUMBER.get(number_format, number_format))
