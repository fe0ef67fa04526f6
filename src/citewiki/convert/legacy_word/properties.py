"""Reading lists of properties, which the specification calls sprms."""

from collections.abc import Iterator
from enum import IntEnum

from citewiki.convert.legacy_word.streams import number_at


class Property(IntEnum):
    """The properties that change what a document says."""

    IS_DELETED = 0x0800
    HAS_FORM_DATA = 0x0806
    STRIKE = 0x0837
    CAPITALS = 0x083B
    HIDDEN = 0x083C
    IS_SPECIAL = 0x0855
    SCRIPT = 0x2A48
    DOUBLE_STRIKE = 0x2A53
    POSITION = 0x4845
    CHARACTER_STYLE = 0x4A30
    ASCII_FONT = 0x4A4F
    EAST_ASIAN_FONT = 0x4A50
    OTHER_FONT = 0x4A51
    DATA_OFFSET = 0x6A03
    SYMBOL = 0x6A09

    IS_IN_TABLE = 0x2416
    ENDS_ROW = 0x2417
    ENDS_INNER_CELL = 0x244B
    ENDS_INNER_ROW = 0x244C
    LIST_LEVEL = 0x260A
    OUTLINE_LEVEL = 0x2640
    DROP_CAP = 0x442C
    PARAGRAPH_STYLE = 0x4600
    LIST = 0x460B
    OVERFLOW_OFFSET = 0x6646
    TABLE_DEPTH = 0x6649

    IS_HEADER_ROW = 0x3404
    ROW_LAYOUT = 0xD608

    HAS_TITLE_PAGE = 0x300A
    FOOTNOTE_RESTART = 0x303C
    ENDNOTE_RESTART = 0x303E
    FOOTNOTE_START = 0x503F
    FOOTNOTE_STYLE = 0x5040
    ENDNOTE_START = 0x5041
    ENDNOTE_STYLE = 0x5042


Properties = dict[int, bytes]

SHORT_CODES = {
    0x0C: Property.LIST_LEVEL,
    0x18: Property.IS_IN_TABLE,
    0x19: Property.ENDS_ROW,
    0x41: Property.IS_DELETED,
    0x47: Property.HAS_FORM_DATA,
    0x57: Property.STRIKE,
    0x5B: Property.CAPITALS,
    0x5C: Property.HIDDEN,
    0x68: Property.SCRIPT,
    0x73: Property.DOUBLE_STRIKE,
    0x75: Property.IS_SPECIAL,
    0x78: Property.OUTLINE_LEVEL,
}
"""The codes by which a piece of a quickly saved file changes one property."""

_KNOWN = frozenset(Property)
_OPERAND_SIZES = {0: 1, 1: 1, 2: 2, 3: 4, 4: 2, 5: 2, 7: 3}
_TAB_CHANGES = 0xC615


def read_properties(data: bytes) -> Properties:
    return {code: operand for code, operand in _entries(data) if code in _KNOWN}


def number_of(properties: Properties, code: Property, default: int = 0) -> int:
    return int.from_bytes(properties[code], "little") if code in properties else default


def _entries(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The top three bits of a code give the size of its operand, or say that the operand does."""
    offset = 0
    while offset + 2 < len(data):
        code = number_at(data, offset, 2)
        offset += 2
        if code >> 13 in _OPERAND_SIZES:
            size = _OPERAND_SIZES[code >> 13]
        elif code == Property.ROW_LAYOUT:
            size = max(number_at(data, offset, 2) - 1, 0)
            offset += 2
        elif code == _TAB_CHANGES and data[offset] == 255:
            size = 2 + 4 * number_at(data, offset + 1, 1)
            size += 1 + 3 * number_at(data, offset + size, 1)
        else:
            size = data[offset]
            offset += 1
        yield code, data[offset : offset + size]
        offset += size
