"""Counting the numbered paragraphs of one text box as PowerPoint does."""

from dataclasses import dataclass

from citewiki.convert.inline.list_labels import format_number
from citewiki.convert.office.labelled_blocks import as_item
from citewiki.core.records.documents import Block

_STYLES_BY_PREFIX = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "arabicDb": "decimalFullWidth",
    "arabic1": "arabicAlpha",
    "arabic2": "arabicAbjad",
    "hebrew2": "hebrew2",
    "ea1": "chineseCounting",
    "thaiAlpha": "thaiLetters",
    "thaiNum": "thaiNumbers",
    "hindiNum": "hindiNumbers",
}
_PATTERNS_BY_SUFFIX = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}


@dataclass(frozen=True, slots=True)
class AutoNumber:
    scheme: str = "arabicPeriod"
    """A name from DrawingML, such as "alphaLcParenR" for a), b), c)."""
    start: int = 1

    def label(self, position: int) -> str:
        """The label of the paragraph at this position in its list, counted from 0."""
        styles = [style for prefix, style in _STYLES_BY_PREFIX.items() if self.scheme.startswith(prefix)]
        number = format_number(self.start + position, styles[0] if styles else "decimal")
        for suffix, pattern in _PATTERNS_BY_SUFFIX.items():
            if self.scheme.endswith(suffix):
                return pattern.format(number)
        return number


Marker = AutoNumber | str | None
"""What stands before a paragraph: a number, the label of a bullet (often empty), or nothing."""


class ListCounter:
    """A list goes on across deeper paragraphs, and ends at any other paragraph of its own level or above."""

    def __init__(self) -> None:
        self._open_lists: dict[int, tuple[AutoNumber, int]] = {}

    def marked(self, draft: Block, marker: Marker, level: int) -> Block:
        """Call this for each paragraph that is not empty, in order. Levels count from 1."""
        previous_marker, position = self._open_lists.get(level, (None, 0))
        self._open_lists = {depth: state for depth, state in self._open_lists.items() if depth < level}
        if marker is None:
            return draft
        if isinstance(marker, str):
            return as_item(draft, marker, level)
        position = position + 1 if marker == previous_marker else 0
        self._open_lists[level] = (marker, position)
        return as_item(draft, marker.label(position), level)
