"""The styles and the rich text of an xlsx workbook."""

import re
from dataclasses import dataclass, field

from citewiki.convert.inline.styled_text import TextStyle
from citewiki.convert.number_formats.values import BUILT_IN_FORMATS
from citewiki.convert.office.drawing_text import Element, is_true
from citewiki.convert.sheets.format_rules import StyleChange
from citewiki.convert.sheets.model import CellStyle, Font, RichText

_ESCAPED_CHARACTERS = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")


@dataclass(frozen=True, slots=True)
class Styles:
    cell_styles: dict[str, CellStyle] = field(default_factory=dict)
    """By their index, as a cell spells it."""
    changes: list[StyleChange] = field(default_factory=list)


def read_styles(root: Element) -> Styles:
    number_formats = dict(BUILT_IN_FORMATS)
    for element in root.iterfind("{*}numFmts/{*}numFmt"):
        number_formats[int(element.get("numFmtId", 0))] = element.get("formatCode", "")
    font_elements = _list_entries(root.find("{*}fonts"), "font")
    fonts = dict(enumerate(map(_read_font, font_elements)))
    white_fonts = {index for index, font in enumerate(font_elements) if _is_white(font.find("{*}color"))}
    fills = _list_entries(root.find("{*}fills"), "fill")
    white_fills = {index for index, fill in enumerate(fills) if _is_white_fill(fill)}

    styles = Styles()
    for index, element in enumerate(_list_entries(root.find("{*}cellXfs"), "xf")):
        font_index = int(element.get("fontId") or 0)
        styles.cell_styles[str(index)] = CellStyle(
            number_format=number_formats.get(int(element.get("numFmtId") or 0), "General"),
            font=fonts.get(font_index, Font()),
            is_white_on_white=font_index in white_fonts and int(element.get("fillId") or 0) in white_fills,
            # A check box is the one feature that Excel attaches to a style in this way.
            is_check_box=element.find(".//{*}xfComplement") is not None,
            is_centred_across=element.find("{*}alignment[@horizontal='centerContinuous']") is not None,
        )
    for element in _list_entries(root.find("{*}dxfs"), "dxf"):
        number_format = element.find("{*}numFmt")
        font = element.find("{*}font")
        change = StyleChange(
            number_format="" if number_format is None else number_format.get("formatCode", ""),
            is_struck=font is not None and _read_font(font).style.is_struck,
        )
        styles.changes.append(change)
    return styles


def read_string(element: Element) -> str | RichText:
    """Read a shared or an inline string. Its phonetic guide is not part of its text."""
    runs: list[tuple[str, Font | None]] = []
    for child in element.iterchildren("{*}t", "{*}r"):
        if child.tag.endswith("t"):
            runs.append((unescape(child.text or ""), None))
        else:
            properties = child.find("{*}rPr")
            font = None if properties is None else _read_font(properties)
            runs.append((unescape(child.findtext("{*}t", "")), font))
    if any(text and font for text, font in runs):
        return RichText(tuple(runs))
    return "".join(text for text, _ in runs)


def unescape(text: str) -> str:
    """A character that XML cannot hold is stored as _x000D_."""
    return _ESCAPED_CHARACTERS.sub(_decode_escapes, text) if "_x" in text else text


def _decode_escapes(match: re.Match[str]) -> str:
    return bytes.fromhex(match[0].replace("_x", "").replace("_", "")).decode("utf-16-be", "replace")


def _list_entries(parent: Element | None, name: str) -> list[Element]:
    """An entry may come in alternative forms, of which the last is the one for all programs."""
    entries = []
    for child in () if parent is None else parent.iterchildren("{*}*"):
        entries += list(child.iter(f"{{*}}{name}"))[-1:]
    return entries


def _is_white(colour: Element | None) -> bool:
    """The first colour of a theme is its background, and number 9 of the old palette is white."""
    if colour is None or colour.get("tint", "0").strip("0."):
        return False
    is_white_by_value = colour.get("rgb", "")[-6:].upper() == "FFFFFF"
    return bool(is_white_by_value or colour.get("theme") == "0" or colour.get("indexed") == "9")


def _is_white_fill(fill: Element) -> bool:
    pattern = fill.find("{*}patternFill")
    if pattern is None:
        return False
    kind = pattern.get("patternType", "none")
    return bool(kind == "none" or (kind == "solid" and _is_white(pattern.find("{*}fgColor"))))


def _read_font(element: Element) -> Font:
    settings = {child.tag.rpartition("}")[2]: child.get("val", "1") for child in element.iterchildren("{*}*")}
    name = settings.get("name") or settings.get("rFont", "")
    is_struck = is_true(settings.get("strike"))
    if settings.get("vertAlign") == "superscript":
        return Font(name, TextStyle("raised", is_struck))
    if settings.get("vertAlign") == "subscript":
        return Font(name, TextStyle("lowered", is_struck))
    return Font(name, TextStyle("baseline", is_struck))
