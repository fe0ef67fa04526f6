"""A PDF page's lines, from PDFium, in the order in which they were set: for nearly all, reading order."""

import ctypes
import math
import re
from collections.abc import Iterator

import pypdfium2
from pypdfium2 import raw

from citewiki.convert.lines import BROKEN_WORD, CELL_GAP, Line, Span, joined_fragments

# A font without a character map gives control codes, and `re` takes four of them for spaces.
_INK = rf"(?:[^\s{BROKEN_WORD}]|[\x1c-\x1f])"
_LINE = re.compile(rf"{_INK}(?:[^\r\n{BROKEN_WORD}]*{_INK})?{BROKEN_WORD}?")
_SPACES = re.compile(r" +")
_FIGURES = re.compile(r"\d[%)]? [-$(]?\d[\d.,%)]* [-$(]?\d")
_BOLD = re.compile(rb"(?i)bold|black|heavy|-medi$|cmbx|sfbx|sfsx")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# TeX sets an accent as a character of its own, before the letter.
_ACCENTS = dict(zip("¨´ˆ˜˘ˇ˚", "\u0308\u0301\u0302\u0303\u0306\u030c\u030a", strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([aeiouAEIOUnczrsgı])(?<!\\w´s)")
_TYPESET = re.compile(f"[ﬀ-ﬄ{''.join(_ACCENTS)}]")


class PageText:
    def __init__(self, page: pypdfium2.PdfPage, number: int) -> None:
        self._owner = page.get_textpage()
        self._handle, self._number = self._owner.raw, number
        self._text: str = self._owner.get_text_range(errors="replace")
        self._is_aligned = len(self._text) == self._owner.count_chars()
        self._width = page.get_width()
        self._box, self._matrix, self._font = (
            raw.FS_RECTF(),
            raw.FS_MATRIX(),
            ctypes.create_string_buffer(128),
        )
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        probes = [self._turn(self._index(len(self._text) * part // 6)) for part in range(1, 6)]
        self._main_turn = max(probes, key=probes.count)

    def lines(self) -> list[Line]:
        return joined_fragments(self._line(*found.span()) for found in _LINE.finditer(self._text))

    def _line(self, start: int, end: int) -> Line:
        text = self._text[start:end]
        first, last = self._index(start), self._index(end - 1)
        middle = self._index(start + text.rfind(" ", 0, len(text) // 2 + 1) + 1)
        is_aside = self._turn(middle) != self._main_turn
        size = raw.FPDFText_GetFontSize(self._handle, middle) * math.hypot(self._matrix.c, self._matrix.d)
        size = max(round(abs(size) * 2) / 2, 1)
        raw.FPDFText_GetCharOrigin(self._handle, middle, self._x, self._y)
        y = (self._y.value, self._width - self._x.value, -self._y.value, self._x.value)[self._main_turn]
        left, right = self._extent(first)[0], self._extent(last)[1]
        cells: tuple[Span, ...] = ()
        if " " in text and not is_aside and self._may_have_cells(text, first, last, right - left, size):
            texts, cells = zip(*self._cells(start, end, (left, right), size), strict=True)
            text = CELL_GAP.join(texts)
        is_bold = self._is_bold(last) and self._is_bold(first) and self._is_bold(middle)
        return Line(_plain(text), self._number, left, right, y, size, is_bold, is_aside, cells)

    def _index(self, offset: int) -> int:
        """PDFium counts characters that its text leaves out, and UTF-16 units."""
        if self._is_aligned:
            return offset
        units = len(self._text[:offset].encode("utf-16-le")) // 2
        return max(int(raw.FPDFText_GetCharIndexFromTextIndex(self._handle, units)), 0)

    def _turn(self, index: int) -> int:
        """Quarter turns of the character, against the clock."""
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)
        return round(math.atan2(self._matrix.b, self._matrix.a) / (math.pi / 2)) % 4

    def _extent(self, index: int) -> tuple[float, float]:
        """Where the character starts and ends, along the page's lines."""
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        start, end = (box.bottom, box.top) if self._main_turn % 2 else (box.left, box.right)
        return (start, end) if self._main_turn < 2 else (-end, -start)

    def _is_bold(self, index: int) -> bool:
        raw.FPDFText_GetFontInfo(self._handle, index, self._font, len(self._font), None)
        return bool(_BOLD.search(self._font.value))

    def _may_have_cells(self, text: str, first: int, last: int, width: float, size: float) -> bool:
        """Measuring each space is slow, so it is done only for a line that looks spread out."""
        if width > size * len(text) * 0.58 or _FIGURES.search(text):
            return True
        if width < self._width * 0.6 or raw.FPDFText_CountRects(
            self._handle, first, last - first + 1
        ) not in (2, 3):
            return False
        return bool(self._owner.get_rect(1)[0] - self._owner.get_rect(0)[2] > size)

    def _cells(self, start: int, end: int, span: Span, size: float) -> Iterator[tuple[str, Span]]:
        left, right = span
        for space in _SPACES.finditer(self._text, start, end):
            before, after = self._index(space.start() - 1), self._index(space.end())
            gap_start, gap_end = self._extent(before)[1], self._extent(after)[0]
            if gap_end - gap_start > size * 0.8:
                yield from self._unglued(start, space.start(), (left, gap_start), size)
                start, left = space.end(), gap_end
        yield from self._unglued(start, end, (left, right), size)

    def _unglued(self, start: int, end: int, span: Span, size: float) -> Iterator[tuple[str, Span]]:
        """PDFium may put no space between cells of one character, which makes 30 of a 3 and a 0."""
        left, right = span
        for offset in range(start + 1, end) if right - left > size * (end - start) else ():
            gap_start, gap_end = (
                self._extent(self._index(offset - 1))[1],
                self._extent(self._index(offset))[0],
            )
            if gap_end - gap_start > size * 0.8 and self._text[offset - 1 : offset + 1].isdecimal():
                yield self._text[start:offset], (left, gap_start)
                start, left = offset, gap_end
        yield self._text[start:end], (left, right)


def _plain(text: str) -> str:
    if not _TYPESET.search(text):
        return text
    return _ACCENTED.sub(
        lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], text.translate(_LIGATURES)
    )
