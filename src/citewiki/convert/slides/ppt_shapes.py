"""Reads the shapes of one slide, master or notes page in a binary PowerPoint file."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace

from citewiki.convert.blocks import block
from citewiki.convert.office.conversion import Conversion
from citewiki.convert.office.office_art import ShapeProperties, read_shapes
from citewiki.convert.office.page_numbers import PAGE_NUMBER
from citewiki.convert.slides.ppt_file import PptFile, Sheet
from citewiki.convert.slides.ppt_records import TAG_DATA, Kind, Record
from citewiki.convert.slides.ppt_text import TITLE_TYPES, StoredText, TextReader
from citewiki.convert.slides.shapes import Box, Shape, SlideTable, Transform, group_of
from citewiki.convert.tables.block_tables import BlockCell
from citewiki.core.records.documents import Block

MASTER_UNITS_TO_POINTS = Transform(1 / 8, 1 / 8)

_FOOTER_PLACEHOLDERS = (7, 8, 9, 10)
"""The date, the slide number, the footer and the header."""


class ShapeReader:
    def __init__(
        self,
        ppt: PptFile,
        sheet: Sheet,
        text_reader: TextReader,
        conversion: Conversion,
        *,
        is_master: bool = False,
    ) -> None:
        self._ppt = ppt
        self._sheet = sheet
        self._text_reader = text_reader
        footer_fields = {**text_reader.field_values, Kind.SLIDE_NUMBER_FIELD: PAGE_NUMBER}
        self._footer_reader = replace(text_reader, field_values=footer_fields)
        self._conversion = conversion
        self._is_master = is_master
        self._unused_outline = dict(enumerate(sheet.outline))

    def shapes(self) -> list[Shape]:
        root = self._sheet.record.find(Kind.DRAWING, Kind.ART_DRAWING, Kind.SHAPE_GROUP)
        return self._members(root.children() if root else [], MASTER_UNITS_TO_POINTS)

    def _members(self, records: Iterable[Record], transform: Transform) -> list[Shape]:
        shapes = []
        for record in records:
            if record.kind == Kind.SHAPE_GROUP:
                shapes.append(self._group(record, transform))
            elif record.kind == Kind.SHAPE and not record.find(Kind.GROUP_COORDINATES):
                shapes.append(self._shape(record, transform))
        return shapes

    def _group(self, group: Record, transform: Transform) -> Shape:
        """The first shape of a group describes the group itself."""
        leader = group.find(Kind.SHAPE)
        if leader is None:
            return Shape(None)
        box = _box(leader, transform)
        coordinates = leader.find(Kind.GROUP_COORDINATES)
        if box and coordinates:
            transform = Transform.between(Box(*coordinates.numbers("4i")), box)
        members = self._members(group.children(), transform)
        properties = _properties_of(leader)
        if properties.is_table:
            return Shape(box, table=_table(members), is_hidden=properties.is_hidden)
        return group_of(members, is_hidden=properties.is_hidden)

    def _shape(self, record: Record, transform: Transform) -> Shape:
        properties = _properties_of(record)
        if properties.is_deleted_or_background:
            return Shape(None)
        shape = Shape(_box(record, transform), is_hidden=properties.is_hidden)
        placeholder = record.find(Kind.CLIENT_DATA, Kind.PLACEHOLDER)
        stored = self._stored_text(record)
        # PowerPoint 2007 and later mark a footer with a record of its own.
        is_footer = record.find(Kind.CLIENT_DATA, Kind.FOOTER_PLACEHOLDER) is not None
        if self._is_master and (placeholder or is_footer):
            return Shape(None)
        if is_footer or (placeholder and placeholder.number("B", 4) in _FOOTER_PLACEHOLDERS):
            shape.role = "footer"
        elif stored.text_type in TITLE_TYPES:
            shape.role = "title"
        text_reader = self._footer_reader if self._is_master or shape.role == "footer" else self._text_reader
        shape.blocks = text_reader.blocks(stored) + self._other_content(record, properties)
        return shape

    def _stored_text(self, shape: Record) -> StoredText:
        text_box = shape.find(Kind.TEXT_BOX)
        if text_box is None:
            return StoredText([])
        if reference := text_box.find(Kind.OUTLINE_REFERENCE):
            return self._unused_outline.pop(reference.number("I"), StoredText([]))
        return StoredText(list(text_box.children()), shape.find(Kind.CLIENT_DATA, *TAG_DATA, Kind.NUMBERING))

    def _other_content(self, shape: Record, properties: ShapeProperties) -> list[Block]:
        blocks = []
        if word_art := properties.word_art.strip():
            blocks.append(block("paragraph", word_art))
        image = properties.picture_among(self._ppt.pictures)
        is_object = shape.find(Kind.CLIENT_DATA, Kind.OBJECT_REFERENCE) is not None
        if is_object:
            blocks.append(self._conversion.gap("embedded object"))
        if image or (properties.has_picture and not is_object):
            blocks.append(self._conversion.picture(image, properties.description))
        return blocks


def _properties_of(shape: Record) -> ShapeProperties:
    return next(iter(read_shapes(shape.data)), ShapeProperties())


def _box(shape: Record, transform: Transform) -> Box | None:
    if anchor := shape.find(Kind.CHILD_ANCHOR):
        return transform.apply(Box(*anchor.numbers("4i")))
    if anchor := shape.find(Kind.SLIDE_ANCHOR):
        top, left, right, bottom = anchor.numbers("4h" if len(anchor.data) < 16 else "4i")
        return MASTER_UNITS_TO_POINTS.apply(Box(left, top, right, bottom))
    return None


def _table(members: Sequence[Shape]) -> SlideTable:
    """A table is stored as a rectangle for each cell and lines for the borders, so its grid is inferred."""
    cells = []
    for member in members:
        if member.box and (member.blocks or min(member.box.width, member.box.height) > 1):
            cells.append((member.box, member.blocks))
    column_edges = _edges([box.left for box, _ in cells] + [box.right for box, _ in cells])
    row_edges = _edges([box.top for box, _ in cells] + [box.bottom for box, _ in cells])
    table = SlideTable([[] for _ in row_edges], column_edges, row_edges)
    for box, blocks in sorted(cells, key=lambda cell: cell[0].left):
        row = _edge_index(row_edges, box.top)
        column = _edge_index(column_edges, box.left)
        row_span = max(_edge_index(row_edges, box.bottom) - row, 1)
        column_span = max(_edge_index(column_edges, box.right) - column, 1)
        table.cells_by_position[row, column] = BlockCell(blocks, row_span, column_span)
        table.rows[row].append(table.cells_by_position[row, column])
    table.rows = table.rows[:-1] if table.rows and not table.rows[-1] else table.rows
    return table


def _edges(positions: Iterable[float]) -> list[float]:
    """Positions within a point of each other are one edge."""
    edges: list[float] = []
    for position in sorted(positions):
        if not edges or position > edges[-1] + 1:
            edges.append(position)
    return edges


def _edge_index(edges: Sequence[float], position: float) -> int:
    return min(bisect_left(edges, position - 1), len(edges) - 1)
