"""The glyphs of a page with their text and their places, in the order in which they were set."""

import ctypes
from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from pypdfium2 import PdfMatrix, PdfPage, PdfTextPage, raw

from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP
from citewiki.convert.pdf import open_symbol
from citewiki.convert.pdf.fonts import Font, spells_text
from citewiki.convert.pdf.geometry import Box
from citewiki.convert.pdf.objects import PageObjects, TextObject
from citewiki.convert.pdf.right_to_left import RIGHT_TO_LEFT_LETTER, ligature_text

_HYPHEN_AT_LINE_END = 2
"""PDFium gives this code in place of such a hyphen."""
_LEAST_WIDTH = 0.01
_SOFT_HYPHEN = "\u00ad"
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})


@dataclass(slots=True, eq=False)
class Glyph:
    """One sign on the page. Its place is given as if the page were turned so that it stands upright."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    source: TextObject | None = None
    """What stands in for a glyph, such as the value of a form's field, has no source."""
    index: int = -1
    """The glyph's place among those of the page."""
    follows_space: bool = False
    is_struck: bool = False

    @property
    def turn(self) -> int:
        return self.source.turn if self.source and not self.source.is_slanted else 0

    @property
    def box(self) -> Box:
        return Box(self.left, self.baseline - 0.2 * self.size, self.right, self.baseline + 0.8 * self.size)

    @property
    def page_box(self) -> Box:
        return self.box.turned(-self.turn)


def stand_in_glyph(text: str, box: Box, size: float) -> Glyph:
    """Make a glyph of something that is no text on the page, such as a tick box."""
    return Glyph(text, box.left, box.right, baseline=box.centre[1] - 0.3 * size, size=size)


def read_glyphs(page: PdfPage, objects: PageObjects) -> list[Glyph]:
    _widen_inkless_texts(objects)
    text_page = page.get_textpage()
    reader = _GlyphReader(text_page, objects)
    for index in range(text_page.count_chars()):
        reader.read_character(index)
    text_page.close()
    glyphs = reader.glyphs
    _decode(glyphs, reader.unmapped)
    _widen_replacements(glyphs, objects)
    _correct_sizes(glyphs)
    return _without_spaces(glyphs)


def without_overprints(glyphs: list[Glyph]) -> list[Glyph]:
    """Keep one of the glyphs that are printed on top of each other, as for a shadow or a false bold."""
    kept = []
    seen: dict[tuple[str, int, int], Glyph] = {}
    for glyph in glyphs:
        column = int(glyph.left)
        row = int(glyph.baseline / 2)
        nearby = (seen.get((glyph.text, other, row)) for other in (column, column - 1, column + 1))
        twin = next(filter(None, nearby), None)
        if twin and twin.source is not glyph.source and abs(twin.left - glyph.left) < 0.1 * glyph.size:
            continue
        seen[glyph.text, column, row] = glyph
        kept.append(glyph)
    return kept


def _widen_inkless_texts(objects: PageObjects) -> None:
    """PDFium gives no characters for a text object whose box has no width.

    A lone glyph has none if this machine lacks its font, or if it belongs to the unpainted text layer of a
    scan. PDFium widens the box of outlined text by its line, and measures it only when the object moves.
    """
    for text in objects.texts.values():
        has_no_width = min(text.box.width, text.box.height) < _LEAST_WIDTH
        if has_no_width and not (text.font.is_embedded and text.is_painted):
            mode = raw.FPDFTextObj_GetTextRenderMode(text.handle)
            raw.FPDFTextObj_SetTextRenderMode(text.handle, raw.FPDF_TEXTRENDERMODE_STROKE)
            raw.FPDFPageObj_SetStrokeWidth(text.handle, 1)
            raw.FPDFPageObj_Transform(text.handle, 1, 0, 0, 1, 0, 0)
            raw.FPDFTextObj_SetTextRenderMode(text.handle, mode)


class _GlyphReader:
    def __init__(self, text_page: PdfTextPage, objects: PageObjects) -> None:
        self.glyphs: list[Glyph] = []
        self.unmapped: set[Glyph] = set()
        """The glyphs whose text is only their code in the font."""
        self._handle = text_page.raw
        self._text_page = text_page
        self._texts = objects.texts
        self._matrices = [objects.upright.rotate(90 * turn) for turn in range(4)]
        self._x = ctypes.c_double()
        self._y = ctypes.c_double()
        self._rectangle = raw.FS_RECTF()
        self._last_origin = (0.0, 0.0)
        self._follows_space = False
        self._replaced: set[TextObject] = set()

    def read_character(self, index: int) -> None:
        handle = self._handle
        code = raw.FPDFText_GetUnicode(handle, index)
        source = self._texts.get(bytes(raw.FPDFText_GetTextObject(handle, index)))
        is_unmapped = raw.FPDFText_HasUnicodeMapError(handle, index) == 1
        if source is None or (code == ord(" ") and not is_unmapped):
            self._follows_space = self._follows_space or code == ord(" ")
            return
        is_hyphen = code == _HYPHEN_AT_LINE_END and raw.FPDFText_IsHyphen(handle, index)
        text = "-" if is_hyphen else chr(min(code, 0x10FFFF))
        if source.actual_text and RIGHT_TO_LEFT_LETTER.search(source.actual_text):
            # PDFium reorders and parts the characters of such a text, so it is taken whole, once.
            if source in self._replaced:
                return
            self._replaced.add(source)
            text = source.actual_text
        glyph = self._place(index, text, source)
        origin = (self._x.value, self._y.value)
        last = self.glyphs[-1] if self.glyphs else None
        if last and origin == self._last_origin and last.source is source and not is_unmapped:
            # The letters of a ligature, and those of a replacement text, share one origin.
            last.text += " " * self._follows_space + text
            last.right = max(last.right, glyph.right)
        else:
            self.glyphs.append(glyph)
            if is_unmapped or not code:
                self.unmapped.add(glyph)
        self._last_origin = origin
        self._follows_space = False

    def _place(self, index: int, text: str, source: TextObject) -> Glyph:
        matrix: PdfMatrix = self._matrices[0 if source.is_slanted else source.turn]
        rectangle = self._rectangle
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        raw.FPDFText_GetLooseCharBox(self._handle, index, rectangle)
        left, baseline = matrix.on_point(self._x.value, self._y.value)
        one_side = matrix.a * rectangle.left + matrix.c * rectangle.bottom + matrix.e
        other_side = matrix.a * rectangle.right + matrix.c * rectangle.top + matrix.e
        right = max(one_side, other_side)
        if right - left < 0.1 * source.size:
            # An accent has no width of its own, and its ink may lie before its origin.
            left = min(one_side, other_side)
        if source.font.has_hanging_glyphs or (text == "√" and source.font.is_math):
            ink = Box(*matrix.on_rect(*self._text_page.get_charbox(index)))
            baseline = ink.centre[1] - 0.25 * source.size
        return Glyph(text, left, right, baseline, source.size, source, follows_space=self._follows_space)


def _decode(glyphs: list[Glyph], unmapped: set[Glyph]) -> None:
    ascii_fonts = _fonts_with_ascii_codes(glyphs, unmapped) if unmapped else set()
    for glyph in glyphs:
        assert glyph.source
        font = glyph.source.font
        if font.name == open_symbol.FONT_NAME and glyph not in unmapped and glyph.size:
            glyph.text = open_symbol.decode_substitute(glyph.text, (glyph.right - glyph.left) / glyph.size)
        text = glyph.text
        if glyph in unmapped:
            glyph.text = font.decode_code(ord(text[0]), is_ascii=font in ascii_fonts)
        elif text == "\r" and not font.name:
            # dvips names its glyphs by their codes in base 36, and so calls the letter c "CR".
            glyph.text = "c"
        elif text == _SOFT_HYPHEN:
            # Some fonts map their ordinary hyphen to the soft one. What takes up room is seen.
            glyph.text = "-" if glyph.right - glyph.left > 0.15 * glyph.size else ""
        elif font.is_symbolic or not ((text.isascii() and text.isprintable()) or text.isspace()):
            # PDFium gives a character beyond the basic plane as two surrogates.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = ligature_text(text, glyph.source.actual_text, font.width_of)
            glyph.text = font.decode(text.translate(_LIGATURES))


def _fonts_with_ascii_codes(glyphs: list[Glyph], unmapped: set[Glyph]) -> set[Font]:
    """A font that maps most of its glyphs has left out only those for which it knows no character.

    The exception is TeX's bitmap fonts, which have no names, and name only their letters.
    """
    codes: dict[Font, str] = defaultdict(str)
    mapped_texts: dict[Font, str] = defaultdict(str)
    for glyph in glyphs:
        assert glyph.source
        texts = codes if glyph in unmapped else mapped_texts
        texts[glyph.source.font] += glyph.text
    fonts = set()
    for font, text in codes.items():
        mapped_text = mapped_texts[font]
        is_bitmap_font = not font.name and not any(sign in mapped_text for sign in ".,0123456789")
        if (is_bitmap_font or len(text) > len(mapped_text)) and spells_text(text + mapped_text):
            fonts.add(font)
    return fonts


def _widen_replacements(glyphs: list[Glyph], objects: PageObjects) -> None:
    """A replacement text may stand for several objects, such as a letter and its vowel. PDFium places one."""
    replaced = {text.order: text for text in objects.texts.values() if text.actual_text}
    sources = {glyph.source for glyph in glyphs} if replaced else set()
    for glyph in glyphs if replaced else ():
        source = glyph.source
        if not source or not source.actual_text or source.turn:
            continue
        glyph.right = max(glyph.right, source.box.right)
        for order in range(source.order - 2, source.order + 3):
            other = replaced.get(order)
            if other and other not in sources and other.actual_text == source.actual_text:
                glyph.left = min(glyph.left, other.box.left)
                glyph.right = max(glyph.right, other.box.right)


def _correct_sizes(glyphs: list[Glyph]) -> None:
    """A Type 3 font has a scale of its own, so that only the widths of its glyphs tell their size."""
    groups: dict[tuple[Font, float], list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        if glyph.source and not glyph.source.is_slanted:
            groups[glyph.source.font, glyph.size].append(glyph)
    for (_font, size), group in groups.items():
        singles = [glyph for glyph in group[:500] if len(glyph.text) == 1 or glyph.text == SYMBOL_GAP]
        # These signs are half an em wide in most fonts.
        samples = [glyph for glyph in singles if glyph.text in "abdeghnopqu0123456789"] or singles
        widths = [glyph.right - glyph.left for glyph in samples]
        width = median(widths) if widths else size
        if width > 3 * size or (0 < width < size / 15 and group[0].text.isalnum()) or not size:
            for glyph in group:
                glyph.size = max(2 * width, 0.01)


def _without_spaces(glyphs: list[Glyph]) -> list[Glyph]:
    """Note each kind of space on the glyph after it, and number the glyphs."""
    kept: list[Glyph] = []
    follows_space = False
    for glyph in glyphs:
        if glyph.text.isspace():
            follows_space = True
        elif glyph.text:
            glyph.follows_space = glyph.follows_space or follows_space
            glyph.index = len(kept)
            kept.append(glyph)
            follows_space = False
    return kept
