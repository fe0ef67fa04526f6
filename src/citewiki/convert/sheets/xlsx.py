"""Reading an xlsx workbook (ECMA-376, part 1, 18). Its sheets are streamed row by row."""

import datetime
from collections.abc import Iterator

from citewiki.convert.office.drawing_text import Element, is_true
from citewiki.convert.office.package_parts import PackageParts, relationship_id
from citewiki.convert.sheets.model import (
    DEFAULT_STYLE,
    UNCALCULATED,
    WHOLE_SHEET,
    Area,
    Drawing,
    RichText,
    Sheet,
    ShownText,
    StoredCell,
    Value,
    Workbook,
    column_index,
    parse_area,
)
from citewiki.convert.sheets.page_headers import excel_header_texts
from citewiki.convert.sheets.xlsx_conditions import apply_conditional_formats
from citewiki.convert.sheets.xlsx_controls import read_controls
from citewiki.convert.sheets.xlsx_drawings import DrawingReader
from citewiki.convert.sheets.xlsx_rich_values import read_rich_values
from citewiki.convert.sheets.xlsx_styles import read_string, read_styles, unescape

_LOWEST_VISIBLE_HEIGHT = 1
"""Points."""
_NARROWEST_VISIBLE_WIDTH = 0.1
"""Characters."""
_SHEET_ELEMENTS = ("row", "col", "mergeCell", "sheetView", "headerFooter", "conditionalFormatting")
_DAY = datetime.timedelta(days=1)


class XlsxReader:
    def __init__(self, parts: PackageParts, workbook_part: str, workbook: Workbook) -> None:
        self._parts = parts
        self._workbook = workbook
        self._root = parts.parse(workbook_part)
        self._relationships = parts.relationships(workbook_part)
        self._styles = read_styles(parts.parse_related(workbook_part, "styles"))
        self._drawings = DrawingReader(parts, workbook)
        self._rich_values = read_rich_values(parts, workbook_part)
        self._strings: list[str | RichText] = []
        for name in parts.related(workbook_part, "sharedStrings"):
            for element in parts.stream(name, "{*}si"):
                self._strings.append(read_string(element))
                element.clear()
        workbook.is_1904 = self._has_setting("workbookPr", "date1904")
        self._zero_formulas: list[tuple[int, int]] = []
        self._has_calculated_formula = False

    def sheets(self) -> Iterator[Sheet]:
        read_parts = set()
        for element in self._root.iterfind("{*}sheets/{*}sheet"):
            relationship = self._relationships.get(relationship_id(element))
            if element.get("state", "visible") != "visible":
                self._workbook.omissions.add("hidden sheets")
            elif relationship and relationship.target not in read_parts:
                read_parts.add(relationship.target)
                yield self._read_sheet(unescape(element.get("name", "")), relationship.target)

    def _has_setting(self, tag: str, attribute: str) -> bool:
        return any(is_true(element.get(attribute)) for element in self._root.iterfind(f"{{*}}{tag}"))

    def _read_sheet(self, name: str, part: str) -> Sheet:
        sheet = Sheet(name)
        conditional_formats = []
        self._zero_formulas = []
        self._has_calculated_formula = False
        row = -1
        for element in self._parts.stream(part, *(f"{{*}}{tag}" for tag in _SHEET_ELEMENTS)):
            tag = element.tag.rpartition("}")[2]
            if tag == "row" and element.getparent().tag.endswith("sheetData"):
                row = int(element.get("r", row + 2)) - 1
                self._read_row(element, row, sheet)
                element.clear()
                if element.getprevious() is not None:
                    del element.getparent()[0]
            elif tag == "conditionalFormatting":
                conditional_formats.append(element)
            else:
                _read_layout(tag, element, sheet)
        self._mark_placeholders(sheet)
        apply_conditional_formats(conditional_formats, self._styles.changes, sheet, self._workbook)
        for table in self._parts.related(part, "table"):
            sheet.restyled_areas.append(parse_area(self._parts.parse(table).get("ref", "")) or WHOLE_SHEET)
        if self._parts.related(part, "pivotTable") or self._parts.related(part, "image"):
            sheet.restyled_areas.append(WHOLE_SHEET)
        sheet.drawings += self._drawings.read(part)
        read_controls(self._parts, part, sheet, self._workbook)
        for comments in self._parts.related(part, "comments"):
            count = len(self._parts.parse(comments).findall("{*}commentList/{*}comment"))
            self._workbook.omissions.add("comments", count)
        return sheet

    def _mark_placeholders(self, sheet: Sheet) -> None:
        """A library that cannot calculate stores 0 for every formula, and asks Excel to calculate them."""
        if self._has_setting("calcPr", "fullCalcOnLoad") and not self._has_calculated_formula:
            for row, column in self._zero_formulas:
                sheet.rows[row][column] = StoredCell(UNCALCULATED)

    def _read_row(self, element: Element, row: int, sheet: Sheet) -> None:
        if is_true(element.get("hidden")) or float(element.get("ht") or 15) < _LOWEST_VISIBLE_HEIGHT:
            sheet.hidden_rows.append(range(row, row + 1))
        column = -1
        for cell in element.iterchildren("{*}c"):
            reference = cell.get("r")
            column = column_index(reference.rstrip("0123456789")) if reference else column + 1
            style = self._styles.cell_styles.get(cell.get("s", "0"), DEFAULT_STYLE)
            rich_value = self._rich_values.get(cell.get("vm"))
            if rich_value is None:
                sheet.add_cell(row, column, self._read_value(cell, row, column), style)
                continue
            sheet.add_cell(row, column, ShownText(rich_value.text))
            if rich_value.picture_part:
                picture = self._drawings.picture(rich_value.picture_part, rich_value.alternative_text)
                sheet.drawings.append(Drawing(Area(row, column, row, column), *picture))

    def _read_value(self, cell: Element, row: int, column: int) -> Value:
        stored = ""
        formula = None
        for child in cell:
            if child.tag.endswith("v"):
                stored = child.text or ""
            elif child.tag.endswith("f"):
                formula = child
            elif child.tag.endswith("is"):
                return read_string(child)
        kind = cell.get("t", "n")
        if formula is not None:
            if not stored:
                return None if kind == "str" and cell.find("{*}v") is not None else UNCALCULATED
            if stored == "0" and kind == "n":
                self._zero_formulas.append((row, column))
            else:
                self._has_calculated_formula = True
        return self._typed_value(stored, kind) if stored else None

    def _typed_value(self, stored: str, kind: str) -> Value:
        if kind == "s":
            return self._strings[int(stored)] if stored.strip() else None
        if kind == "b":
            return is_true(stored.strip().lower())
        if kind == "e":
            return ShownText(stored)
        try:
            if kind == "d":
                return _serial_number(stored, self._workbook.is_1904)
            return float(stored) if kind == "n" else unescape(stored)
        except ValueError:
            return stored


def _read_layout(tag: str, element: Element, sheet: Sheet) -> None:
    if tag == "mergeCell":
        area = parse_area(element.get("ref", ""))
        sheet.merged_areas += [area] if area else []
    elif tag == "col" and element.get("min"):
        if is_true(element.get("hidden")) or float(element.get("width") or 8) < _NARROWEST_VISIBLE_WIDTH:
            first = int(element.get("min"))
            sheet.hidden_columns.append(range(first - 1, int(element.get("max", first))))
    elif tag == "sheetView":
        sheet.shows_zeros = is_true(element.get("showZeros", "1"))
    elif tag == "headerFooter" and not element.getparent().tag.endswith("customSheetView"):
        pages = ["odd"]
        pages += ["even"] if is_true(element.get("differentOddEven")) else []
        pages += ["first"] if is_true(element.get("differentFirst")) else []
        for page in pages:
            sheet.page_headers += excel_header_texts(unescape(element.findtext(f"{{*}}{page}Header", "")))
            sheet.page_footers += excel_header_texts(unescape(element.findtext(f"{{*}}{page}Footer", "")))


def _serial_number(iso_text: str, is_1904: bool) -> float:
    """Strict files store a date or a time as ISO text, and still show it by its number format."""
    epoch = datetime.datetime(1904, 1, 1) if is_1904 else datetime.datetime(1899, 12, 30)
    if "-" not in iso_text[:5]:
        iso_text = f"{epoch.date()}T{iso_text.removeprefix('T')}"
    return (datetime.datetime.fromisoformat(iso_text).replace(tzinfo=None) - epoch) / _DAY
