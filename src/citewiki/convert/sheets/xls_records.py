"""What xlrd passes over in an xls sheet: shapes, controls, charts, icon sets and page headers ([MS-XLS])."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from citewiki.convert.blocks import block
from citewiki.convert.images import image_block
from citewiki.convert.office.office_art import ShapeProperties, read_shapes, stored_pictures
from citewiki.convert.sheets.cell_text import binary_rich_text, text_of_runs
from citewiki.convert.sheets.format_rules import UNFOLLOWED_RULES
from citewiki.convert.sheets.icon_sets import ICON_SETS, IconRule, Threshold, apply_icon_rules, hiding_bar
from citewiki.convert.sheets.model import Area, Control, Drawing, Font, Sheet, Workbook
from citewiki.convert.sheets.page_headers import excel_header_texts
from citewiki.convert.sheets.xlsx_controls import check_box_text
from citewiki.core.records.documents import Image


class _Kind(IntEnum):
    END = 0x0A
    HEADER = 0x14
    FOOTER = 0x15
    PASSWORD = 0x2F
    CONTINUATION = 0x3C
    OBJECT = 0x5D
    SHEET = 0x85
    PICTURES = 0xEB
    SHAPE = 0xEC
    OLD_CONDITION_AREAS = 0x1B0
    OLD_CONDITION = 0x1B1
    OBJECT_TEXT = 0x1B6
    START = 0x809
    CONDITION_AREAS = 0x879
    CONDITION = 0x87A
    CONDITION_EXTENSION = 0x87B
    CHART_TEXT = 0x100D


class _ObjectKind(IntEnum):
    CHART = 0x05
    PICTURE = 0x08
    CHECK_BOX = 0x0B
    RADIO_BUTTON = 0x0C
    LIST = 0x12
    DROP_DOWN = 0x14
    COMMENT = 0x19
    EMBEDDED = -1
    """An ActiveX control or another program's object, which the file stores as a kind of picture."""


_KINDS = frozenset(_Kind)
_CHART_SHEET = 2
_PICTURE_SOURCE = 0x09
_CHECK_BOX_STATES = (0x0A, 0x12)
"""Excel writes both parts, of which the later one counts. LibreOffice writes only the first."""
_HAS_NUMBER_FORMAT = 0x02000000
_HAS_FONT = 0x04000000
_STRUCK = 0x80
_DATA_BAR = 4
_ICON_SET = 6
_THRESHOLD_KINDS = {1: "num", 2: "min", 3: "max", 4: "percent", 5: "percentile"}


@dataclass(slots=True)
class _Record:
    kind: int
    data: bytes
    is_in_chart: bool
    continuations: list[bytes] = field(default_factory=list)


@dataclass(slots=True)
class _Object:
    kind: int
    is_built_in: bool
    """Excel made it itself, as it does the arrows of a filter."""
    state: int
    texts: list[str] = field(default_factory=list)


class SheetRecords:
    def __init__(self, stream: bytes, workbook: Workbook) -> None:
        self.chart_sheets: list[str] = []
        self._stream = stream
        self._workbook = workbook
        self._offsets: dict[str, int] = {}
        picture_data = []
        for record in _read_substream(stream, 0):
            if record.kind == _Kind.PICTURES:
                picture_data += [record.data, *record.continuations]
            elif record.kind == _Kind.SHEET:
                offset, visibility, sheet_kind, length = struct.unpack_from("<IBBB", record.data)
                name = _read_characters(record.data[7:], length)
                self._offsets[name] = offset
                if sheet_kind == _CHART_SHEET and visibility & 3:
                    workbook.omissions.add("hidden sheets")
                elif sheet_kind == _CHART_SHEET:
                    self.chart_sheets.append(name)
        self._pictures: list[Image | None] = stored_pictures(b"".join(picture_data))

    def add_to(self, sheet: Sheet, fonts: dict[int, Font]) -> None:
        records = list(_read_substream(self._stream, self._offsets.pop(sheet.name, len(self._stream))))
        self._workbook.spend(len(records))
        if sheet.name in self.chart_sheets:
            texts = [
                _read_string(record.data[2:], 1) for record in records if record.kind == _Kind.CHART_TEXT
            ]
            self._add_object(_Object(_ObjectKind.CHART, False, 0, texts), ShapeProperties(), sheet)
            return
        for record in records:
            if record.kind in (_Kind.HEADER, _Kind.FOOTER) and record.data and not record.is_in_chart:
                texts = sheet.page_headers if record.kind == _Kind.HEADER else sheet.page_footers
                texts += excel_header_texts(_read_string(record.data, 2))
        for shape, drawn_object in _read_objects(records, fonts):
            self._add_object(drawn_object, shape, sheet)
        apply_icon_rules(_read_icon_rules(records), sheet, self._workbook)
        for record in records:
            if record.kind == _Kind.OLD_CONDITION_AREAS:
                sheet.restyled_areas += _read_areas(record.data[14:])
            elif record.kind == _Kind.CONDITION_AREAS:
                sheet.restyled_areas += _read_areas(record.data[26:])
            elif _changes_text(record):
                self._workbook.omissions.add(UNFOLLOWED_RULES)

    def _add_object(self, drawn_object: _Object, shape: ShapeProperties, sheet: Sheet) -> None:
        kind = drawn_object.kind
        self._workbook.omissions.add("comments", kind == _ObjectKind.COMMENT)
        if kind == _ObjectKind.COMMENT or drawn_object.is_built_in:
            return
        if shape.is_hidden:
            self._workbook.omissions.add("hidden shapes")
            return
        # Each offset within a row is in 256ths of its height.
        left, _, top, top_offset, right, _, bottom, bottom_offset = struct.unpack(
            "<8H", shape.anchor[2:18].ljust(16, b"\0")
        )
        middle_row = (256 * (top + bottom) + top_offset + bottom_offset) // 512
        if kind in (_ObjectKind.CHECK_BOX, _ObjectKind.RADIO_BUTTON):
            text = check_box_text(drawn_object.state, " ".join(drawn_object.texts))
            sheet.controls.append(Control(middle_row, left, text))
            return
        if kind in (_ObjectKind.LIST, _ObjectKind.DROP_DOWN):
            sheet.controls.append(Control(middle_row, left, self._workbook.mark_gap("list choice")))
            return

        blocks = [block("paragraph", text) for text in drawn_object.texts]
        drawing = Drawing(Area(top, left, max(top, bottom), max(left, right)), blocks)
        if kind == _ObjectKind.CHART:
            blocks.append(block("paragraph", self._workbook.mark_gap("chart")))
        elif kind == _ObjectKind.EMBEDDED:
            blocks.append(block("paragraph", self._workbook.mark_gap("object")))
        elif kind == _ObjectKind.PICTURE:
            image = shape.picture_among(self._pictures)
            if image is None:
                blocks.append(block("paragraph", self._workbook.mark_gap("picture")))
            else:
                blocks.append(image_block(shape.description, image))
                drawing.images.append(image)
        if blocks:
            sheet.drawings.append(drawing)


def is_encrypted(stream: bytes) -> bool:
    return any(record.kind == _Kind.PASSWORD for record in _read_substream(stream, 0))


def _read_substream(stream: bytes, offset: int) -> Iterator[_Record]:
    """Give the records of interest from the start of a sheet to its end, with those of its charts."""
    depth = 0
    record = None
    while offset + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, offset)
        offset += 4 + size
        if kind == _Kind.CONTINUATION:
            if record:
                record.continuations.append(stream[offset - size : offset])
            continue
        if record:
            yield record
        record = (
            _Record(kind, stream[offset - size : offset], is_in_chart=depth > 1) if kind in _KINDS else None
        )
        depth += (kind == _Kind.START) - (kind == _Kind.END)
        if depth <= 0:
            return


def _read_characters(data: bytes, length: int) -> str:
    """The first byte says whether each character takes one byte or two."""
    if data[0] & 1:
        return data[1 : 1 + 2 * length].decode("utf-16-le", "replace")
    return data[1 : 1 + length].decode("latin-1")


def _read_string(data: bytes, length_size: int) -> str:
    length = int.from_bytes(data[:length_size], "little")
    return _read_characters(data[length_size:], length) if length else ""


def _read_objects(
    records: list[_Record], fonts: dict[int, Font]
) -> Iterator[tuple[ShapeProperties, _Object]]:
    """The drawing is cut into pieces, and each object follows the piece that ends with its shape."""
    pieces: list[bytes] = []
    objects: list[tuple[ShapeProperties, _Object]] = []
    shape = ShapeProperties()
    for record in records:
        if record.is_in_chart:
            if record.kind == _Kind.CHART_TEXT and objects:
                objects[-1][1].texts.append(_read_string(record.data[2:], 1))
        elif record.kind == _Kind.SHAPE:
            pieces += [record.data, *record.continuations]
        elif record.kind == _Kind.OBJECT:
            previous_shape = shape
            shape = [ShapeProperties(), *read_shapes(b"".join(pieces))][-1]
            # A shape within a group has no place of its own.
            shape.anchor = shape.anchor or previous_shape.anchor
            objects.append((shape, _read_object(record.data)))
            pieces = record.continuations
        elif record.kind == _Kind.OBJECT_TEXT and objects:
            text, pieces = _read_object_text(record, fonts)
            objects[-1][1].texts += text.splitlines()
    return iter(objects)


def _read_object(data: bytes) -> _Object:
    kind, _, flags = struct.unpack_from("<HHH", data, 4)
    state = 0
    offset = 0
    while offset + 6 <= len(data):
        part_kind, size, first_value = struct.unpack_from("<HHH", data, offset)
        if part_kind in _CHECK_BOX_STATES:
            state = first_value
        elif part_kind == _PICTURE_SOURCE and kind == _ObjectKind.PICTURE:
            kind = _ObjectKind.EMBEDDED
        offset += 4 + size
    return _Object(kind, is_built_in=bool(flags & 0x100), state=state)


def _read_object_text(record: _Record, fonts: dict[int, Font]) -> tuple[str, list[bytes]]:
    """The continuations hold the text, its fonts, and maybe more of the drawing, which is returned."""
    length, runs_size = struct.unpack_from("<HH", record.data, 10)
    continuations = iter(record.continuations)
    text = ""
    runs = b""
    while len(text.encode("utf-16-le")) < 2 * length and (data := next(continuations, b"")):
        text += _read_characters(data, length)
    while len(runs) < runs_size and (data := next(continuations, b"")):
        runs += data
    changes = [
        (start, fonts.get(font)) for start, font in struct.iter_unpack("<HH4x", runs[: len(runs) // 8 * 8])
    ]
    return text_of_runs(binary_rich_text(text, changes), Font()), list(continuations)


def _changes_text(record: _Record) -> bool:
    """Tell whether the record is a conditional format with a number format or a struck font."""
    if record.kind == _Kind.OLD_CONDITION:
        style = record.data[6:]
    elif record.kind == _Kind.CONDITION:
        style = record.data[22:][: int.from_bytes(record.data[18:22], "little")]
    else:
        return False
    flags = int.from_bytes(style[:4], "little")
    if flags & _HAS_NUMBER_FORMAT:
        return True
    font = style[6:]
    if not flags & _HAS_FONT or len(font) < 92:
        return False
    # The second bit says that the rule leaves the striking as it is.
    return bool(font[68] & _STRUCK and not font[88] & _STRUCK)


def _read_icon_rules(records: list[_Record]) -> list[IconRule]:
    """A rule follows its areas, or an extension that names the areas of older rules by their id."""
    rules = {}
    areas: list[Area] = []
    areas_by_id = {}
    for record in records:
        data = record.data
        if record.kind == _Kind.OLD_CONDITION_AREAS:
            areas_by_id[int.from_bytes(data[2:4], "little") >> 1] = _read_areas(data[14:])
        elif record.kind == _Kind.CONDITION_EXTENSION:
            areas = areas_by_id.get(int.from_bytes(data[16:18], "little"), [])
        elif record.kind == _Kind.CONDITION_AREAS:
            areas = _read_areas(data[26:])
        elif record.kind == _Kind.CONDITION and data[12] in (_DATA_BAR, _ICON_SET):
            # These two kinds have no style and no formulas, except for one that says when they apply.
            formula_size = int.from_bytes(data[24:26], "little")
            (priority,) = struct.unpack_from("<H", data, 27 + formula_size)
            settings = data[48 + formula_size :]
            if data[12] == _ICON_SET:
                rules[priority] = _read_icon_set(settings, areas)
            elif settings[3] & 2:
                rules[priority] = hiding_bar(areas)
    return [rules[priority] for priority in sorted(rules)]


def _read_areas(data: bytes) -> list[Area]:
    corners = struct.iter_unpack("<4H", data[: len(data) // 8 * 8])
    return [Area(top, left, bottom, right) for top, bottom, left, right in corners]


def _read_icon_set(settings: bytes, areas: list[Area]) -> IconRule:
    count, set_number, flags = settings[3:6]
    icons = dict(enumerate(ICON_SETS.values())).get(set_number, ())
    thresholds = []
    offset = 6
    for _ in range(count):
        kind_number, formula_size = struct.unpack_from("<BH", settings, offset)
        kind = _THRESHOLD_KINDS.get(kind_number, "")
        offset += 3 + formula_size
        value = ""
        if not formula_size and kind not in ("min", "max"):
            value = str(struct.unpack_from("<d", settings, offset)[0])
            offset += 8
        thresholds.append(Threshold(kind, value, is_inclusive=bool(settings[offset])))
        offset += 5
    return IconRule(areas, icons[::-1] if flags & 4 else icons, thresholds, shows_value=not flags & 1)
