"""The characters of a binary Word file in their order, with the properties of their runs and paragraphs."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from citewiki.convert.legacy_word.properties import (
    SHORT_CODES,
    Properties,
    Property,
    number_of,
    read_properties,
)
from citewiki.convert.legacy_word.streams import Streams, Table, number_at, read_spans

_PAGE_SIZE = 512
_HAS_ONE_BYTE_CHARACTERS = 0x40000000
_PROPERTY_LIST = 1


@dataclass(frozen=True, slots=True)
class _Piece:
    """A stretch of the text that lies in one place of the stream."""

    positions: range
    offset: int
    character_size: int
    properties: Properties

    def offset_of(self, position: int) -> int:
        return self.offset + (position - self.positions.start) * self.character_size


class _PropertyRanges:
    """The properties of the stream's bytes, which are kept in pages of their own."""

    def __init__(self, streams: Streams, table: Table) -> None:
        self._streams = streams
        self._parsed: dict[bytes, Properties] = {}
        self._overflows: dict[int, Properties] = {}
        self._overflow_bytes_left = 2 * len(streams.data)
        entries: dict[int, Properties] = {}
        for page_number in {number_at(entry, 0, 4) & 0x3FFFFF for _, entry in streams.spans(table, 4)}:
            page = streams.main[page_number * _PAGE_SIZE : (page_number + 1) * _PAGE_SIZE]
            if len(page) == _PAGE_SIZE:
                entries.update(self._read_page(page, is_of_paragraphs=table == Table.PARAGRAPH_PAGES))
        self._ends = sorted(entries)
        self._properties = [entries[end] for end in self._ends]

    def find(self, offset: int) -> tuple[Properties, int]:
        """Give the properties of a byte, and the offset at which they end."""
        index = bisect_right(self._ends, offset)
        if index == len(self._ends):
            return {}, max(len(self._streams.main), offset + 1)
        return self._properties[index], self._ends[index]

    def _read_page(self, page: bytes, is_of_paragraphs: bool) -> Iterator[tuple[int, Properties]]:
        entry_size = 13 if is_of_paragraphs else 1
        count = page[-1]
        for offsets, entry in read_spans(page[: 4 + count * (4 + entry_size)], entry_size):
            start = 2 * entry[0]
            if not offsets:
                continue
            if not start:
                yield offsets.stop, {}
            elif not is_of_paragraphs:
                yield offsets.stop, self._parse(page[start + 1 : start + 1 + page[start]])
            elif page[start]:
                yield offsets.stop, self._parse_paragraph(page[start + 1 : start + 2 * page[start]])
            else:
                yield offsets.stop, self._parse_paragraph(page[start + 2 : start + 2 + 2 * page[start + 1]])

    def _parse(self, data: bytes) -> Properties:
        if data not in self._parsed:
            self._parsed[data] = read_properties(data)
        return self._parsed[data]

    def _parse_paragraph(self, data: bytes) -> Properties:
        """The number of the style comes first. Properties that do not fit a page lie in the data stream."""
        properties = {Property.PARAGRAPH_STYLE: data[:2], **self._parse(data[2:])}
        if Property.OVERFLOW_OFFSET not in properties:
            return properties
        offset = number_of(properties, Property.OVERFLOW_OFFSET)
        if offset not in self._overflows:
            size = number_at(self._streams.data, offset, 2)
            self._overflow_bytes_left -= size
            if self._overflow_bytes_left < 0:
                raise ValueError("its paragraphs' properties overlap")
            self._overflows[offset] = read_properties(self._streams.data[offset + 2 : offset + 2 + size])
        return properties | self._overflows[offset]


class Text:
    def __init__(self, streams: Streams) -> None:
        self._pieces = _read_pieces(streams.table(Table.PIECES))
        self._piece_ends = [piece.positions.stop for piece in self._pieces]
        if not self._pieces or self._piece_ends[-1] > len(streams.main):
            raise ValueError("its text is missing")
        self.characters = "".join(_decode(piece, streams.main) for piece in self._pieces)
        """One for each position, so a character outside the Basic Multilingual Plane takes two."""
        self._run_properties = _PropertyRanges(streams, Table.CHARACTER_PAGES)
        self._paragraph_properties = _PropertyRanges(streams, Table.PARAGRAPH_PAGES)

    def runs(self, start: int, stop: int) -> Iterator[tuple[range, Properties]]:
        while start < stop:
            piece = self._piece_at(start)
            offset = piece.offset_of(start)
            properties, end_offset = self._run_properties.find(offset)
            length = max((end_offset - offset) // piece.character_size, 1)
            end = min(start + length, piece.positions.stop, stop)
            yield range(start, end), properties | piece.properties if piece.properties else properties
            start = end

    def paragraph_properties(self, mark_position: int) -> Properties:
        piece = self._piece_at(mark_position)
        return self._paragraph_properties.find(piece.offset_of(mark_position))[0] | piece.properties

    def _piece_at(self, position: int) -> _Piece:
        return self._pieces[bisect_right(self._piece_ends, position)]


def _read_pieces(data: bytes) -> list[_Piece]:
    """The table of pieces follows the lists of properties that they can name."""
    property_lists: dict[int, Properties] = {}
    offset = 0
    while number_at(data, offset, 1) == _PROPERTY_LIST:
        end = offset + 3 + number_at(data, offset + 1, 2)
        property_lists[len(property_lists)] = read_properties(data[offset + 3 : end])
        offset = end
    pieces: list[_Piece] = []
    for positions, entry in read_spans(data[offset + 5 : offset + 5 + number_at(data, offset + 1, 4)], 8):
        if positions.start > positions.stop or (positions.start and not pieces):
            raise ValueError("its pieces of text are out of order")
        location, change = struct.unpack_from("<IH", entry, 2)
        properties: Properties = {}
        if change & 1:
            properties = property_lists.get(change >> 1, {})
        elif change >> 1 & 0x7F in SHORT_CODES:
            properties = {SHORT_CODES[change >> 1 & 0x7F]: bytes([change >> 8])}
        if location & _HAS_ONE_BYTE_CHARACTERS:
            pieces.append(_Piece(positions, (location - _HAS_ONE_BYTE_CHARACTERS) // 2, 1, properties))
        else:
            pieces.append(_Piece(positions, location, 2, properties))
    return pieces


def _decode(piece: _Piece, stream: bytes) -> str:
    data = stream[piece.offset : piece.offset_of(piece.positions.stop)]
    if len(data) < len(piece.positions) * piece.character_size:
        raise ValueError("its text ends early")
    if piece.character_size == 1:
        return data.decode("cp1252", "replace")
    return "".join(map(chr, struct.unpack(f"<{len(piece.positions)}H", data)))
