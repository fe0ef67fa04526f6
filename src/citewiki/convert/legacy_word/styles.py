"""Translating the fonts, the styles and the formatting of a binary Word file."""

from dataclasses import dataclass

import regex
from lxml import etree

from citewiki.convert.legacy_word.properties import Properties, Property, number_of, read_properties
from citewiki.convert.legacy_word.streams import Streams, Table, number_at, string_at
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.rtf.elements import add_element

_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0a-\x1f\ufffe\uffff]")
_SWITCHES = {
    Property.STRIKE: "strike",
    Property.DOUBLE_STRIKE: "dstrike",
    Property.CAPITALS: "caps",
    Property.HIDDEN: "vanish",
}
_AS_IN_STYLE = 0x80
_OPPOSITE_OF_STYLE = 0x81
_FONT_SCRIPTS = {
    Property.ASCII_FONT: "ascii",
    Property.OTHER_FONT: "hAnsi",
    Property.EAST_ASIAN_FONT: "eastAsia",
}
_SCRIPTS = {1: "superscript", 2: "subscript"}
_PARAGRAPH_STYLE = 1
_CHARACTER_STYLE = 2
_BUILT_IN_NAMES = {
    **{level: f"heading {level}" for level in range(1, 10)},
    62: "title",
    84: "block text",
    101: "html preformatted",
}
"""A built-in style is stored under its name in the author's language, and with a fixed number."""
_FIRST_NEGATED_LIST = 0xF802


@dataclass(frozen=True, slots=True)
class _Style:
    name: str
    base: int
    properties: Properties


class Stylesheet:
    def __init__(self, streams: Streams) -> None:
        self._fonts = _read_fonts(streams.table(Table.FONTS))
        self._styles = _read_styles(streams.table(Table.STYLES))
        self._switches: dict[int, frozenset[int]] = {}

    def font_name(self, number: int) -> str:
        return self._fonts.get(number, "")

    def to_markup(self) -> Element:
        root = etree.Element("styles")
        for number, style in self._styles.items():
            element = add_element(root, "style", styleId=number)
            add_element(element, "name", style.name)
            add_element(element, "basedOn", style.base)
            add_paragraph_settings(element, style.properties)
            self._add_run_settings(element, style.properties, self._switches_of(style.base))
        return root

    def add_run_settings(self, parent: Element, properties: Properties, paragraph_style: int | None) -> None:
        inherited = self._switches_of(number_of(properties, Property.CHARACTER_STYLE, -1))
        if paragraph_style is not None:
            inherited ^= self._switches_of(paragraph_style)
        self._add_run_settings(parent, properties, inherited)

    def _add_run_settings(self, parent: Element, properties: Properties, inherited: frozenset[int]) -> None:
        if not properties:
            return
        settings = add_element(parent, "rPr")
        switches = _switched_on(properties, inherited)
        for code, tag in _SWITCHES.items():
            if code in properties:
                add_element(settings, tag, int(code in switches))
        if Property.CHARACTER_STYLE in properties:
            add_element(settings, "rStyle", number_of(properties, Property.CHARACTER_STYLE))
        if Property.SCRIPT in properties:
            add_element(
                settings, "vertAlign", _SCRIPTS.get(number_of(properties, Property.SCRIPT), "baseline")
            )
        if Property.POSITION in properties:
            add_element(
                settings, "position", int.from_bytes(properties[Property.POSITION], "little", signed=True)
            )
        fonts = {}
        for code, script in _FONT_SCRIPTS.items():
            if code in properties:
                fonts[script] = self.font_name(number_of(properties, code))
        if fonts:
            etree.SubElement(settings, "rFonts", fonts)

    def _switches_of(self, number: int) -> frozenset[int]:
        """Give the switches that a style turns on. A cycle of styles ends where it closes."""
        lineage: dict[int, _Style] = {}
        while number in self._styles and number not in self._switches and number not in lineage:
            lineage[number] = self._styles[number]
            number = lineage[number].base
        switches = self._switches.get(number, frozenset())
        for number, style in reversed(lineage.items()):
            switches = _switched_on(style.properties, switches)
            self._switches[number] = switches
        return switches


def add_paragraph_settings(parent: Element, properties: Properties) -> Element:
    settings = add_element(parent, "pPr")
    if Property.PARAGRAPH_STYLE in properties:
        add_element(settings, "pStyle", number_of(properties, Property.PARAGRAPH_STYLE))
    if Property.OUTLINE_LEVEL in properties:
        add_element(settings, "outlineLvl", number_of(properties, Property.OUTLINE_LEVEL))
    if Property.LIST_LEVEL in properties:
        add_element(settings, "numPr/ilvl", number_of(properties, Property.LIST_LEVEL))
    if Property.LIST in properties:
        number = number_of(properties, Property.LIST)
        add_element(settings, "numPr/numId", 0x10000 - number if number >= _FIRST_NEGATED_LIST else number)
    if number_of(properties, Property.DROP_CAP) & 7:
        add_element(settings, "framePr", dropCap="drop")
    return settings


def xml_text(text: str) -> str:
    """Join the halves of surrogate pairs, and drop the characters that XML cannot hold."""
    if not text.isascii():
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return _NOT_IN_XML.sub("", text)


def _switched_on(properties: Properties, inherited: frozenset[int]) -> frozenset[int]:
    switches: set[int] = set()
    for code in _SWITCHES:
        setting = number_of(properties, code, _AS_IN_STYLE)
        if setting == 1 or setting == (_AS_IN_STYLE if code in inherited else _OPPOSITE_OF_STYLE):
            switches.add(code)
    return frozenset(switches)


def _read_fonts(data: bytes) -> dict[int, str]:
    fonts: dict[int, str] = {}
    offset = 4
    while offset < len(data):
        end = offset + 1 + data[offset]
        fonts[len(fonts)] = xml_text(
            data[offset + 40 : end].decode("utf-16-le", "replace").partition("\0")[0]
        )
        offset = end
    return fonts


def _read_styles(data: bytes) -> dict[int, _Style]:
    styles = {}
    name_offset = number_at(data, 4, 2)
    offset = 2 + number_at(data, 0, 2)
    for number in range(number_at(data, 2, 2)):
        size = number_at(data, offset, 2)
        entry = data[offset + 2 : offset + 2 + size]
        offset += 2 + size + size % 2
        if number_at(entry, 2, 1) & 0xF in (_PARAGRAPH_STYLE, _CHARACTER_STYLE):
            styles[number] = _read_style(entry, name_offset)
    return styles


def _read_style(entry: bytes, name_offset: int) -> _Style:
    name, offset = string_at(entry, name_offset)
    offset += 2
    properties: Properties = {}
    if entry[2] & 0xF == _PARAGRAPH_STYLE:
        size = number_at(entry, offset, 2)
        # The paragraph's properties open with the number of the style itself.
        properties = read_properties(entry[offset + 4 : offset + 2 + size])
        offset += 2 + size + size % 2
    properties |= read_properties(entry[offset + 2 : offset + 2 + number_at(entry, offset, 2)])
    name = _BUILT_IN_NAMES.get(number_at(entry, 0, 2) & 0xFFF, xml_text(name).partition(",")[0])
    return _Style(name, base=number_at(entry, 2, 2) >> 4, properties=properties)
