"""The tree of records in a binary PowerPoint file, as Microsoft's [MS-PPT] and [MS-ODRAW] describe it."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

_HEADER = struct.Struct("<HHI")


class Kind(IntEnum):
    DOCUMENT = 0x03E8
    DOCUMENT_ATOM = 0x03E9
    SLIDE = 0x03EE
    SLIDE_ATOM = 0x03EF
    ENVIRONMENT = 0x03F2
    SLIDE_PERSIST = 0x03F3
    SLIDE_SHOW_INFO = 0x03F9
    OBJECT_LIST = 0x0409
    DRAWING_GROUP = 0x040B
    DRAWING = 0x040C
    FOOTER_PLACEHOLDER = 0x0420
    INFO_LIST = 0x07D0
    FONT_COLLECTION = 0x07D5
    OBJECT_REFERENCE = 0x0BC1
    PLACEHOLDER = 0x0BC3
    OUTLINE_REFERENCE = 0x0F9E
    TEXT_HEADER = 0x0F9F
    TEXT_CHARACTERS = 0x0FA0
    TEXT_STYLES = 0x0FA1
    MASTER_STYLES = 0x0FA3
    TEXT_BYTES = 0x0FA8
    NUMBERING = 0x0FAC
    OUTLINE_NUMBERING = 0x0FAE
    OUTLINE_NUMBERING_HEADER = 0x0FAF
    FONT = 0x0FB7
    STRING = 0x0FBA
    HYPERLINK_ATOM = 0x0FD3
    HYPERLINK = 0x0FD7
    SLIDE_NUMBER_FIELD = 0x0FD8
    HEADERS_FOOTERS = 0x0FD9
    HEADERS_FOOTERS_ATOM = 0x0FDA
    SLIDE_LIST = 0x0FF0
    ACTION = 0x0FF2
    ACTION_ATOM = 0x0FF3
    USER_EDIT = 0x0FF5
    CLOCK_FIELD = 0x0FF7
    DATE_FIELD = 0x0FF8
    HEADER_FIELD = 0x0FF9
    FOOTER_FIELD = 0x0FFA
    FORMATTED_CLOCK_FIELD = 0x1015
    TAGS = 0x1388
    BINARY_TAG = 0x138A
    BINARY_TAG_DATA = 0x138B
    COMMENT = 0x2EE0
    ART_GROUP_ROOT = 0xF000
    PICTURE_STORE = 0xF001
    ART_DRAWING = 0xF002
    SHAPE_GROUP = 0xF003
    SHAPE = 0xF004
    GROUP_COORDINATES = 0xF009
    TEXT_BOX = 0xF00D
    CHILD_ANCHOR = 0xF00F
    SLIDE_ANCHOR = 0xF010
    CLIENT_DATA = 0xF011


TAG_DATA = (Kind.TAGS, Kind.BINARY_TAG, Kind.BINARY_TAG_DATA)
"""The path to the records that later versions of PowerPoint added."""


@dataclass(frozen=True, slots=True)
class Record:
    kind: int
    instance: int
    data: memoryview

    def children(self) -> Iterator["Record"]:
        offset = 0
        while offset + _HEADER.size <= len(self.data):
            child = record_at(self.data, offset)
            yield child
            offset += _HEADER.size + len(child.data)

    def find_all(self, *path: Kind) -> Iterator["Record"]:
        for child in self.children():
            if child.kind == path[0]:
                yield from child.find_all(*path[1:]) if path[1:] else [child]

    def find(self, *path: Kind) -> "Record | None":
        return next(self.find_all(*path), None)

    def numbers(self, layout: str, offset: int = 0) -> tuple[int, ...]:
        return struct.unpack_from(f"<{layout}", self.data, offset)

    def number(self, layout: str, offset: int = 0) -> int:
        return self.numbers(layout, offset)[0]

    def text(self) -> str:
        return bytes(self.data).decode("utf-16-le", "replace").partition("\0")[0]


MISSING = Record(0, 0, memoryview(b""))
"""What stands for a record that a damaged file has lost."""


def record_at(stream: memoryview, offset: int) -> Record:
    version_and_instance, kind, length = _HEADER.unpack_from(stream, offset)
    start = offset + _HEADER.size
    return Record(kind, version_and_instance >> 4, stream[start : start + length])


class FieldReader:
    """Reads structures in which a mask says which fields are present."""

    def __init__(self, data: memoryview) -> None:
        self._data = data
        self._offset = 0

    @property
    def is_at_end(self) -> bool:
        return self._offset >= len(self._data)

    def number(self, size: int) -> int:
        """Past the end, every number is 0."""
        start = self._offset
        self._offset += size
        return int.from_bytes(self._data[start : self._offset], "little")

    def skip(self, size: int) -> None:
        self._offset += size

    def fields(self, mask: int, layout: dict[str, tuple[int, int]]) -> dict[str, int]:
        """`layout` gives the bits of the mask and the size of each field, in the order in which they lie."""
        values = {}
        for name, (bits, size) in layout.items():
            if mask & bits:
                values[name] = self.number(size)
        return values
