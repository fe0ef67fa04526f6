"""Translating what a special character stands for: a picture, a shape or the state of a form field."""

from collections.abc import Callable

from citewiki.convert.legacy_word.streams import Story, Streams, Table, number_at, string_at
from citewiki.convert.legacy_word.styles import xml_text
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.office_art import ShapeProperties, read_shapes, stored_pictures
from citewiki.convert.rtf.elements import add_element
from citewiki.core.records.documents import Image

_FORM_SIGNATURE = b"\xff\xff\xff\xff"
_CHECK_BOX = 1
_DROP_DOWN = 2
_UNSET_RESULT = 25
_HAS_FILE_NAME = 0x66


class Objects:
    def __init__(self, streams: Streams, read_story: Callable[[range, Element], None]) -> None:
        self.pictures: dict[str, bytes] = {}
        self._data = streams.data
        self._read_story = read_story
        self._blocks: dict[int, bytes] = {}
        self._inline_pictures: dict[int, tuple[ShapeProperties, list[Image | None]]] = {}
        self._bytes_left = 2 * len(streams.data)

        drawings = streams.table(Table.DRAWINGS)
        offset = 8 + number_at(drawings, 4, 4)
        self._stored_pictures = stored_pictures(drawings[:offset], streams.main)
        self._groups: dict[int, list[ShapeProperties]] = {}
        # One byte before each drawing says whether it belongs to the main text or to the margins.
        while offset < len(drawings):
            end = offset + 9 + number_at(drawings, offset + 5, 4)
            self._add_groups(read_shapes(drawings[offset + 1 : end]))
            offset = end

        self._shape_ids: dict[int, int] = {}
        for table, story in ((Table.SHAPE_ANCHORS, Story.MAIN), (Table.MARGIN_SHAPE_ANCHORS, Story.MARGINS)):
            for positions, entry in streams.spans(table, 26):
                self._shape_ids[streams.story_start(story) + positions.start] = number_at(entry, 0, 4)
        self._text_boxes: dict[int, range] = {}
        for table, story in (
            (Table.TEXT_BOXES, Story.TEXT_BOXES),
            (Table.MARGIN_TEXT_BOXES, Story.MARGIN_TEXT_BOXES),
        ):
            start = streams.story_start(story)
            # The last entry is a spare one, and so is each that is marked as reusable.
            for positions, entry in list(streams.spans(table, 22))[:-1]:
                if not number_at(entry, 8, 2):
                    self._text_boxes[number_at(entry, 14, 4)] = range(
                        start + positions.start, start + positions.stop
                    )

    def add_floating_shape(self, run: Element, position: int) -> None:
        """A group is read for its first anchor alone, so that many anchors cannot multiply it."""
        shapes = self._groups.pop(self._shape_ids.get(position, -1), [])
        if shapes:
            anchor = add_element(run, "pict/anchor")
            group = self._add_shape(anchor, shapes[0], shapes[0].picture_among(self._stored_pictures))
            for shape in shapes[1:]:
                self._add_shape(group, shape, shape.picture_among(self._stored_pictures))

    def add_inline_picture(self, run: Element, offset: int, program: str | None) -> None:
        """`program` names what made an embedded object, of which the picture is a preview."""
        if offset not in self._inline_pictures:
            block = self._block_at(offset)
            start = number_at(block, 4, 2)
            if number_at(block, 6, 2) == _HAS_FILE_NAME:
                start += 1 + number_at(block, start, 1)
            shapes = read_shapes(block[start:])
            self._inline_pictures[offset] = (
                shapes[0] if shapes else ShapeProperties(),
                stored_pictures(block[start:]),
            )
        shape, pictures = self._inline_pictures[offset]
        if program is not None:
            element = add_element(run, "object")
            add_element(element, "OLEObject", ProgID=xml_text(program))
            self._add_shape(element, shape, next(iter(pictures), None))
        elif pictures or shape.picture_number or shape.word_art:
            self._add_shape(add_element(run, "pict"), shape, next(iter(pictures), None))

    def add_form_state(self, field_start: Element, offset: int) -> None:
        """Read the FFData of a check box or a drop-down list."""
        block = self._block_at(offset)
        data = block[number_at(block, 4, 2) :]
        flags = number_at(data, 4, 2)
        if not data.startswith(_FORM_SIGNATURE) or flags & 3 not in (_CHECK_BOX, _DROP_DOWN):
            return
        offset = string_at(data, 10)[1] + 2
        result = flags >> 2 & 0x1F
        if result == _UNSET_RESULT:
            result = number_at(data, offset, 2)
        if flags & 3 == _CHECK_BOX:
            add_element(field_start, "ffData/checkBox/checked", result)
            return
        add_element(field_start, "ffData/ddList/result", result)
        offset += 2
        # A format, two help texts and two macros stand before the entries.
        for _ in range(5):
            offset = string_at(data, offset)[1] + 2
        count = number_at(data, offset + 2, 2)
        offset += 6
        for _ in range(min(count, _UNSET_RESULT)):
            entry, offset = string_at(data, offset)
            add_element(field_start, "ffData/ddList/listEntry", xml_text(entry))

    def _block_at(self, offset: int) -> bytes:
        """Blocks do not overlap in a sound file, so not much more is read than the stream holds."""
        if offset not in self._blocks:
            self._blocks[offset] = self._data[
                offset : offset + min(number_at(self._data, offset, 4), self._bytes_left)
            ]
            self._bytes_left -= len(self._blocks[offset])
        return self._blocks[offset]

    def _add_groups(self, shapes: list[ShapeProperties]) -> None:
        group: list[ShapeProperties] = []
        for shape in shapes:
            if not shape.is_in_group:
                group = self._groups.setdefault(shape.shape_id, [])
            group.append(shape)

    def _add_shape(self, parent: Element, shape: ShapeProperties, image: Image | None) -> Element:
        element = add_element(
            parent, "shape", alt=xml_text(shape.description[:1000]), hidden=int(shape.is_hidden)
        )
        if image is not None:
            self.pictures[image.name] = image.data
            add_element(element, "imagedata", r_id=image.name)
        elif shape.picture_number:
            add_element(element, "imagedata", r_id="")
        if shape.word_art:
            add_element(element, "textpath", string=xml_text(shape.word_art[:1000].replace("\n", " ")))
        if shape.shape_id in self._text_boxes:
            self._read_story(self._text_boxes.pop(shape.shape_id), add_element(element, "txbxContent"))
        return element
