"""Reads an OpenDocument chart from the table of data that is stored with it."""

import math
from dataclasses import dataclass

import regex

from citewiki.convert.inline.styled_text import ParagraphBuilder
from citewiki.convert.number_formats.values import format_value
from citewiki.convert.office.chart_tables import Series, series_blocks
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.open_document.names import (
    CHART,
    DRAW,
    NUMBER,
    OFFICE,
    STYLE,
    SVG,
    TABLE,
    TEXT,
    whole_number,
)
from citewiki.convert.open_document.styles import Styles, text_style
from citewiki.convert.open_document.tables import lines_of
from citewiki.core.records.documents import Block

_Position = tuple[int, int]
"""A row and a column, counted from 0."""

_CELL_ADDRESS = regex.compile(r"\.\$?([A-Z]{1,3})\$?(\d{1,7})(?=[:\s]|$)")
_DATE_CODES = {"day": "d", "month": "m", "year": "yy", "hours": "h", "minutes": "m", "seconds": "s"}
_MOST_REPEATS = 256


@dataclass(frozen=True, slots=True)
class _Axis:
    title: str = ""
    number_format: str = ""


def open_document_chart_blocks(root: Element) -> list[Block]:
    """The titles and the data of the chart in an object's content.xml, in a text, a slide or a sheet."""
    chart = root.find(f".//{CHART}chart")
    return series_blocks([], []) if chart is None else _Chart(root, chart).blocks()


class _Chart:
    def __init__(self, root: Element, chart: Element) -> None:
        self._chart = chart
        self._styles = Styles(None, root)
        automatic_styles = root.iterfind(f"{OFFICE}automatic-styles/*")
        self._named_styles = {style.get(f"{STYLE}name"): style for style in automatic_styles}
        self._cells = _cells(chart.find(f"{TABLE}table"))
        self._rows: dict[int, dict[int, Element]] = {}
        self._columns: dict[int, dict[int, Element]] = {}
        # A chart in a sheet names the sheet's ranges, and notes each in the first cell of its own copy.
        self._copies: dict[str, _Position] = {}
        for (row, column), cell in self._cells.items():
            self._rows.setdefault(row, {})[column] = cell
            self._columns.setdefault(column, {})[row] = cell
            if address := cell.findtext(f"{DRAW}g/{SVG}desc"):
                self._copies.setdefault(address, (row, column))
        plot_properties = self._properties(chart.find(f"{CHART}plot-area"))
        self._is_in_rows = plot_properties.get(f"{CHART}series-source") == "rows"
        self._is_in_shares = plot_properties.get(f"{CHART}percentage") == "true"
        self._lines_given: set[int] = set()

    def blocks(self) -> list[Block]:
        titles = [self._title(self._chart, name) for name in ("title", "subtitle", "footer")]
        axes = {}
        for axis in self._chart.iterfind(f"{CHART}plot-area/{CHART}axis"):
            name = axis.get(f"{CHART}name") or f"primary-{axis.get(f'{CHART}dimension')}"
            axes[name] = _Axis(self._title(axis, "title"), self._number_format(axis))
        x_axis = axes.get("primary-x", _Axis())
        has_categories = self._chart.find(f".//{CHART}categories") is not None
        date_format = x_axis.number_format if "0" not in x_axis.number_format else ""
        categories = self._values(0, date_format) if has_categories else {}

        all_series = []
        for position, element in enumerate(self._chart.iterfind(f"{CHART}plot-area/{CHART}series"), 1):
            y_axis = axes.get(element.get(f"{CHART}attached-axis", "primary-y"), _Axis())
            line = self._line_of(element.get(f"{CHART}values-cell-range-address", ""), default=position)
            if line in self._lines_given:
                continue
            self._lines_given.add(line)
            name = _cell_text(self._line(line).get(0), "")
            values = self._series_values(element, line, y_axis)
            # A scatter chart's domain is its x values. A bubble chart's are its y and then its x values.
            addresses = [
                domain.get(f"{TABLE}cell-range-address", "") for domain in element.iterfind(f"{CHART}domain")
            ]
            domains = [
                self._values(self._line_of(address, default=0), date_format) for address in addresses[:2]
            ]
            is_bubble = element.get(f"{CHART}class", self._chart.get(f"{CHART}class", "")).endswith("bubble")
            if is_bubble and domains:
                categories = domains[1] if len(domains) > 1 else categories
                all_series.append(Series(name, domains[0], categories, x_axis.title, y_axis.title))
                all_series.append(Series("bubble size", values, categories, x_axis.title, name))
            else:
                categories = domains[0] if domains else categories
                all_series.append(Series(name, values, categories, x_axis.title, y_axis.title))
        return series_blocks(titles, all_series)

    def _series_values(self, series: Element, line: int, axis: _Axis) -> dict[int, str]:
        shown = self._properties(series).get(f"{CHART}data-label-number", "none")
        number_format = self._number_format(series) if "value" in shown else ""
        if not number_format and axis.number_format.endswith("%") and not self._is_in_shares:
            # The axis gives the unit, but its rounding is meant for its ticks alone.
            values = {
                index: text.replace(".%", "%") for index, text in self._values(line, "0.########%").items()
            }
        else:
            values = self._values(line, number_format)
        if "percentage" in shown and self._chart.get(f"{CHART}class", "").endswith(("circle", "ring")):
            sizes = {index: abs(_number(cell) or 0) for index, cell in self._line(line).items() if index}
            total = sum(sizes.values()) or 1
            for index, text in values.items():
                values[index] = f"{text} ({format_value(sizes[index + 1] / total, '0%')})"
        return values

    def _line(self, line: int) -> dict[int, Element]:
        """The cells of one series, its name first."""
        return (self._rows if self._is_in_rows else self._columns).get(line, {})

    def _line_of(self, address: str, default: int) -> int:
        position = self._copies.get(address)
        if position is None and address.lstrip("$'").startswith("local-table"):
            position = _first_position(address)
        if position is None:
            return default
        return position[0] if self._is_in_rows else position[1]

    def _values(self, line: int, number_format: str) -> dict[int, str]:
        values = {}
        for index, cell in self._line(line).items():
            if index and (text := _cell_text(cell, number_format)):
                values[index - 1] = text
        return values

    def _title(self, parent: Element, name: str) -> str:
        builder = ParagraphBuilder()
        for paragraph in parent.iterfind(f"{CHART}{name}/{TEXT}p"):
            builder.add_text(paragraph.text or "")
            for child in paragraph:
                builder.add_text(
                    "".join(child.itertext()) or " ", text_style(self._styles.of_text("text", child))
                )
                builder.add_text(child.tail or "")
            builder.add_text(" ")
        return " ".join(builder.text().split())

    def _properties(self, element: Element | None) -> dict[str, str]:
        style = None if element is None else self._named_styles.get(element.get(f"{CHART}style-name", ""))
        properties = None if style is None else style.find(f"{STYLE}chart-properties")
        return {} if properties is None else dict(properties.attrib)

    def _number_format(self, element: Element) -> str:
        style = self._named_styles.get(element.get(f"{CHART}style-name", ""))
        data_style = (
            None if style is None else self._named_styles.get(style.get(f"{STYLE}data-style-name", ""))
        )
        if data_style is None:
            return ""
        # A style with a section for negative numbers is that section, and maps the others to a second style.
        for mapping in data_style.iterfind(f"{STYLE}map"):
            if (positive := self._named_styles.get(mapping.get(f"{STYLE}apply-style-name"))) is not None:
                return _format_code(positive)
        return _format_code(data_style)


def _format_code(data_style: Element) -> str:
    """A data style as a spreadsheet's format code. It is empty for the general format."""
    pieces = []
    for part in data_style[:32]:
        name = part.tag.removeprefix(NUMBER)
        is_long = part.get(f"{NUMBER}style") == "long"
        if name in ("number", "scientific-number"):
            decimals = min(whole_number(part, f"{NUMBER}decimal-places", -1), 20)
            if decimals < 0:
                return ""
            pieces.append("#,##0" if part.get(f"{NUMBER}grouping") == "true" else "0")
            pieces.append(f".{'0' * decimals}" if decimals else "")
            pieces.append("E+00" if name == "scientific-number" else "")
        elif name == "month" and part.get(f"{NUMBER}textual") == "true":
            pieces.append("mmmm" if is_long else "mmm")
        elif name in _DATE_CODES:
            pieces.append(_DATE_CODES[name] * (2 if is_long else 1))
        elif name in ("text", "currency-symbol"):
            is_percent = data_style.tag == f"{NUMBER}percentage-style"
            for character in (part.text or "")[:32]:
                pieces.append("%" if is_percent and character == "%" else f"\\{character}")
    return "".join(pieces)


def _cells(table: Element | None) -> dict[_Position, Element]:
    cells = {}
    for row_index, (row, _) in enumerate([] if table is None else lines_of(table, "row")):
        column = 0
        for cell in row:
            repeats = whole_number(cell, f"{TABLE}number-columns-repeated")
            for offset in range(min(repeats, _MOST_REPEATS) if len(cell) or _number(cell) is not None else 0):
                cells[row_index, column + offset] = cell
            column += repeats
    return cells


def _first_position(address: str) -> _Position | None:
    match = _CELL_ADDRESS.search(address)
    if not match:
        return None
    column = 0
    for letter in match[1]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(match[2]) - 1, column - 1


def _number(cell: Element) -> float | None:
    try:
        number = float(cell.get(f"{OFFICE}value", ""))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _cell_text(cell: Element | None, number_format: str) -> str:
    """A gap is stored as the number NaN. A category of several levels can be stored as a list."""
    if cell is None:
        return ""
    if cell.get(f"{OFFICE}value") is not None:
        number = _number(cell)
        return "" if number is None else format_value(number, number_format or "General")
    levels = cell.findall(f"{TEXT}p") or cell.findall(f"{TEXT}list//{TEXT}p")
    texts = ["".join(paragraph.itertext()).strip() for paragraph in levels]
    return ", ".join(text for text in texts if text)
