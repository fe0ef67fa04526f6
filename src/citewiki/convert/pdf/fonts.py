"""What a font's name says about it, and the characters behind glyphs that have no Unicode."""

import ctypes
from dataclasses import dataclass
from typing import Any

import regex
from pypdfium2 import raw

from citewiki.convert.inline.symbol_fonts import (
    SYMBOL_GAP,
    characters_by_code,
    decode_symbols,
    is_symbol_font,
)

_BOLD = regex.compile(r"(?i)bold|black|heavy|-medi$|cmbx|sfbx|sfsx")
_ITALIC = regex.compile(r"(?i)ital|oblique|-it$|cmti|sfti")
_MATH = regex.compile(
    r"(?i)math|^(cm(mi|b?sy|ex)|ms[ab]m|eu[fsre]|rsfs|r?mt(mi|sy|ex|2)|(r|n|new)?[tp]x(mi|sy|ex)|euclid|symbol)"
)
_TEX_EXTENSION = regex.compile(r"(?i)^cmex|mathextension|^[tp]xex$")
_TEX_SYMBOLS = regex.compile(r"(?i)^cmb?sy|mathsymbols|^[tp]xsy$")
_TEX_MATH_ITALIC = regex.compile(r"(?i)^cmmi|mathitalic")
_UNREADABLE = regex.compile(r"[\p{Cc}\p{Cs}\ufffd-\uffff]")
_BULLET_CODES = ("\x7f", "\uf0b7", "\uf0a7")
"""The bullet of the Windows encoding, and those of Word's lists, whatever their font is called."""
_BRACKET_PIECES = dict(zip(map(chr, range(0xF8EB, 0xF8FF)), "⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭", strict=True))
"""Adobe's codes for the pieces of tall brackets."""
_ADOBE_VARIANT = regex.compile(r"[\uf721-\uf7ff]")
"""Adobe's codes for small capitals and old-style digits, which lie 0xF700 above the plain characters."""


# TeX's fonts have fixed codes, and names for their glyphs that PDFium does not know.
_EXTENSION_CODES = characters_by_code(
    {
        0: "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\",
        48: "⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⏐⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂",
        80: "∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√⏐√‖↑↓⏟⏟⏟⏟⇑⇓",
    }
)
_SYMBOL_CODES = characters_by_code(
    {
        0: "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝",
        48: "′∞∈∋△▽\u0338∣∀∃¬∅ℜℑ⊤⊥ℵABCDEFGHIJKLMNOPQRSTUVWXYZ∪∩⊎∧∨",
        96: "⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠",
    }
)
_MATH_ITALIC_CODES = characters_by_code(
    {0: "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ", 40: "↼↽⇀⇁↪↩", 58: ".,</>⋆∂", 96: "ℓ", 123: "ıȷ℘\u20d7"}
)
_AMS_CODES = characters_by_code(
    {
        0: "⊡⊞⊠□■▪◊⧫↻↺⇌⇋⊟⊩⊪⊨↠↞⇇⇉⇈⇊↾⇂↿⇃↣↢⇆⇄↰↱⇝↭↫↬≗≿≳⪆⊸∴∵≑≜≾≲⪅⪕⪖⋞⋟≼≦⩽≶‵",
        58: "≓≒≽≧⩾≷⊏⊐⊳⊲⊵⊴★≬▼▶◀",
        77: "△▲▽≖⋚⋛⪋⪌¥⇛⇚✓⊻⊼⩞∠∡∢∝",
    }
)
_AMS_NEGATION_CODES = characters_by_code(
    {
        0: "≨≩≰≱≮≯⊀⊁≨≩≰≱⪇⪈⋠⋡⋨⋩⋦⋧≰≱⪵⪶⪹⪺⪉⪊≁≇╱╲⊊⊋⊈⊉⫋⫌⫋⫌⊊⊋⊈⊉∦∤∤∦",
        48: "⊬⊮⊭⊯⋭⋬⋪⋫↚↛⇍⇏⇎↮⋇∅∄ABCDEFGHIJKLMNOPQRSTUVWXYZˆˆ˜˜",
    }
)
_TEX_SYMBOL_FONTS = (
    (_TEX_EXTENSION, _EXTENSION_CODES),
    (_TEX_SYMBOLS, _SYMBOL_CODES),
    (regex.compile(r"(?i)^msam"), _AMS_CODES),
    (regex.compile(r"(?i)^msbm"), _AMS_NEGATION_CODES),
)
_TEXT_CODES = {11: "ff", 12: "fi", 13: "fl", 14: "ffi", 15: "ffl", 16: "“", 17: "”", 18: "`", 19: "´"}
_TEXT_CODES |= {21: "–", 22: "—", 27: "ff", 28: "fi", 29: "fl", 30: "ffi", 31: "ffl", 127: "¨"}


@dataclass(frozen=True, slots=True, eq=False)
class Font:
    handle: Any
    name: str
    is_embedded: bool
    is_bold: bool
    is_italic: bool
    is_math: bool
    is_symbolic: bool
    has_hanging_glyphs: bool
    """TeX's large operators and brackets hang down from their baseline."""

    def decode(self, text: str) -> str:
        """Correct the text that the file gives for a glyph."""
        if text in _BRACKET_PIECES:
            return _BRACKET_PIECES[text]
        if self.is_symbolic:
            # PDFium has decoded the Symbol font already, unless the file maps its glyphs to Latin letters.
            is_decoded = self.is_math and not regex.search(r"[A-Za-z\p{Co}]", text)
            return text if is_decoded else decode_symbols(text, self.name)
        if text in _BULLET_CODES:
            return "•"
        text = _ADOBE_VARIANT.sub(lambda match: chr(ord(match[0]) - 0xF700), text)
        return _UNREADABLE.sub(SYMBOL_GAP, decode_symbols(text, self.name))

    def decode_code(self, code: int, *, is_ascii: bool) -> str:
        """Give the character of a glyph that has only a code. `is_ascii` says that the codes spell text."""
        for name_pattern, characters in _TEX_SYMBOL_FONTS:
            if name_pattern.search(self.name):
                return characters.get(code, SYMBOL_GAP)
        if _TEX_MATH_ITALIC.search(self.name) and code in _MATH_ITALIC_CODES:
            return _MATH_ITALIC_CODES[code]
        if self.is_symbolic and 0x20 <= code <= 0xFF:
            return decode_symbols(chr(code), self.name)
        if code == 0x7F and not self.is_embedded:
            return "•"
        if not is_ascii:
            return SYMBOL_GAP
        if 0x20 <= code < 0x7F or 0xC0 <= code <= 0xFF:
            return chr(code)
        return _TEXT_CODES.get(code, SYMBOL_GAP)

    def width_of(self, character: str) -> float:
        """Give the width of a character's glyph, or that of the font's default glyph if it has none."""
        width = ctypes.c_float()
        raw.FPDFFont_GetGlyphWidth(self.handle, ord(character), 1, width)
        return width.value


def read_font(handle: Any) -> Font:
    buffer = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(handle, buffer, len(buffer))
    # A subset has a prefix, as in ABCDEF+Times-Bold.
    name = buffer.value.decode("latin-1").rpartition("+")[2]
    family = regex.sub(r"(?i)[,-](bold|italic|identity).*", "", name)
    return Font(
        handle=handle,
        name=family,
        is_embedded=bool(raw.FPDFFont_GetIsEmbedded(handle)),
        is_bold=bool(_BOLD.search(name)),
        is_italic=bool(_ITALIC.search(name)),
        is_math=bool(_MATH.search(name)),
        is_symbolic=is_symbol_font(family),
        has_hanging_glyphs=bool(_TEX_EXTENSION.search(name)),
    )


def spells_text(text: str) -> bool:
    """Tell whether the codes of a font without a character map are ASCII, as those of old bitmap fonts are.

    The codes of other fonts count their glyphs in some order, and read as nonsense.
    """
    letters = regex.findall(r"[A-Za-z]", text)
    vowel_count = len(regex.findall(r"(?i)[aeiouy]", text))
    usual_count = len(regex.findall(r"[A-Za-z0-9 .,:;()\[\]/\-]", text))
    has_vowels = len(letters) < 20 or 0.27 < vowel_count / len(letters) < 0.6
    return has_vowels and usual_count >= 0.85 * len(text)
