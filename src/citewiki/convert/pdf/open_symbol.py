"""Reads the signs that LibreOffice draws in OpenSymbol, where a document asks for Symbol or Wingdings.

The PDF gives such a glyph the code of the missing font, and does not name that font. So the code m could be
a µ or a ring, and only the width of the glyph tells which.
"""

from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP, decode_symbols

FONT_NAME = "OpenSymbol"

_PRIVATE_OFFSET = 0xF000
_TOLERANCE = 6
# Thousandths of an em, as measured in LibreOffice's PDFs. A row goes on from the code that it starts with.
_WIDTH_ROWS = {
    "Symbol": {
        0x21: "295 714 555 656 832 777 438 389 389 507 583 250 332 250 278 500 500 500 500 500",
        0x35: "500 500 500 500 500 277 277 583 794 583 443 794 767 675 722 611 632 763 625 741",
        0x49: "333 552 760 699 903 732 722 785 741 556 591 610 689 438 768 645 794 640 281 862",
        0x5D: "281 698 508 500 630 548 548 494 433 520 564 603 329 603 548 548 576 520 548 548",
        0x71: "520 548 603 438 576 712 686 493 686 494",
        0xA2: "332 794 343 751 500 775 575 693 625 1015 811 407 811 401 259 794 467 794 794 712",
        0xB6: "532 411 794 794 794 794",
        0xD5: "880 552 577",
        0xE5: "695",
    },
    "Wingdings": {
        0x6C: "1000 952 762 903 928 900 878 491 1000 1000 915 608 605",
        0xA1: "891 891 891 299 299 952 461 890",
        0xD8: "796",
        0xDF: "1000 1000 896 894",
        0xE7: "1000 1000 1000 1000",
        0xFB: "683 828 919 925",
    },
}


def decode_substitute(text: str, width: float) -> str:
    """Return the character that a glyph shows. `width` is in ems. An unknown private code stays as it is."""
    if len(text) != 1:
        return text
    # OpenSymbol has signs and digits of its own, but no Latin letters and none of these private codes.
    if "\uf021" <= text <= "\uf0ff":
        code = ord(text) - _PRIVATE_OFFSET
    elif text <= "\xff" and text.isalpha():
        code = ord(text)
    else:
        return text
    fonts = [name for name in _WIDTH_ROWS if abs(_width_of(name, code) - 1000 * width) < _TOLERANCE]
    if len(fonts) == 1:
        return decode_symbols(chr(code), fonts[0])
    return SYMBOL_GAP if text.isalpha() else text


def _width_of(font_name: str, code: int) -> float:
    for first_code, row in _WIDTH_ROWS[font_name].items():
        widths = row.split()
        if first_code <= code < first_code + len(widths):
            return int(widths[code - first_code])
    return float("inf")
