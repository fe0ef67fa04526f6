"""Reading the conditional formats of an OpenDocument sheet, as LibreOffice stores them."""

import re
from collections.abc import Mapping, Sequence

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.sheets.format_rules import (
    FormatRule,
    StyleChange,
    apply_format_rules,
    first_cell_reference,
)
from citewiki.convert.sheets.icon_sets import ICON_SETS, IconRule, Threshold, apply_icon_rules, hiding_bar
from citewiki.convert.sheets.model import Area, Sheet, Workbook, parse_area

_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_SHEET_NAME = re.compile(r"(?<![^ :])(?:\$?'(?:[^']|'')*+'|[^ :.']*+)\.")
_THRESHOLD_KINDS = {"minimum": "min", "maximum": "max"}


def apply_conditional_formats(
    table: Element, changes: Mapping[str, StyleChange], sheet: Sheet, workbook: Workbook
) -> None:
    """`changes` are the styles that strike or hide a text, by their names."""
    icon_rules = []
    format_rules = []
    for group in table.iterfind(f"{_CALC}conditional-formats/{_CALC}conditional-format"):
        references = _SHEET_NAME.sub("", group.get(f"{_CALC}target-range-address", "")).split()
        areas = [area for area in map(parse_area, references) if area]
        sheet.restyled_areas += areas
        for rule in group if areas else ():
            workbook.spend(len(areas))
            if rule.tag == f"{_CALC}icon-set":
                icon_rules.append(_read_icon_set(rule, areas))
            elif rule.tag == f"{_CALC}data-bar" and not _shows_value(rule):
                icon_rules.append(hiding_bar(areas))
            elif change := changes.get(rule.get(f"{_CALC}apply-style-name")):
                formula = _excel_formula(rule.get(f"{_CALC}value", ""), areas)
                format_rules.append(FormatRule(areas, [formula], change))
    apply_format_rules(format_rules, sheet, workbook)
    apply_icon_rules(icon_rules, sheet, workbook)


def _shows_value(rule: Element) -> bool:
    return all(element.get(f"{_CALC}show-value") != "false" for element in rule.iter())


def _read_icon_set(rule: Element, areas: Sequence[Area]) -> IconRule:
    icons = list(ICON_SETS.get(rule.get(f"{_CALC}icon-set-type"), ()))
    if rule.get(f"{_CALC}custom") == "true":
        icons = []
        for icon in rule.findall(f"{_CALC}custom-iconset")[:5]:
            index = int(icon.get(f"{_CALC}custom-iconset-index", 0))
            icons += ICON_SETS.get(icon.get(f"{_CALC}custom-iconset-name"), ())[index:][:1]
    thresholds = []
    for entry in rule.iterfind(f"{_CALC}formatting-entry"):
        kind = entry.get(f"{_CALC}type", "")
        is_inclusive = entry.get(f"{_CALC}greater-equal") != "false"
        thresholds.append(
            Threshold(_THRESHOLD_KINDS.get(kind, kind), entry.get(f"{_CALC}value", ""), is_inclusive)
        )
    return IconRule(areas, icons, thresholds, _shows_value(rule))


def _excel_formula(condition: str, areas: Sequence[Area]) -> str:
    """Write `formula-is([.$A2]="Done")` as `$A2="Done"`, and `>5` as `B2>5`."""
    condition = re.sub(r"\[\.([$\w]+)\]", r"\1", condition)
    if condition.startswith("formula-is("):
        return condition.removeprefix("formula-is(").removesuffix(")")
    return first_cell_reference(areas) + re.sub("^!=", "<>", condition)
