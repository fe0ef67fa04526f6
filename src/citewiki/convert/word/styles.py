"""Works out how a run or a paragraph is formatted, through the styles that it inherits from."""

from dataclasses import dataclass

import regex

from citewiki.convert.inline.styled_text import PLAIN, TextStyle
from citewiki.convert.inline.symbol_fonts import is_symbol_font
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.word.markup import integer, is_true, value

Properties = dict[str, str]

_TOGGLES = ("caps", "strike", "vanish")
"""Where two kinds of style both turn one of these on, it is off."""
_RUN_PROPERTIES = (*_TOGGLES, "dstrike", "vertAlign", "position")
_PARAGRAPH_PROPERTIES = {"outlineLvl": "outlineLvl", "numId": "numPr/numId", "ilvl": "numPr/ilvl"}
_TABLE_REGIONS = ("wholeTable", "band1Vert", "band2Vert", "band1Horz", "band2Horz")
_TABLE_EDGES = ("firstCol", "lastCol", "firstRow", "lastRow")
_ROLES = {
    **dict.fromkeys(("quote", "intense quote", "block text", "quotations"), "quote"),
    **dict.fromkeys(("source code", "html preformatted", "preformatted text", "code"), "code"),
    **dict.fromkeys(("verbatim char", "html code", "source text"), "code"),
}
_LIST_STYLE_NAME = regex.compile(r"list (?:bullet|number) ([2-5])")
_HEADING_NAME = regex.compile(r"heading ?([1-9])")
_LENGTH = regex.compile(r"(-?\d+(?:\.\d+)?)(pt|mm|cm|in|pc|pi)?")
_HALF_POINTS = {None: 1, "pt": 2, "mm": 5.67, "cm": 56.7, "in": 144, "pc": 24, "pi": 24}


@dataclass(frozen=True, slots=True)
class RunFormat:
    style: TextStyle = PLAIN
    shift: float = 0
    """Half-points above the baseline, where the author moved the text instead of making it a superscript."""
    font: str = ""
    private_use_font: str = ""
    """The font that draws the private-use characters."""
    is_hidden: bool = False
    is_capitals: bool = False


@dataclass(frozen=True, slots=True)
class ParagraphFormat:
    style_id: str
    heading_level: int
    role: str
    """"quote", "code" or nothing."""
    list_id: str
    list_level: int | None
    least_depth: int = 1
    """A style such as "List Bullet 2" has a list of its own, which stands indented as a second level."""


@dataclass(frozen=True, slots=True)
class CellStyle:
    """The style of the table that a paragraph stands in, and the regions of it, such as "firstRow"."""

    style_id: str = ""
    regions: frozenset[str] = frozenset()


class Styles:
    def __init__(self, root: Element) -> None:
        self._elements = {style.get("styleId"): style for style in root.iterfind("style")}
        self._defaults = _run_properties(root.find("docDefaults/rPrDefault/rPr"))
        self._default_paragraph_style = ""
        for style_id, style in self._elements.items():
            if style.get("type") == "paragraph" and is_true(style.get("default")):
                self._default_paragraph_style = style_id
        self._inherited: dict[str, Properties] = {}
        self._run_formats: dict[object, RunFormat] = {}

    def paragraph_format(self, settings: Element | None) -> ParagraphFormat:
        style_id = value(settings, "pStyle", self._default_paragraph_style)
        properties = self._style_properties(style_id) | _paragraph_properties(settings)
        outline_level = integer(properties.get("outlineLvl"), 9)
        return ParagraphFormat(
            style_id=style_id,
            heading_level=outline_level + 1 if 0 <= outline_level < 9 else 0,
            role=properties.get("role", ""),
            list_id=properties.get("numId", ""),
            list_level=integer(properties["ilvl"]) if "ilvl" in properties else None,
            least_depth=integer(properties.get("depth"), 1),
        )

    def list_id(self, style_id: str) -> str:
        return self._style_properties(style_id).get("numId", "")

    def is_shaded(self, style_id: str) -> bool:
        return "shading" in self._style_properties(style_id)

    def run_format(self, settings: Element | None, paragraph_style: str, cell: CellStyle) -> RunFormat:
        direct = _run_properties(settings)
        key = (paragraph_style, cell, *direct.items())
        if key not in self._run_formats:
            character_style = self._style_properties(direct.get("rStyle", ""))
            layers = [self._cell_properties(cell), self._style_properties(paragraph_style), character_style]
            properties = self._combined(layers) | direct
            self._run_formats[key] = _run_format(properties, is_code=character_style.get("role") == "code")
        return self._run_formats[key]

    def _combined(self, layers: list[Properties]) -> Properties:
        properties = dict(self._defaults)
        for layer in layers:
            properties.update(layer)
        for name in _TOGGLES:
            count = sum(is_true(layer.get(name)) for layer in layers)
            if count and not is_true(self._defaults.get(name)):
                properties[name] = str(count % 2)
        return properties

    def _cell_properties(self, cell: CellStyle) -> Properties:
        table_style = self._style_properties(cell.style_id)
        properties = dict(table_style)
        for region in (*_TABLE_REGIONS, *_TABLE_EDGES):
            for name in _RUN_PROPERTIES:
                if region in cell.regions and f"{region}.{name}" in table_style:
                    properties[name] = table_style[f"{region}.{name}"]
        return properties

    def _style_properties(self, style_id: str) -> Properties:
        """Each style is resolved once, from its furthest ancestor on, and a cycle ends where it closes."""
        lineage: dict[str, Element | None] = {}
        ancestor_id = style_id
        while ancestor_id not in self._inherited and ancestor_id not in lineage:
            lineage[ancestor_id] = self._elements.get(ancestor_id)
            ancestor_id = value(lineage[ancestor_id], "basedOn")
        properties = self._inherited.get(ancestor_id, {})
        for ancestor_id, style in reversed(lineage.items()):
            properties = properties | _declared_properties(ancestor_id, style)
            self._inherited[ancestor_id] = properties
        return properties


def is_shaded(settings: Element | None) -> bool:
    """Tell whether the settings of a run or a paragraph put a colour behind its text."""
    for shading in () if settings is None else settings.iterfind("shd"):
        has_pattern = shading.get("val", "clear") not in ("clear", "nil")
        if has_pattern or shading.get("fill", "auto").lower() not in ("auto", "ffffff"):
            return True
    return value(settings, "highlight", "none") not in ("none", "white")


def _declared_properties(style_id: str, style: Element | None) -> Properties:
    name = value(style, "name", style_id).lower()
    properties = {}
    if style is not None:
        properties = _run_properties(style.find("rPr")) | _paragraph_properties(style.find("pPr"))
        properties |= _region_properties(style)
        if is_shaded(style.find("pPr")) or is_shaded(style.find("rPr")):
            properties["shading"] = "on"
    if heading := _HEADING_NAME.fullmatch(name):
        properties["outlineLvl"] = str(int(heading[1]) - 1)
    elif name == "title":
        properties["outlineLvl"] = "0"
    if list_style := _LIST_STYLE_NAME.fullmatch(name):
        properties["depth"] = list_style[1]
    if name in _ROLES:
        properties["role"] = _ROLES[name]
    return properties


def _region_properties(table_style: Element) -> Properties:
    properties = {}
    for region in table_style.iterfind("tblStylePr"):
        if region.get("type") in (*_TABLE_REGIONS, *_TABLE_EDGES):
            for name, setting in _run_properties(region.find("rPr")).items():
                properties[f"{region.get('type')}.{name}"] = setting
    return properties


def _paragraph_properties(settings: Element | None) -> Properties:
    properties = {}
    for name, path in _PARAGRAPH_PROPERTIES.items():
        if setting := value(settings, path):
            properties[name] = setting
    return properties


def _run_properties(settings: Element | None) -> Properties:
    properties = {}
    for setting in () if settings is None else settings:
        if setting.tag in _RUN_PROPERTIES or setting.tag == "rStyle":
            properties[setting.tag] = setting.get("val", "on")
        elif setting.tag == "rFonts":
            for script in ("ascii", "hAnsi", "eastAsia"):
                if font := setting.get(f"{script}Theme") or setting.get(script):
                    properties[script] = font
    return properties


def _run_format(properties: Properties, *, is_code: bool) -> RunFormat:
    is_struck = is_true(properties.get("strike")) or is_true(properties.get("dstrike"))
    if properties.get("vertAlign") == "superscript":
        style = TextStyle("raised", is_struck, is_code)
    elif properties.get("vertAlign") == "subscript":
        style = TextStyle("lowered", is_struck, is_code)
    else:
        style = TextStyle("baseline", is_struck, is_code)
    length = _LENGTH.fullmatch(properties.get("position", ""))
    fonts = [properties.get(script, "") for script in ("hAnsi", "ascii", "eastAsia")]
    return RunFormat(
        style=style,
        shift=float(length[1]) * _HALF_POINTS[length[2]] if length else 0,
        font=properties.get("ascii") or properties.get("hAnsi", ""),
        private_use_font=next(filter(is_symbol_font, fonts), ""),
        is_hidden=is_true(properties.get("vanish")),
        is_capitals=is_true(properties.get("caps")),
    )
