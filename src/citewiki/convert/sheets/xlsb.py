"""Reading an xlsb workbook, whose parts are streams of binary records ([MS-XLSB])."""

import struct
from collections.abc import Iterator
from enum import IntEnum

from citewiki.convert.number_formats.values import BUILT_IN_FORMATS
from citewiki.convert.office.package_parts import PackageParts
from citewiki.convert.sheets.cell_text import binary_font, binary_rich_text
from citewiki.convert.sheets.format_rules import UNFOLLOWED_RULES
from citewiki.convert.sheets.icon_sets import IconRule, apply_icon_rules, hiding_bar
from citewiki.convert.sheets.model import (
    CENTRED_ACROSS,
    DEFAULT_STYLE,
    ERROR_CODES,
    LOWEST_VISIBLE_TWIPS,
    NARROWEST_VISIBLE_256THS,
    WHOLE_SHEET,
    Area,
    CellStyle,
    Font,
    RichText,
    Sheet,
    ShownText,
    Value,
    Workbook,
)
from citewiki.convert.sheets.page_headers import excel_header_texts
from citewiki.convert.sheets.xlsx_controls import read_controls
from citewiki.convert.sheets.xlsx_drawings import DrawingReader


class _Record(IntEnum):
    ROW = 0
    BLANK = 1
    SHORT_NUMBER = 2
    ERROR = 3
    BOOLEAN = 4
    NUMBER = 5
    STRING = 6
    SHARED_STRING = 7
    FORMULA_STRING = 8
    FORMULA_NUMBER = 9
    FORMULA_BOOLEAN = 10
    FORMULA_ERROR = 11
    STRING_ITEM = 19
    FONT = 43
    NUMBER_FORMAT = 44
    STYLE = 47
    COLUMNS = 60
    RICH_STRING = 62
    SHEET_VIEW = 137
    WORKBOOK_PROPERTIES = 153
    SHEET = 156
    MERGED_CELL = 176
    CONDITIONAL_FORMAT = 461
    CONDITION = 463
    ICON_SET = 465
    DATA_BAR = 467
    HEADER_FOOTER = 479
    CONDITION_STYLE = 507
    CELL_STYLES = 617
    COMMENT = 635
    EXTENDED_ICON_SET = 1052


_NULL_STRING = 0xFFFFFFFF
_STRIKE_PROPERTY = 29
_NUMBER_FORMAT_PROPERTIES = (38, 41)


class XlsbReader:
    def __init__(self, parts: PackageParts, workbook_part: str, workbook: Workbook) -> None:
        self._parts = parts
        self._workbook_part = workbook_part
        self._workbook = workbook
        self._drawings = DrawingReader(parts, workbook)
        self._fonts: dict[int, Font] = {}
        self._styles: dict[int, CellStyle] = {}
        self._text_changes: dict[int, bool] = {}
        """Whether each style of a conditional format changes the text of a cell."""
        self._read_styles()
        self._strings = []
        for kind, data in self._related_records(workbook_part, "sharedStrings"):
            if kind == _Record.STRING_ITEM:
                self._strings.append(self._read_rich_string(data))

    def sheets(self) -> Iterator[Sheet]:
        relationships = self._parts.relationships(self._workbook_part)
        read_parts = set()
        for kind, data in _records(self._parts.read(self._workbook_part)):
            if kind == _Record.WORKBOOK_PROPERTIES:
                self._workbook.is_1904 = bool(data[0] & 1)
            elif kind == _Record.SHEET and data[0]:
                self._workbook.omissions.add("hidden sheets")
            elif kind == _Record.SHEET:
                identifier, offset = _read_string(data, 8)
                relationship = relationships.get(identifier)
                if relationship and relationship.target not in read_parts:
                    read_parts.add(relationship.target)
                    yield self._read_sheet(_read_string(data, offset)[0], relationship.target)

    def _related_records(self, part: str, kind: str) -> Iterator[tuple[int, bytes]]:
        for name in self._parts.related(part, kind):
            yield from _records(self._parts.read(name))

    def _read_styles(self) -> None:
        number_formats = dict(BUILT_IN_FORMATS)
        white_fonts = set()
        for kind, data in self._related_records(self._workbook_part, "styles"):
            if kind == _Record.NUMBER_FORMAT:
                number_formats[int.from_bytes(data[:2], "little")] = _read_string(data, 2)[0]
            elif kind == _Record.FONT:
                font = binary_font(_read_string(data, 21)[0], escapement=data[6], is_struck=bool(data[2] & 8))
                if data[16:19] == b"\xff\xff\xff":
                    white_fonts.add(len(self._fonts))
                self._fonts[len(self._fonts)] = font
            elif kind == _Record.CONDITION_STYLE:
                self._text_changes[len(self._text_changes)] = _changes_text(data)
            elif kind == _Record.CELL_STYLES:
                # The styles before this record are the named ones, which no cell points at.
                self._styles.clear()
            elif kind == _Record.STYLE:
                format_number, font_number, fill_number = struct.unpack_from("<HHH", data, 2)
                self._styles[len(self._styles)] = CellStyle(
                    number_format=number_formats.get(format_number, "General"),
                    font=self._fonts.get(font_number, Font()),
                    is_white_on_white=font_number in white_fonts and not fill_number,
                    is_centred_across=data[12] & 7 == CENTRED_ACROSS,
                )

    def _read_rich_string(self, data: bytes) -> str | RichText:
        text, offset = _read_string(data, 1)
        if not data[0] & 1:
            return text
        (run_count,) = struct.unpack_from("<I", data, offset)
        runs = struct.iter_unpack("<HH", data[offset + 4 : offset + 4 + 4 * run_count])
        return binary_rich_text(text, [(start, self._fonts.get(font)) for start, font in runs])

    def _read_sheet(self, name: str, part: str) -> Sheet:
        sheet = Sheet(name)
        condition_records = []
        row = 0
        for kind, data in _records(self._parts.read(part)):
            if kind == _Record.ROW:
                row, _, height, flags = struct.unpack_from("<IIHH", data)
                if flags & 0x1000 or (flags & 0x2000 and height < LOWEST_VISIBLE_TWIPS):
                    sheet.hidden_rows.append(range(row, row + 1))
            elif kind <= _Record.FORMULA_ERROR or kind == _Record.RICH_STRING:
                column, style_number = struct.unpack_from("<II", data)
                style = self._styles.get(style_number & 0xFFFFFF, DEFAULT_STYLE)
                sheet.add_cell(row, column, self._read_value(kind, data[8:]), style)
            elif _Record.CONDITIONAL_FORMAT <= kind <= _Record.DATA_BAR:
                condition_records.append((kind, data))
            elif kind == _Record.EXTENDED_ICON_SET:
                self._workbook.omissions.add("custom icon sets")
            else:
                _read_layout(kind, data, sheet)
        self._apply_conditional_formats(condition_records, sheet)
        if any(self._parts.related(part, kind) for kind in ("table", "pivotTable", "image")):
            sheet.restyled_areas.append(WHOLE_SHEET)
        sheet.drawings += self._drawings.read(part)
        read_controls(self._parts, part, sheet, self._workbook)
        for kind, _ in self._related_records(part, "comments"):
            self._workbook.omissions.add("comments", kind == _Record.COMMENT)
        return sheet

    def _apply_conditional_formats(self, records: list[tuple[int, bytes]], sheet: Sheet) -> None:
        """The formula of a rule is not read, so a rule that could change a text is only reported."""
        apply_icon_rules(_read_icon_rules(records), sheet, self._workbook)
        for kind, data in records:
            if kind == _Record.CONDITIONAL_FORMAT:
                sheet.restyled_areas += _read_areas(data[12:])
            elif kind == _Record.CONDITION and self._text_changes.get(int.from_bytes(data[8:12], "little")):
                self._workbook.omissions.add(UNFOLLOWED_RULES)

    def _read_value(self, kind: int, data: bytes) -> Value:
        if kind in (_Record.NUMBER, _Record.FORMULA_NUMBER):
            return float(struct.unpack_from("<d", data)[0])
        if kind == _Record.SHORT_NUMBER:
            return _read_short_number(data)
        if kind == _Record.SHARED_STRING:
            return self._strings[int.from_bytes(data[:4], "little")]
        if kind in (_Record.STRING, _Record.FORMULA_STRING):
            return _read_string(data, 0)[0]
        if kind == _Record.RICH_STRING:
            return self._read_rich_string(data)
        if kind in (_Record.BOOLEAN, _Record.FORMULA_BOOLEAN):
            return bool(data[0])
        if kind in (_Record.ERROR, _Record.FORMULA_ERROR):
            return ShownText(ERROR_CODES.get(data[0], "#N/A"))
        return None


def _records(content: bytes) -> Iterator[tuple[int, bytes]]:
    offset = 0
    while offset < len(content):
        kind, offset = _read_variable_integer(content, offset)
        size, offset = _read_variable_integer(content, offset)
        if offset + size > len(content):
            raise ValueError("a record ends early")
        yield kind, content[offset : offset + size]
        offset += size


def _read_variable_integer(content: bytes, offset: int) -> tuple[int, int]:
    """Each of up to four bytes holds seven bits, and its high bit says that another byte follows."""
    number = 0
    for shift in (0, 7, 14, 21):
        byte = content[offset]
        offset += 1
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number, offset


def _read_string(data: bytes, offset: int) -> tuple[str, int]:
    """Give the string and the offset after it."""
    (length,) = struct.unpack_from("<I", data, offset)
    end = offset + 4 + (0 if length == _NULL_STRING else 2 * length)
    return data[offset + 4 : end].decode("utf-16-le", "replace"), end


def _read_short_number(data: bytes) -> float:
    """An RK number is an integer or the top of a double, and may be a hundred times the value."""
    (bits,) = struct.unpack_from("<i", data)
    number = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<ii", 0, bits & ~3))[0]
    return number / 100 if bits & 1 else float(number)


def _read_areas(data: bytes) -> list[Area]:
    return [Area(top, left, bottom, right) for top, bottom, left, right in struct.iter_unpack("<4I", data)]


def _read_layout(kind: int, data: bytes, sheet: Sheet) -> None:
    if kind == _Record.COLUMNS:
        first, last, width, _, flags = struct.unpack_from("<4IH", data)
        if flags & 1 or width < NARROWEST_VISIBLE_256THS:
            sheet.hidden_columns.append(range(first, last + 1))
    elif kind == _Record.MERGED_CELL:
        sheet.merged_areas += _read_areas(data[:16])
    elif kind == _Record.SHEET_VIEW:
        sheet.shows_zeros = bool(data[0] & 0x10)
    elif kind == _Record.HEADER_FOOTER:
        offset = 2
        # The pairs are for odd pages, even pages and the first page.
        for is_used in (True, data[0] & 1, data[0] & 2):
            for texts in (sheet.page_headers, sheet.page_footers):
                text, offset = _read_string(data, offset)
                texts.extend(excel_header_texts(text) if is_used else ())


def _changes_text(style: bytes) -> bool:
    """Tell whether the style of a conditional format has a number format, or strikes its text."""
    offset = 6
    while offset + 5 <= len(style):
        kind, size, first_byte = struct.unpack_from("<HHB", style, offset)
        if kind in _NUMBER_FORMAT_PROPERTIES or (kind == _STRIKE_PROPERTY and first_byte):
            return True
        offset += max(size, 4)
    return False


def _read_icon_rules(records: list[tuple[int, bytes]]) -> list[IconRule]:
    """The icons are marked and not named, since a mistake in their order would turn a cross into a tick."""
    rules = []
    areas: list[Area] = []
    for kind, data in records:
        if kind == _Record.CONDITIONAL_FORMAT:
            areas = _read_areas(data[12:])
        elif kind == _Record.DATA_BAR and not data[2]:
            rules.append(hiding_bar(areas))
        elif kind == _Record.ICON_SET:
            rules.append(IconRule(areas, icons=(), thresholds=(), shows_value=not data[4] & 2))
    return rules
