"""Reads the tables of fonts and colours, and decodes text, whose code page depends on its font."""

import codecs
from dataclasses import dataclass

import regex

from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP, is_symbol_font
from citewiki.convert.rtf.groups import Control, Group, joined_items

_CODE_PAGES_BY_CHARSET = {
    0: 1252,
    77: 10000,
    78: 932,
    79: 949,
    80: 936,
    81: 950,
    85: 10006,
    86: 10081,
    88: 10029,
    89: 10007,
    128: 932,
    129: 949,
    130: 1361,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
    254: 437,
    255: 850,
}
_SYMBOL_CHARSET = 2
_PRIMARIES = ("red", "green", "blue")
_MAC_ENCODINGS = {
    10000: "mac_roman",
    10006: "mac_greek",
    10007: "mac_cyrillic",
    10029: "mac_latin2",
    10081: "mac_turkish",
}
_DOCUMENT_CODE_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0e-\x1d\x1f\ufffe\uffff]")
_REPLACEMENTS = {0x0B: "\n", 0x0C: "\n", 0x1E: "-", **dict.fromkeys(range(0xD800, 0xE000), "\ufffd")}
"""Word's own code 30 is the hyphen that does not break."""


@dataclass(frozen=True, slots=True)
class Font:
    name: str
    encoding: str
    has_unknown_glyphs: bool = False
    """It is a symbol font for which there is no table."""

    @property
    def is_double_byte(self) -> bool:
        return self.encoding in ("cp932", "gbk", "cp949", "cp950", "johab")


class Fonts:
    def __init__(self, root: Group) -> None:
        settings = root.controls()
        code_page = next((page for name, page in _DOCUMENT_CODE_PAGES.items() if name in settings), 1252)
        self._unknown_font = Font("", _encoding(settings.get("ansicpg") or code_page) or "cp1252")
        self._default_number = settings.get("deff")
        self._fonts: dict[int | None, Font] = {}
        for table in root.groups("fonttbl"):
            for entry in _entries(table):
                self._add_font(entry)
        self._colours = _colours(root.group("colortbl"))

    def colour(self, number: int) -> str:
        return self._colours[number] if 0 <= number < len(self._colours) else "auto"

    def font(self, number: int | None) -> Font:
        return self._fonts.get(self._default_number if number is None else number, self._unknown_font)

    def decode(self, text: bytes | str, font_number: int | None) -> str:
        """Give text that can stand in XML."""
        if isinstance(text, bytes):
            font = self.font(font_number)
            text = text.decode(font.encoding, "replace")
            if font.has_unknown_glyphs:
                text = regex.sub(r"\S", SYMBOL_GAP, text)
        return text if text.isprintable() else _NOT_IN_XML.sub("", text.translate(_REPLACEMENTS))

    def plain_text(self, group: Group) -> str:
        """Give the text of a name or a property, which is in the document's code page."""
        pieces = []
        for item in joined_items(group):
            if isinstance(item, bytes):
                pieces.append(item.decode(self._unknown_font.encoding, "replace"))
            elif isinstance(item, str):
                pieces.append(item)
            elif isinstance(item, Group) and not item.is_optional:
                pieces.append(self.plain_text(item))
        return self.decode("".join(pieces), None).strip()

    def _add_font(self, entry: Group) -> None:
        settings = entry.controls()
        name = self.plain_text(entry).partition(";")[0].strip()
        code_page = settings.get("cpg") or _CODE_PAGES_BY_CHARSET.get(settings.get("fcharset", 1), 0)
        # In a symbol font a byte is the code of a glyph, which is looked up when the run is read.
        encoding = "latin-1" if is_symbol_font(name) else _encoding(code_page)
        has_unknown_glyphs = settings.get("fcharset") == _SYMBOL_CHARSET and not is_symbol_font(name)
        if "f" in settings:
            self._fonts[settings["f"]] = Font(
                name, encoding or self._unknown_font.encoding, has_unknown_glyphs
            )


def _entries(table: Group) -> list[Group]:
    """Most programs put each font into a group, and some list the fonts in the table itself."""
    entries = [Group()]
    for item in table.items:
        if isinstance(item, Control) and item.name == "f":
            entries.append(Group())
        if not isinstance(item, Group):
            entries[-1].items.append(item)
    return [*entries, *table.groups()]


def _colours(table: Group) -> list[str]:
    """Give each colour in hexadecimal. An empty entry is the automatic colour."""
    colours = []
    parts: dict[str, int] = {}
    for item in table.items:
        if isinstance(item, Control) and item.name in _PRIMARIES:
            parts[item.name] = item.number or 0
        elif isinstance(item, bytes):
            for _ in range(item.count(b";")):
                colours.append(
                    "".join(f"{parts.get(name, 0):02X}" for name in _PRIMARIES) if parts else "auto"
                )
                parts = {}
    return colours


def _encoding(code_page: int) -> str:
    try:
        return codecs.lookup(_MAC_ENCODINGS.get(code_page, f"cp{code_page}")).name
    except LookupError:
        return ""
