"""Reads a DrawingML chart, as Word, Excel and PowerPoint store it, from the data cached in its part."""

import math
from dataclasses import dataclass

from citewiki.convert.number_formats.values import format_value
from citewiki.convert.office.chart_tables import Series, series_blocks
from citewiki.convert.office.drawing_text import Element, is_true, plain_text
from citewiki.core.records.documents import Block

_GENERAL = "General"
_PIE_CHARTS = ("pieChart", "pie3DChart", "doughnutChart", "ofPieChart")


@dataclass(frozen=True, slots=True)
class _Axis:
    title: str = ""
    number_format: str = ""
    """Empty if the axis takes its format from the data."""


def chart_blocks(chart_root: Element) -> list[Block]:
    """The title and the data of a `chartSpace`, of either the classic or the extended (chartEx) kind."""
    if chart_root.find("{*}chartData") is not None:
        all_series = _extended_series(chart_root)
    else:
        all_series = _ClassicChart(chart_root).all_series()
    return series_blocks([_title(chart_root.find("{*}chart"))], all_series)


class _ClassicChart:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._is_1904 = _flag(root, "date1904")
        self._axes: dict[str, _Axis] = {}
        for axis_id in root.iterfind("{*}chart/{*}plotArea/*/{*}axId"):
            axis = axis_id.getparent()
            if axis.tag.endswith("Ax"):
                title = "" if _flag(axis, "delete") else _title(axis)
                self._axes[axis_id.get("val")] = _Axis(title, _unlinked_format(axis))

    def all_series(self) -> list[Series]:
        """Series that the author filtered out lie in an extension list, so they are not found."""
        all_series = []
        for plot in self._root.iterfind("{*}chart/{*}plotArea/*"):
            axes = [self._axes.get(axis_id.get("val"), _Axis()) for axis_id in plot.iterfind("{*}axId")]
            category_axis, value_axis = [*axes, _Axis(), _Axis()][:2]
            if _setting(plot, "grouping") == "percentStacked":
                # The axis counts shares of the total, and not the values themselves.
                value_axis = _Axis(value_axis.title)
            for element in plot.iterfind("{*}ser"):
                all_series += self._series(element, category_axis, value_axis)
        return all_series

    def _series(self, element: Element, category_axis: _Axis, value_axis: _Axis) -> list[Series]:
        name_points = self._points(element.find("{*}tx"))
        name = " ".join(name_points.values()) or element.findtext("{*}tx/{*}v", "")
        category_source = _first_child(element, "cat", "xVal")
        # An axis of x values rounds its ticks, and the points between them keep their own digits.
        is_category = element.find("{*}cat") is not None
        categories = self._points(category_source, category_axis.number_format if is_category else "")
        values = self._values(element, value_axis)
        columns = [Series(name, values, categories, category_axis.title, value_axis.title)]
        if sizes := self._points(element.find("{*}bubbleSize")):
            columns.append(Series("bubble size", sizes, categories, category_axis.title, name))
        return columns

    def _values(self, series: Element, axis: _Axis) -> dict[int, str]:
        """Each value as its label shows it, followed by whatever else the label says."""
        source = _first_child(series, "val", "yVal")
        if source is None:
            return {}
        labels = series.find("{*}dLbls")
        if labels is None:
            labels = series.getparent().find("{*}dLbls")
        number_format = _unlinked_format(labels) if _flag(labels, "showVal") else ""
        if "%" in number_format and _shows_shares(series, labels):
            # That format is meant for the shares.
            number_format = ""
        is_unformatted = source.findtext(".//{*}formatCode", _GENERAL) == _GENERAL
        if not number_format and is_unformatted and axis.number_format.endswith("%"):
            values = _as_percentages(_numbers(source))
        else:
            values = self._points(source, number_format)
        for index, remark in _label_remarks(series, labels, source).items():
            value = values.get(index, "")
            if remark and remark != value:
                values[index] = f"{value} ({remark})" if value else remark
        return values

    def _points(self, source: Element | None, number_format: str = "") -> dict[int, str]:
        """The cached points of a reference or of a literal list, by their index."""
        if source is None:
            return {}
        if levels := source.findall(".//{*}lvl"):
            return _joined_levels([_texts(level) for level in levels])
        cache = next(source.iter("{*}numCache", "{*}numLit"), None)
        if cache is None:
            return _texts(source)
        cache_format = cache.findtext("{*}formatCode") or _GENERAL
        points = {}
        for point in cache.iterfind("{*}pt"):
            point_format = number_format or point.get("formatCode") or cache_format
            points[int(point.get("idx", 0))] = _formatted(_point_text(point), point_format, self._is_1904)
        return points


def _label_remarks(series: Element, labels: Element | None, source: Element) -> dict[int, str]:
    """What data labels show besides the value: a pie's shares, text from cells, or typed text."""
    if labels is None:
        return {}
    remarks: dict[int, str] = {}
    if _shows_shares(series, labels):
        numbers = _numbers(source)
        total = sum(abs(number) for number in numbers.values()) or 1
        share_format = _unlinked_format(labels)
        for index, number in numbers.items():
            remarks[index] = format_value(abs(number) / total, share_format if "%" in share_format else "0%")
    if any(is_true(flag.get("val")) for flag in labels.iter("{*}showDataLabelsRange")):
        for cells in series.iter("{*}datalabelsRange"):
            remarks.update(_texts(cells))
    for label in labels.iterfind("{*}dLbl"):
        index = int(_setting(label, "idx") or 0)
        body = label.find("{*}tx/{*}rich")
        if _flag(label, "delete"):
            remarks.pop(index, None)
        elif body is not None and body.find(".//{*}fld") is None:
            remarks[index] = plain_text(body)
    return remarks


def _shows_shares(series: Element, labels: Element | None) -> bool:
    return series.getparent().tag.endswith(_PIE_CHARTS) and _flag(labels, "showPercent")


def _as_percentages(numbers: dict[int, float]) -> dict[int, str]:
    """An axis in percent gives the unit, but its rounding is meant for its ticks alone."""
    return {index: f"{format_value(number * 100, _GENERAL)}%" for index, number in numbers.items()}


def _extended_series(root: Element) -> list[Series]:
    """Waterfall, funnel, treemap and similar charts keep their data apart from their series."""
    data_by_id = {data.get("id"): data for data in root.iterfind("{*}chartData/{*}data")}
    category_title = ""
    value_title = ""
    for axis in root.iterfind("{*}chart/{*}plotArea/{*}axis"):
        if axis.find("{*}catScaling") is not None:
            category_title = _title(axis)
        else:
            value_title = value_title or _title(axis)
    all_series = []
    for element in root.iterfind("{*}chart/{*}plotArea/{*}plotAreaRegion/{*}series"):
        if is_true(element.get("hidden")):
            continue
        data = data_by_id.pop(_setting(element, "dataId"), None)
        if data is None:
            continue
        categories = _joined_levels([_texts(level) for level in data.iterfind("{*}strDim/{*}lvl")])
        for level in data.iterfind("{*}numDim/{*}lvl"):
            number_format = level.get("formatCode", _GENERAL)
            values = {index: _formatted(text, number_format) for index, text in _texts(level).items()}
            all_series.append(Series(_caption(element), values, categories, category_title, value_title))
    return all_series


def _joined_levels(levels: list[dict[int, str]]) -> dict[int, str]:
    """The innermost level comes first. A label of an outer level holds until the next one."""
    current_labels = [""] * len(levels)
    categories = {}
    for index in sorted(set().union(*levels)):
        current_labels[0] = ""
        for depth, level in enumerate(levels):
            current_labels[depth] = level.get(index, current_labels[depth])
        categories[index] = ", ".join(label for label in reversed(current_labels) if label)
    return categories


def _texts(source: Element) -> dict[int, str]:
    return {int(point.get("idx", 0)): _point_text(point) for point in source.iter("{*}pt")}


def _point_text(point: Element) -> str:
    return str(point.findtext("{*}v") or point.text or "").strip()


def _numbers(source: Element) -> dict[int, float]:
    numbers = {}
    for index, text in _texts(source).items():
        if (number := _number(text)) is not None:
            numbers[index] = number
    return numbers


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _formatted(text: str, number_format: str, is_1904: bool = False) -> str:
    """A point that is no number, such as #N/A, is not drawn."""
    number = _number(text)
    return "" if number is None else format_value(number, number_format, is_1904=is_1904)


def _title(parent: Element | None) -> str:
    title = None if parent is None else parent.find("{*}title")
    return "" if title is None else _caption(title)


def _caption(element: Element) -> str:
    """The text of a title or of a series' name, which is either typed or taken from cells."""
    body = element.find("{*}tx/{*}rich")
    if body is not None:
        return plain_text(body)
    return " ".join(value.text or "" for value in element.iterfind("{*}tx//{*}v"))


def _unlinked_format(parent: Element | None) -> str:
    number_format = None if parent is None else parent.find("{*}numFmt")
    if number_format is None or is_true(number_format.get("sourceLinked")):
        return ""
    return str(number_format.get("formatCode", ""))


def _first_child(parent: Element, *names: str) -> Element | None:
    return next(parent.iterchildren(*(f"{{*}}{name}" for name in names)), None)


def _setting(parent: Element, name: str) -> str:
    child = parent.find(f"{{*}}{name}")
    return "" if child is None else str(child.get("val", ""))


def _flag(parent: Element | None, name: str) -> bool:
    """A flag that is present without a value is set."""
    child = None if parent is None else parent.find(f"{{*}}{name}")
    return child is not None and is_true(child.get("val", "1"))
