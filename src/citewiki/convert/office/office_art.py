"""The shapes and the pictures of binary Word, Excel and PowerPoint files ([MS-ODRAW])."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from citewiki.convert.images import kept_image
from citewiki.core.records.documents import Image

_HEADER = struct.Struct("<HHI")
_CONTAINER = 0xF
_PICTURE_ENTRY = 0xF007
_SHAPE = 0xF00A
_PROPERTY_TABLES = (0xF00B, 0xF122)
_ANCHOR = 0xF010
_PICTURES = range(0xF018, 0xF118)
_ENTRY_SIZE = 36
_IS_IN_GROUP = 0x002
_IS_DELETED_OR_BACKGROUND = 0x408

_WORD_ART = 0x0C0
_PICTURE_NUMBER = 0x104
_DESCRIPTION = 0x381
_TABLE_FLAGS = 0x39F
_FLAGS = 0x3BF
_IS_HIDDEN = 0x20002
"""The flag, and the bit that says that the flag is set on purpose."""


@dataclass(slots=True)
class ShapeProperties:
    shape_id: int = 0
    is_in_group: bool = False
    is_deleted_or_background: bool = False
    anchor: bytes = b""
    """The shape's place, in the form of the program that holds it."""
    numbers: dict[int, int] = field(default_factory=dict)
    texts: dict[int, str] = field(default_factory=dict)

    @property
    def is_hidden(self) -> bool:
        return self.numbers.get(_FLAGS, 0) & _IS_HIDDEN == _IS_HIDDEN

    @property
    def is_table(self) -> bool:
        """PowerPoint stores a table as a group of shapes."""
        return bool(self.numbers.get(_TABLE_FLAGS, 0) & 1)

    @property
    def has_picture(self) -> bool:
        return _PICTURE_NUMBER in self.numbers

    @property
    def description(self) -> str:
        return self.texts.get(_DESCRIPTION, "")

    @property
    def word_art(self) -> str:
        return self.texts.get(_WORD_ART, "")

    @property
    def picture_number(self) -> int:
        """The picture's place in the file's store, from 1, or 0."""
        return self.numbers.get(_PICTURE_NUMBER, 0)

    def picture_among(self, pictures: list[Image | None]) -> Image | None:
        return pictures[self.picture_number - 1] if 0 < self.picture_number <= len(pictures) else None


def read_shapes(data: bytes | memoryview) -> list[ShapeProperties]:
    """Give the shapes in their order. The members of a group follow it."""
    shapes: list[ShapeProperties] = []
    for kind, instance, content in _atoms(memoryview(data)):
        if kind == _SHAPE and len(content) >= 8:
            shape_id, flags = struct.unpack_from("<II", content)
            shapes.append(
                ShapeProperties(
                    shape_id,
                    is_in_group=bool(flags & _IS_IN_GROUP),
                    is_deleted_or_background=bool(flags & _IS_DELETED_OR_BACKGROUND),
                )
            )
        elif kind == _ANCHOR and shapes:
            shapes[-1].anchor = bytes(content)
        elif kind in _PROPERTY_TABLES and shapes:
            _read_properties(content, min(instance, len(content) // 6), shapes[-1])
    return shapes


def stored_pictures(data: bytes | memoryview, other_stream: bytes = b"") -> list[Image | None]:
    """Give the pictures of a store. One that cannot be shown, such as a metafile, is None.

    An entry either holds its picture or points at it in `other_stream`.
    """
    pictures: list[Image | None] = []
    # Pictures do not overlap in a sound file, so no more is read than the stream holds.
    bytes_left = len(other_stream)
    for kind, _, entry in _atoms(memoryview(data)):
        if kind != _PICTURE_ENTRY or len(entry) < _ENTRY_SIZE:
            continue
        record = entry[_ENTRY_SIZE + entry[33] :]
        if not record:
            size, _, offset = struct.unpack_from("<III", entry, 20)
            record = memoryview(other_stream)[offset : offset + min(size, bytes_left)]
            bytes_left -= len(record)
        pictures.append(_read_picture(record))
    return pictures


def _atoms(data: memoryview) -> Iterator[tuple[int, int, memoryview]]:
    """Give the kind, the instance and the content of each record, stepping into all containers."""
    offset = 0
    while offset + _HEADER.size <= len(data):
        version_and_instance, kind, size = _HEADER.unpack_from(data, offset)
        offset += _HEADER.size
        if version_and_instance & 0xF != _CONTAINER:
            yield kind, version_and_instance >> 4, data[offset : offset + size]
            offset += size


def _read_picture(record: memoryview) -> Image | None:
    for kind, instance, content in _atoms(record):
        if kind in _PICTURES:
            # One or two hashes of 16 bytes and a tag of one byte stand before the picture.
            return kept_image(bytes(content[33 if instance & 1 else 17 :]))
    return None


def _read_properties(table: memoryview, count: int, shape: ShapeProperties) -> None:
    data_offset = 6 * count
    for key, value in struct.iter_unpack("<HI", table[:data_offset]):
        property_id = key & 0x3FFF
        shape.numbers.setdefault(property_id, value)
        # The value of a complex property is the length of its data, which follows the table.
        if key & 0x8000:
            if property_id in (_WORD_ART, _DESCRIPTION):
                text = bytes(table[data_offset : data_offset + value]).decode("utf-16-le", "replace")
                shape.texts[property_id] = text.partition("\0")[0]
            data_offset += value
