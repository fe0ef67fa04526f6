"""Translating the definitions of a binary Word file's lists."""

from lxml import etree

from citewiki.convert.inline.list_labels import WORD_STYLE_CODES
from citewiki.convert.legacy_word.properties import read_properties
from citewiki.convert.legacy_word.streams import Streams, Table, number_at, string_at
from citewiki.convert.legacy_word.styles import Stylesheet, xml_text
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.rtf.elements import add_element

_LEVEL_COUNT = 9
_DEFINITION_SIZE = 28
_LEVEL_SIZE = 28
_INSTANCE_SIZE = 16
_PLACEHOLDERS = {level: f"%{level + 1}" for level in range(_LEVEL_COUNT)}
"""In a label, the characters 0 to 8 stand for the numbers of the levels."""
_IS_LEGAL = 0x04
_LIMITS_RESTART = 0x08
_OVERRIDES_START = 0x10
_OVERRIDES_LEVEL = 0x20


def numbering_markup(streams: Streams, stylesheet: Stylesheet) -> Element:
    root = etree.Element("numbering")
    _add_definitions(root, streams.table(Table.LISTS, with_rest=True), stylesheet)
    _add_instances(root, streams.table(Table.LIST_INSTANCES), stylesheet)
    return root


def _add_definitions(root: Element, data: bytes, stylesheet: Stylesheet) -> None:
    """The levels of all the lists follow the table of the lists."""
    table_end = 2 + _DEFINITION_SIZE * number_at(data, 0, 2)
    offset = table_end
    for start in range(2, min(table_end, len(data)), _DEFINITION_SIZE):
        definition = add_element(root, "abstractNum", abstractNumId=number_at(data, start, 4))
        has_one_level = number_at(data, start + 26, 1) & 1
        for index in range(1 if has_one_level else _LEVEL_COUNT):
            level = add_element(definition, "lvl", ilvl=index)
            add_element(level, "pStyle", number_at(data, start + 8 + 2 * index, 2))
            offset = _fill_level(level, data, offset, stylesheet)


def _add_instances(root: Element, data: bytes, stylesheet: Stylesheet) -> None:
    """An instance uses a definition. What each overrides follows the table of the instances."""
    table_end = 4 + _INSTANCE_SIZE * number_at(data, 0, 4)
    offset = table_end
    for number, start in enumerate(range(4, min(table_end, len(data)), _INSTANCE_SIZE), 1):
        instance = add_element(root, "num", numId=number)
        add_element(instance, "abstractNumId", number_at(data, start, 4))
        offset += 4
        for _ in range(min(number_at(data, start + 12, 1), _LEVEL_COUNT)):
            first_number = number_at(data, offset, 4)
            flags = number_at(data, offset + 4, 1)
            offset += 8
            override = add_element(instance, "lvlOverride", ilvl=flags & 0xF)
            if flags & _OVERRIDES_LEVEL:
                first_number = number_at(data, offset, 4)
                offset = _fill_level(add_element(override, "lvl"), data, offset, stylesheet)
            if flags & _OVERRIDES_START:
                add_element(override, "startOverride", first_number)


def _fill_level(level: Element, data: bytes, offset: int, stylesheet: Stylesheet) -> int:
    """Give the offset of the next level."""
    flags = number_at(data, offset + 5, 1)
    add_element(level, "start", number_at(data, offset, 4))
    add_element(level, "numFmt", WORD_STYLE_CODES.get(number_at(data, offset + 4, 1), "decimal"))
    if flags & _IS_LEGAL:
        add_element(level, "isLgl")
    if flags & _LIMITS_RESTART:
        add_element(level, "lvlRestart", number_at(data, offset + 26, 1))
    properties_start = offset + _LEVEL_SIZE + number_at(data, offset + 25, 1)
    properties_end = properties_start + number_at(data, offset + 24, 1)
    stylesheet.add_run_settings(level, read_properties(data[properties_start:properties_end]), None)
    pattern, end = string_at(data, properties_end)
    add_element(level, "lvlText", xml_text(pattern.translate(_PLACEHOLDERS)))
    return end
