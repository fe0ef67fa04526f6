"""Conditional formats that draw an icon or a bar in a cell, often in the place of its value."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewiki.convert.sheets.model import (
    Area,
    CellFinder,
    Sheet,
    ShownText,
    StoredCell,
    Value,
    Workbook,
    parse_area,
)

ICON_SETS = {
    "3Arrows": ("↓", "→", "↑"),
    "3ArrowsGray": ("↓", "→", "↑"),
    "3Flags": ("[red flag]", "[yellow flag]", "[green flag]"),
    "3TrafficLights1": ("🔴", "🟡", "🟢"),
    "3TrafficLights2": ("🔴", "🟡", "🟢"),
    "3Signs": ("🔴", "🟡", "🟢"),
    "3Symbols": ("✗", "!", "✓"),
    "3Symbols2": ("✗", "!", "✓"),
    "4Arrows": ("↓", "↘", "↗", "↑"),
    "4ArrowsGray": ("↓", "↘", "↗", "↑"),
    "4RedToBlack": ("⚫", "[grey circle]", "[pink circle]", "🔴"),
    "4Rating": ("▮▯▯▯", "▮▮▯▯", "▮▮▮▯", "▮▮▮▮"),
    "4TrafficLights": ("⚫", "🔴", "🟡", "🟢"),
    "5Arrows": ("↓", "↘", "→", "↗", "↑"),
    "5ArrowsGray": ("↓", "↘", "→", "↗", "↑"),
    "5Rating": ("▯▯▯▯", "▮▯▯▯", "▮▮▯▯", "▮▮▮▯", "▮▮▮▮"),
    "5Quarters": ("○", "◔", "◑", "◕", "●"),
    "3Stars": ("☆", "[half star]", "★"),
    "3Triangles": ("▼", "▬", "▲"),
    "5Boxes": ("□□□□", "■□□□", "■■□□", "■■■□", "■■■■"),
    "3Smilies": ("☹", "😐", "☺"),
    "3ColorSmilies": ("☹", "😐", "☺"),
    "NoIcons": ("",),
}
"""The icons from the lowest value to the highest. The sets are in the order of their binary numbers."""


@dataclass(frozen=True, slots=True)
class Threshold:
    """The lowest value that gets an icon."""

    kind: str
    value: str
    is_inclusive: bool = True


@dataclass(frozen=True, slots=True)
class IconRule:
    areas: Sequence[Area]
    icons: Sequence[str]
    thresholds: Sequence[Threshold]
    shows_value: bool
    is_bar: bool = False


def hiding_bar(areas: Sequence[Area]) -> IconRule:
    """Make the rule for a data bar that is drawn without its value."""
    return IconRule(areas, icons=(), thresholds=(), shows_value=False, is_bar=True)


def number_of(value: Value) -> float | None:
    if isinstance(value, ShownText):
        return value.number
    return value if isinstance(value, float) else None


def apply_icon_rules(rules: Sequence[IconRule], sheet: Sheet, workbook: Workbook) -> None:
    """The first rule that covers a cell draws its icon."""
    if not rules:
        return
    finder = CellFinder(sheet, workbook)
    for rule in rules:
        numbers = {}
        for row, column in finder.places_in(rule.areas):
            number = number_of(sheet.value_at(row, column))
            if number is not None:
                numbers[row, column] = number
        if numbers:
            _draw_icons(rule, numbers, sheet, workbook)


def _draw_icons(
    rule: IconRule, numbers: dict[tuple[int, int], float], sheet: Sheet, workbook: Workbook
) -> None:
    sorted_numbers = sorted(numbers.values())
    thresholds = rule.thresholds[1 : len(rule.icons)]
    limits = [_limit_of(threshold, sorted_numbers, sheet) for threshold in thresholds]
    for (row, column), number in numbers.items():
        if (row, column) in sheet.icons:
            continue
        icon = _choose_icon(number, rule, limits)
        if icon is None:
            icon = workbook.mark_gap("bar" if rule.is_bar else "icon")
        sheet.icons[row, column] = icon
        if not rule.shows_value:
            sheet.rows[row][column] = StoredCell(ShownText("", number))


def _choose_icon(number: float, rule: IconRule, limits: Sequence[float | None]) -> str | None:
    if len(rule.thresholds) != len(rule.icons) or not rule.icons:
        return None
    icon = rule.icons[0]
    for candidate, threshold, limit in zip(rule.icons[1:], rule.thresholds[1:], limits, strict=True):
        if limit is None:
            return None
        if number > limit or (number == limit and threshold.is_inclusive):
            icon = candidate
    return icon


def _limit_of(threshold: Threshold, sorted_numbers: Sequence[float], sheet: Sheet) -> float | None:
    """Give None for a formula that is more than a number or a fixed cell."""
    lowest = sorted_numbers[0]
    highest = sorted_numbers[-1]
    if threshold.kind in ("min", "max"):
        return lowest if threshold.kind == "min" else highest
    try:
        amount: float | None = float(threshold.value)
    except ValueError:
        area = parse_area(threshold.value.strip("=[].")) if "$" in threshold.value else None
        amount = number_of(sheet.value_at(area.top, area.left)) if area else None
    if amount is None or threshold.kind not in ("percent", "percentile"):
        return amount
    share = min(1, max(0, amount / 100))
    if threshold.kind == "percent":
        return lowest + (highest - lowest) * share
    index, remainder = divmod(share * (len(sorted_numbers) - 1), 1)
    below = sorted_numbers[int(index)]
    above = sorted_numbers[min(int(index) + 1, len(sorted_numbers) - 1)]
    return below + (above - below) * remainder
