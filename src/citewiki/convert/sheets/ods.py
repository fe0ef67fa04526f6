"""Reading an OpenDocument spreadsheet. Each cell holds the text that it showed when it was saved."""

import re
from collections.abc import Iterator

from citewiki.convert.blocks import text_of
from citewiki.convert.number_formats.values import format_value
from citewiki.convert.office.conversion import Conversion
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.page_numbers import PAGE_NUMBER
from citewiki.convert.open_document.body import BodyReader
from citewiki.convert.open_document.context import Context
from citewiki.convert.open_document.lengths import to_points
from citewiki.convert.open_document.names import DRAW, NUMBER, OFFICE, STYLE, TABLE, TEXT, whole_number
from citewiki.convert.open_document.package import OpenDocumentPackage
from citewiki.convert.open_document.paragraphs import Paragraph
from citewiki.convert.open_document.styles import ON_WHITE, is_white_on_white, text_style
from citewiki.convert.sheets.format_rules import HIDING_FORMAT, StyleChange
from citewiki.convert.sheets.model import (
    DEFAULT_STYLE,
    UNCALCULATED,
    Area,
    CellStyle,
    Sheet,
    ShownText,
    Workbook,
)
from citewiki.convert.sheets.ods_conditions import apply_conditional_formats
from citewiki.convert.sheets.ods_drawings import SheetShapes
from citewiki.convert.sheets.page_headers import typed_texts

_MOST_COLUMNS = 16384
_WHITE_STYLE = CellStyle(is_white_on_white=True)
_USUAL_SIZES = {"table-row": 12.8, "table-column": 64}
_SMALLEST_VISIBLE_SIZE = 1
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")
_STORED_VALUES = ("value", "date-value", "time-value", "boolean-value", "string-value")
_HEADER_FIELDS = {
    f"{TEXT}page-number": PAGE_NUMBER,
    f"{TEXT}page-count": PAGE_NUMBER,
    **{f"{TEXT}{field}": "" for field in ("sheet-name", "title", "file-name", "date", "time")},
    **{f"{TEXT}{space}": " " for space in ("s", "tab", "line-break")},
}


class OdsReader:
    def __init__(self, package: OpenDocumentPackage, workbook: Workbook) -> None:
        self._package = package
        self._workbook = workbook
        self._conversion = Conversion()
        self._conversion.omissions = workbook.omissions
        self._context = Context(package, package.content, self._conversion)
        self._styles = self._context.styles
        self._body = BodyReader(self._context)
        self._column_styles: list[str | None] = []
        self._is_protected = False
        self._shapes = SheetShapes(self._body.drawings, self._conversion)
        self._style_elements: dict[str, Element] = {}
        self._master_pages: dict[str, Element] = {}
        for root in (package.styles, package.content):
            for element in () if root is None else root.iterfind(f"*/*[@{STYLE}name]"):
                elements = (
                    self._master_pages if element.tag == f"{STYLE}master-page" else self._style_elements
                )
                elements[element.get(f"{STYLE}name")] = element
        self._style_changes = {}
        for name, element in self._style_elements.items():
            is_struck = text_style(self._styles.properties("table-cell", name)).is_struck
            number_format = HIDING_FORMAT if self._shows_nothing(element) else ""
            if is_struck or number_format:
                self._style_changes[element.get(f"{STYLE}display-name", name)] = StyleChange(
                    number_format, is_struck
                )

    def _shows_nothing(self, style: Element) -> bool:
        """Tell whether all sections of the style's number format are empty."""
        data_style = self._style_elements.get(style.get(f"{STYLE}data-style-name"))
        if data_style is None:
            return False
        sections = [data_style]
        for branch in data_style.findall(f"{STYLE}map")[:3]:
            sections.append(self._style_elements.get(branch.get(f"{STYLE}apply-style-name"), data_style))
        for section in sections:
            for piece in section.iterchildren(f"{NUMBER}*"):
                if piece.tag != f"{NUMBER}text" or (piece.text or "").strip():
                    return False
        return True

    def sheets(self) -> Iterator[Sheet]:
        for spreadsheet in self._package.content.iterfind(f"{OFFICE}body/{OFFICE}spreadsheet"):
            changes = spreadsheet.findall(f"{TABLE}tracked-changes/*")
            self._workbook.omissions.add("tracked changes", len(changes))
            for table in spreadsheet.iterfind(f"{TABLE}table"):
                properties = self._styles.properties("table", table.get(f"{TABLE}style-name"))
                if "false" in (properties.get("table_display"), table.get(f"{TABLE}display")):
                    self._workbook.omissions.add("hidden sheets")
                else:
                    yield self._read_sheet(table, properties.get("master_page", ""))

    def _read_sheet(self, table: Element, master_page: str) -> Sheet:
        sheet = Sheet(table.get(f"{TABLE}name", ""))
        self._is_protected = table.get(f"{TABLE}protected") == "true"
        self._column_styles = []
        self._shapes = SheetShapes(self._body.drawings, self._conversion)
        for element in _lines(table, "column"):
            start = len(self._column_styles)
            count = min(whole_number(element, f"{TABLE}number-columns-repeated"), _MOST_COLUMNS - start)
            self._column_styles += [element.get(f"{TABLE}default-cell-style-name")] * count
            width = self._size_of(element, "table-column")
            self._shapes.columns.extend(count, width)
            if not width:
                sheet.hidden_columns.append(range(start, start + count))
        row = 0
        for element in _lines(table, "row"):
            rows = range(row, row + max(whole_number(element, f"{TABLE}number-rows-repeated"), 1))
            height = self._size_of(element, "table-row")
            self._shapes.rows.extend(len(rows), height)
            if not height:
                sheet.hidden_rows.append(rows)
            self._read_row(element, rows, sheet)
            row = rows.stop
        for shape in table.iterfind(f"{TABLE}shapes/{DRAW}*"):
            self._shapes.add(shape)
        self._shapes.place_on(sheet)
        apply_conditional_formats(table, self._style_changes, sheet, self._workbook)
        self._read_page_headers(master_page, sheet)
        return sheet

    def _size_of(self, line: Element, family: str) -> float:
        """Give the height of a row or the width of a column in points. That of a hidden one is 0."""
        size = self._styles.properties(family, line.get(f"{TABLE}style-name")).get("size")
        points = to_points(size) if size else _USUAL_SIZES[family]
        is_visible = line.get(f"{TABLE}visibility", "visible") == "visible"
        return points if is_visible and points >= _SMALLEST_VISIBLE_SIZE else 0

    def _read_row(self, element: Element, rows: range, sheet: Sheet) -> None:
        column = 0
        for cell in element.iterchildren(f"{TABLE}table-cell", f"{TABLE}covered-table-cell"):
            columns = range(column, column + max(whole_number(cell, f"{TABLE}number-columns-repeated"), 1))
            column = columns.stop
            column_style = (
                self._column_styles[columns.start] if columns.start < len(self._column_styles) else None
            )
            style_name = cell.get(f"{TABLE}style-name") or element.get(f"{TABLE}default-cell-style-name")
            value = self._read_value(cell, style_name or column_style)
            self._read_attachments(cell, rows.start, columns.start)
            if value is None:
                continue
            self._workbook.spend(len(rows) * len(columns))
            style = _WHITE_STYLE if self._is_white(cell, style_name or column_style) else DEFAULT_STYLE
            height = whole_number(cell, f"{TABLE}number-rows-spanned")
            width = whole_number(cell, f"{TABLE}number-columns-spanned")
            for row in rows:
                for index in columns:
                    sheet.add_cell(row, index, value, style)
                    if height > 1 or width > 1:
                        sheet.merged_areas.append(Area(row, index, row + height - 1, index + width - 1))

    def _is_white(self, cell: Element, style_name: str | None) -> bool:
        properties = self._styles.properties("table-cell", style_name)
        return is_white_on_white(ON_WHITE | properties) and cell.find(f".//{TEXT}span") is None

    def _read_value(self, cell: Element, style_name: str | None) -> ShownText | None:
        paragraphs = list(cell.iterchildren(f"{TEXT}p", f"{TEXT}h", f"{TEXT}list"))
        has_value = any(cell.get(f"{OFFICE}{attribute}") for attribute in _STORED_VALUES)
        if not paragraphs and not has_value:
            is_calculated = cell.get(f"{OFFICE}value-type") or not cell.get(f"{TABLE}formula")
            return None if is_calculated else UNCALCULATED
        style = self._style_elements.get(style_name or "")
        if self._is_protected and _hides_when_protected(style):
            return ShownText("")
        stored_number = cell.get(f"{OFFICE}value")
        number = float(stored_number) if stored_number else None
        if not paragraphs or (cell.get(f"{OFFICE}date-value") and self._has_local_date_format(style)):
            return ShownText(_stored_text(cell), number)
        properties = self._styles.properties("table-cell", style_name)
        lines: list[str] = []
        for element in paragraphs:
            if element.tag == f"{TEXT}list":
                lines += map(text_of, self._body.blocks(element, properties))
            else:
                lines.append(Paragraph(element, properties, self._context, self._body.blocks).builder.text())
        text = "\n".join(lines).strip()
        return ShownText(text, number) if text or has_value else None

    def _has_local_date_format(self, style: Element | None) -> bool:
        """Tell whether the order of the day and the month follows the locale of whoever opens the file."""
        data_style = None if style is None else self._style_elements.get(style.get(f"{STYLE}data-style-name"))
        if data_style is None or data_style.get(f"{NUMBER}automatic-order") != "true":
            return False
        month = data_style.find(f"{NUMBER}month")
        has_day = data_style.find(f"{NUMBER}day") is not None
        return has_day and month is not None and month.get(f"{NUMBER}textual") != "true"

    def _read_attachments(self, cell: Element, row: int, column: int) -> None:
        for child in cell:
            if child.tag == f"{OFFICE}annotation":
                self._workbook.omissions.add("comments")
            elif child.tag.startswith(DRAW):
                self._shapes.add(child, row, column)

    def _read_page_headers(self, master_page: str, sheet: Sheet) -> None:
        """A master page is read once, for the first sheet that uses it."""
        for region in self._master_pages.pop(master_page, ()):
            if region.get(f"{STYLE}display") == "false":
                continue
            texts = sheet.page_headers if region.tag.startswith(f"{STYLE}header") else sheet.page_footers
            for paragraph in region.iter(f"{TEXT}p"):
                texts += typed_texts([_header_text(paragraph)])


def _header_text(element: Element) -> str:
    if element.tag in _HEADER_FIELDS:
        return _HEADER_FIELDS[element.tag]
    return (element.text or "") + "".join(_header_text(child) + (child.tail or "") for child in element)


def _lines(parent: Element, kind: str) -> Iterator[Element]:
    """Give a table's rows or columns, out of the groups that may hold them."""
    groups = (f"{TABLE}table-{kind}s", f"{TABLE}table-header-{kind}s", f"{TABLE}table-{kind}-group")
    for child in parent.iterchildren(f"{TABLE}table-{kind}", *groups):
        if child.tag in groups:
            yield from _lines(child, kind)
        else:
            yield child


def _hides_when_protected(style: Element | None) -> bool:
    hiding = f"{STYLE}table-cell-properties[@{STYLE}cell-protect='hidden-and-protected']"
    return style is not None and style.find(hiding) is not None


def _stored_text(cell: Element) -> str:
    """Write a cell's value by its type alone."""
    kind = cell.get(f"{OFFICE}value-type")
    if cell.get(f"{OFFICE}value"):
        number = float(cell.get(f"{OFFICE}value"))
        if kind == "percentage":
            return format_value(number * 100, "General") + "%"
        return f"{cell.get(f'{OFFICE}currency', '')} {format_value(number, 'General')}".strip()
    duration = _DURATION.fullmatch(cell.get(f"{OFFICE}time-value", ""))
    if duration:
        return duration.expand(r"\1\2:\3:\4")
    if kind == "date":
        return str(cell.get(f"{OFFICE}date-value", "")).removesuffix("T00:00:00").replace("T", " ")
    if kind == "boolean":
        return str(cell.get(f"{OFFICE}boolean-value", "")).upper()
    return str(cell.get(f"{OFFICE}string-value") or cell.get(f"{OFFICE}time-value", ""))
