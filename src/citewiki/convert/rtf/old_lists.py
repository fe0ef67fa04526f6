"""Counts the lists of Word 95 and WordPad, which each paragraph describes for itself."""

from citewiki.convert.inline.list_labels import format_number
from citewiki.convert.inline.symbol_fonts import decode_symbols
from citewiki.convert.rtf.fonts import Fonts
from citewiki.convert.rtf.groups import Group

_STYLES = {
    "pnucltr": "upperLetter",
    "pnlcltr": "lowerLetter",
    "pnucrm": "upperRoman",
    "pnlcrm": "lowerRoman",
    "pnord": "ordinal",
    "pncard": "cardinalText",
    "pnordt": "ordinalText",
}
_LONGEST_AFFIX = 32


class OldList:
    """The label of the paragraphs that follow one `pn` group. It serves where they store none."""

    def __init__(self, group: Group, fonts: Fonts) -> None:
        settings = group.controls()
        self.level = max(settings.get("pnlvl", 1), 1) - 1
        self.has_labels = bool(settings.keys() & {"pnlvl", "pnlvlbody", "pnlvlblt"})
        self._style = next((style for name, style in _STYLES.items() if name in settings), "decimal")
        self._before = fonts.plain_text(group.group("pntxtb"))[:_LONGEST_AFFIX]
        self._after = fonts.plain_text(group.group("pntxta"))[:_LONGEST_AFFIX]
        if "pnlvlblt" in settings:
            self._style = "bullet"
            self._before = decode_symbols(self._before, fonts.font(settings.get("pnf")).name)
        self._start = settings.get("pnstart", 1)
        self._count = 0

    def next_label(self, previous: "OldList | None") -> str:
        """The count goes on from the paragraph before, if that is in a list of the same look."""
        is_continued = previous is not None and previous._look() == self._look()
        self._count = previous._count + 1 if previous and is_continued else self._start
        return f"{self._before}{format_number(self._count, self._style)}{self._after}"

    def _look(self) -> tuple[object, ...]:
        return self.level, self._style, self._before, self._after, self._start
