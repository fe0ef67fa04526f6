"""Conditional formats that strike a cell's text or give it another number format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewiki.convert.number_formats.codes import Condition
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

UNFOLLOWED_RULES = "conditional formats that may strike, hide or round values"
HIDING_FORMAT = ";;;"

_REFERENCE = re.compile(r"(\$?)[A-Z]{1,3}(\$?)[0-9]{1,7}")
_OPERAND = rf'"[^"]*"|-?[0-9]+(?:\.[0-9]+)?|TRUE|FALSE|{_REFERENCE.pattern}'
_COMPARISON = re.compile(rf"(?P<left>{_OPERAND})(?: *(?P<sign><=|>=|<>|<|>|=) *(?P<right>{_OPERAND}))?")


@dataclass(frozen=True, slots=True)
class StyleChange:
    number_format: str = ""
    is_struck: bool = False


@dataclass(frozen=True, slots=True)
class FormatRule:
    areas: Sequence[Area]
    formulas: Sequence[str]
    """All of them must hold. They are written for the first cell of the first area."""
    change: StyleChange
    is_negated: bool = False


def first_cell_reference(areas: Sequence[Area]) -> str:
    """Give the reference by which a rule's formula names the cell itself, such as B2."""
    letters = ""
    number = areas[0].left + 1
    while number:
        number, remainder = divmod(number - 1, 26)
        letters = chr(ord("A") + remainder) + letters
    return f"{letters}{areas[0].top + 1}"


def apply_format_rules(rules: Sequence[FormatRule], sheet: Sheet, workbook: Workbook) -> None:
    """An earlier rule overrules a later one. A formula that does more than compare is reported."""
    rules = [rule for rule in rules if rule.change != StyleChange()]
    if not rules:
        return
    finder = CellFinder(sheet, workbook)
    for rule in reversed(rules):
        comparisons = [match for match in map(_COMPARISON.fullmatch, rule.formulas) if match]
        if not comparisons or len(comparisons) < len(rule.formulas):
            workbook.omissions.add(UNFOLLOWED_RULES)
            continue
        for row, column in finder.places_in(rule.areas):
            outcomes = []
            for comparison in comparisons:
                left = _evaluate(comparison["left"], row, column, rule.areas[0], sheet)
                right = _evaluate(comparison["right"] or "0", row, column, rule.areas[0], sheet)
                outcomes.append(_compare(left, comparison["sign"] or "<>", right))
            if all(outcomes) != rule.is_negated:
                sheet.rows[row][column] = _changed(sheet.rows[row][column], rule.change)


def _evaluate(operand: str, row: int, column: int, first_area: Area, sheet: Sheet) -> Value:
    """A reference without a dollar sign is written for the rule's first cell, and moves with the others."""
    if operand.startswith('"'):
        return operand[1:-1]
    if operand in ("TRUE", "FALSE"):
        return operand == "TRUE"
    reference = _REFERENCE.fullmatch(operand)
    target = parse_area(operand)
    if reference is None or target is None:
        return float(operand)
    column_shift = 0 if reference[1] else column - first_area.left
    row_shift = 0 if reference[2] else row - first_area.top
    value = sheet.value_at(target.top + row_shift, target.left + column_shift)
    if isinstance(value, ShownText):
        return value.text if value.number is None else value.number
    return value


def _compare(left: Value, sign: str, right: Value) -> bool:
    """An empty cell equals both 0 and "". Case does not count, and any text is greater than any number."""
    has_text = isinstance(left, str) or isinstance(right, str)
    keys: list[tuple[int, float, str]] = []
    for value in (left, right):
        if isinstance(value, str) or (value is None and has_text):
            keys.append((1, 0, (value or "").casefold()))
        elif isinstance(value, float | bool | None):
            keys.append((0, value or 0, ""))
        else:
            return False
    order = (keys[0] > keys[1]) - (keys[0] < keys[1])
    return Condition(sign, 0).holds_for(order)


def _changed(cell: StoredCell, change: StyleChange) -> StoredCell:
    if change.number_format == HIDING_FORMAT and isinstance(cell.value, ShownText):
        return StoredCell(ShownText("", cell.value.number), cell.style)
    font = cell.style.font
    if change.is_struck:
        font = replace(font, style=replace(font.style, is_struck=True))
    number_format = change.number_format or cell.style.number_format
    return StoredCell(cell.value, replace(cell.style, number_format=number_format, font=font))
