"""Reading an xls workbook. xlrd gives its cells and their formats, and `xls_records` the rest."""

import io
import struct
from collections.abc import Iterator

import olefile
import xlrd

from citewiki.convert.files import File
from citewiki.convert.number_formats.values import BUILT_IN_FORMATS
from citewiki.convert.sheets.cell_text import binary_font, binary_rich_text
from citewiki.convert.sheets.model import (
    CENTRED_ACROSS,
    DEFAULT_STYLE,
    ERROR_CODES,
    LOWEST_VISIBLE_TWIPS,
    NARROWEST_VISIBLE_256THS,
    Area,
    CellStyle,
    Font,
    Sheet,
    ShownText,
    Value,
    Workbook,
)
from citewiki.convert.sheets.xls_records import SheetRecords, is_encrypted

_LOCAL_CURRENCY_FORMATS = (5, 6, 7, 8, 41, 42, 43, 44)
"""A file spells these built-in formats out, with the currency of its author."""
_UNUSED_RECORDS = (0x18, 0x1C, 0x5D, 0x1B6, 0x1B8)
"""Named formulas, comments, objects, their texts and links."""


class XlsReader:
    def __init__(self, file: File, workbook: Workbook) -> None:
        stream = _workbook_stream(file)
        if is_encrypted(stream):
            raise file.unreadable("it is locked with a password", "Save a copy without the password.")
        self._workbook = workbook
        is_from_excel_97 = stream[:2] == b"\x09\x08" and stream[4:6] == b"\x00\x06"
        self._book = xlrd.open_workbook(
            file_contents=_without_unused_records(stream) if is_from_excel_97 else stream,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
        workbook.is_1904 = bool(self._book.datemode)
        self._records = SheetRecords(stream if is_from_excel_97 else b"", workbook)
        self._fonts: dict[int, Font] = {}
        self._white_fonts = set()
        for index, font in enumerate(self._book.font_list):
            if self._book.colour_map.get(font.colour_index) == (255, 255, 255):
                self._white_fonts.add(index)
            self._fonts[index] = binary_font(font.name, font.escapement, is_struck=bool(font.struck_out))
        self._styles = dict(enumerate(map(self._read_style, self._book.xf_list)))

    def sheets(self) -> Iterator[Sheet]:
        names = self._book.sheet_names()
        for index, name in enumerate(names):
            source = self._book.sheet_by_index(index)
            if source.visibility:
                self._workbook.omissions.add("hidden sheets")
            else:
                sheet = self._read_sheet(source)
                self._records.add_to(sheet, self._fonts)
                yield sheet
            self._book.unload_sheet(name)
        for name in self._records.chart_sheets:
            sheet = Sheet(name)
            self._records.add_to(sheet, self._fonts)
            yield sheet

    def _read_style(self, style: xlrd.formatting.XF) -> CellStyle:
        number = style.format_key
        number_format = BUILT_IN_FORMATS.get(number, "General")
        is_built_in = number in BUILT_IN_FORMATS and self._book.biff_version >= 50
        if number in self._book.format_map and (not is_built_in or number in _LOCAL_CURRENCY_FORMATS):
            number_format = self._book.format_map[number].format_str or number_format
        return CellStyle(
            is_white_on_white=style.font_index in self._white_fonts and not style.background.fill_pattern,
            number_format=number_format,
            font=self._fonts.get(style.font_index, Font()),
            is_centred_across=style.alignment.hor_align == CENTRED_ACROSS,
        )

    def _read_sheet(self, source: xlrd.sheet.Sheet) -> Sheet:
        sheet = Sheet(source.name, shows_zeros=bool(source.show_zero_values))
        for row in range(source.nrows):
            # Many sheets can point at the same records.
            self._workbook.spend(source.row_len(row) // 16)
            for column, kind in enumerate(source.row_types(row)):
                if kind != xlrd.XL_CELL_EMPTY:
                    style = self._styles.get(source.cell_xf_index(row, column), DEFAULT_STYLE)
                    sheet.add_cell(row, column, self._read_value(source, row, column), style)
        for top, row_stop, left, column_stop in source.merged_cells:
            sheet.merged_areas.append(Area(top, left, row_stop - 1, column_stop - 1))
        for row, row_format in source.rowinfo_map.items():
            if row_format.hidden or (row_format.height_mismatch and row_format.height < LOWEST_VISIBLE_TWIPS):
                sheet.hidden_rows.append(range(row, row + 1))
        for column, column_format in source.colinfo_map.items():
            if column_format.hidden or column_format.width < NARROWEST_VISIBLE_256THS:
                sheet.hidden_columns.append(range(column, column + 1))
        self._workbook.omissions.add("comments", len(source.cell_note_map))
        return sheet

    def _read_value(self, source: xlrd.sheet.Sheet, row: int, column: int) -> Value:
        kind = source.cell_type(row, column)
        value = source.cell_value(row, column)
        if kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            return float(value)
        if kind == xlrd.XL_CELL_BOOLEAN:
            return bool(value)
        if kind == xlrd.XL_CELL_ERROR:
            return ShownText(ERROR_CODES.get(int(value), "#N/A"))
        runs = source.rich_text_runlist_map.get((row, column))
        if runs:
            return binary_rich_text(str(value), [(start, self._fonts.get(font)) for start, font in runs])
        return str(value)


def _without_unused_records(stream: bytes) -> bytes:
    """xlrd refuses some sound files over records that no cell needs, so those get an unknown kind."""
    content = bytearray(stream)
    offset = 0
    while offset + 4 <= len(content):
        kind, size = struct.unpack_from("<HH", content, offset)
        if kind in _UNUSED_RECORDS:
            content[offset : offset + 2] = b"\xff\x7f"
        offset += 4 + size
    return bytes(content)


def _workbook_stream(file: File) -> bytes:
    """Files older than Excel 5 are a bare stream of records."""
    if not file.data.startswith(olefile.MAGIC):
        return file.data
    with olefile.OleFileIO(io.BytesIO(file.data)) as storage:
        for name in ("Workbook", "Book"):
            if storage.exists(name):
                return bytes(storage.openstream(name).read())
    raise file.unreadable("it holds no spreadsheet", "Check that its extension is right.")
