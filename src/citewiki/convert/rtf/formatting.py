"""Follows the formatting that is in force at a place in an RTF file, and writes it as Word's properties."""

from dataclasses import dataclass, field

from lxml import etree

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.rtf.elements import add_element
from citewiki.convert.rtf.fonts import Fonts
from citewiki.convert.rtf.old_lists import OldList

_SWITCHES = {"strike": "strike", "striked": "dstrike", "v": "vanish", "caps": "caps"}
_ALIGNMENTS = {"super": "superscript", "sub": "subscript", "nosupersub": "baseline"}
_SHIFTS = {"up": 1, "dn": -1}
_DEFAULT_SHIFT = 6
_PARAGRAPH_CONTROLS = ("s", "outlinelevel", "ls", "ilvl", "intbl", "itap", "dropcapt", "cbpat", "shading")
_BACKGROUNDS = ("cb", "chcbpat", "highlight")
_SCRIPTS = ("loch", "hich", "dbch")
FORMATTING_CONTROLS = {
    *_SWITCHES,
    *_ALIGNMENTS,
    *_SHIFTS,
    *_PARAGRAPH_CONTROLS,
    *_SCRIPTS,
    *_BACKGROUNDS,
    *("plain", "pard", "f", "af", "cs", "cf", "chshdng", "deleted", "mvf"),
}


@dataclass
class Formatting:
    """A group starts with a copy of the formatting around it, and its changes end with it."""

    run: dict[str, str] = field(default_factory=dict)
    paragraph: dict[str, int] = field(default_factory=dict)
    font_number: int | None = None
    double_byte_font: int | None = None
    is_double_byte: bool = False
    is_deleted: bool = False
    old_list: OldList | None = None

    def follow(self, name: str, number: int | None) -> None:
        """The dictionaries are replaced and never changed, so that copies can share them."""
        if name in _PARAGRAPH_CONTROLS:
            self.paragraph = self.paragraph | {name: 1 if number is None else number}
        elif name == "pard":
            self.paragraph = {}
            self.old_list = None
        elif name == "plain":
            self.run = {}
            self.font_number = None
            self.is_double_byte = False
            self.is_deleted = False
        elif name in ("deleted", "mvf"):
            self.is_deleted = number != 0
        elif name in ("f", "af", *_SCRIPTS):
            self._follow_font(name, number)
        else:
            self.run = self.run | _run_setting(name, number)

    def _follow_font(self, name: str, number: int | None) -> None:
        if name in _SCRIPTS:
            self.is_double_byte = name == "dbch"
        elif name == "f":
            self.font_number = number
            self.double_byte_font = None
        elif self.is_double_byte:
            self.double_byte_font = number

    def decode(self, text: bytes | str, fonts: Fonts) -> str:
        has_own_font = self.is_double_byte and fonts.font(self.double_byte_font).is_double_byte
        return fonts.decode(text, self.double_byte_font if has_own_font else self.font_number)

    def table_depth(self) -> int:
        return max(self.paragraph.get("itap", 0), self.paragraph.get("intbl", 0))

    def run_properties(self, fonts: Fonts) -> Element:
        properties = etree.Element("rPr")
        add_element(properties, "rFonts", ascii=fonts.font(self.font_number).name)
        for tag, setting in self.run.items():
            if tag == "cf":
                add_element(properties, "color", fonts.colour(int(setting)))
            elif tag in _BACKGROUNDS:
                add_element(properties, "shd", fill=fonts.colour(int(setting)))
            elif tag == "chshdng":
                add_element(properties, "shd", "clear" if setting == "0" else "solid")
            else:
                add_element(properties, tag, setting)
        return properties

    def paragraph_properties(self, fonts: Fonts) -> Element:
        properties = etree.Element("pPr")
        add_element(properties, "pStyle", f"s{self.paragraph.get('s', 0)}")
        if "outlinelevel" in self.paragraph:
            add_element(properties, "outlineLvl", self.paragraph["outlinelevel"])
        if "ls" in self.paragraph:
            add_element(properties, "numPr/numId", self.paragraph["ls"])
            add_element(properties, "numPr/ilvl", self.paragraph.get("ilvl", 0))
        if self.paragraph.get("cbpat") or self.paragraph.get("shading"):
            pattern = "solid" if self.paragraph.get("shading") else "clear"
            add_element(properties, "shd", pattern, fill=fonts.colour(self.paragraph.get("cbpat", 0)))
        if self.paragraph.get("dropcapt"):
            add_element(properties, "framePr", dropCap="drop")
        properties.append(self.run_properties(fonts))
        if self.is_deleted:
            add_element(properties, "rPr/del")
        return properties


def _run_setting(name: str, number: int | None) -> dict[str, str]:
    if name in _SWITCHES:
        return {_SWITCHES[name]: "0" if number == 0 else "1"}
    if name in _ALIGNMENTS:
        return {"vertAlign": "baseline" if number == 0 else _ALIGNMENTS[name]}
    if name in _SHIFTS:
        return {"position": str(_SHIFTS[name] * (_DEFAULT_SHIFT if number is None else number))}
    if name == "cs":
        return {"rStyle": f"cs{number}"}
    return {name: str(number or 0)}
