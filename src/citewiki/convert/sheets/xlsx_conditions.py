"""Reading the conditional formats of an xlsx sheet that change its text."""

from collections.abc import Sequence

from citewiki.convert.office.drawing_text import Element, is_true
from citewiki.convert.sheets.format_rules import (
    FormatRule,
    StyleChange,
    apply_format_rules,
    first_cell_reference,
)
from citewiki.convert.sheets.icon_sets import ICON_SETS, IconRule, Threshold, apply_icon_rules, hiding_bar
from citewiki.convert.sheets.model import Area, Sheet, Workbook, parse_area

_SIGNS = {
    "equal": ("=",),
    "notEqual": ("<>",),
    "greaterThan": (">",),
    "greaterThanOrEqual": (">=",),
    "lessThan": ("<",),
    "lessThanOrEqual": ("<=",),
    "between": (">=", "<="),
    "notBetween": (">=", "<="),
}


def apply_conditional_formats(
    groups: Sequence[Element], changes: Sequence[StyleChange], sheet: Sheet, workbook: Workbook
) -> None:
    """`groups` are the sheet's `conditionalFormatting` elements, and `changes` the styles that they name."""
    rules = []
    for group in groups:
        references = group.get("sqref") or group.findtext("{*}sqref", "")
        areas = [area for area in map(parse_area, references.split()) if area]
        rules += [(rule, areas) for rule in group.iterfind("{*}cfRule") if areas]
    rules.sort(key=lambda entry: int(entry[0].get("priority", 0)))

    format_rules = []
    icon_rules = []
    for rule, areas in rules:
        workbook.spend(len(areas))
        sheet.restyled_areas += areas
        change_index = int(rule.get("dxfId", len(changes)))
        if change_index < len(changes):
            is_negated = rule.get("operator") == "notBetween"
            format_rules.append(
                FormatRule(areas, _read_formulas(rule, areas), changes[change_index], is_negated)
            )
        icon_rule = _read_icon_rule(rule, areas)
        if icon_rule is not None:
            icon_rules.append(icon_rule)
    apply_format_rules(format_rules, sheet, workbook)
    apply_icon_rules(icon_rules, sheet, workbook)


def _read_formulas(rule: Element, areas: Sequence[Area]) -> list[str]:
    formulas = [(formula.text or "").strip() for formula in rule.iterfind("{*}formula")]
    if rule.get("type") != "cellIs":
        return formulas[:1]
    signs = _SIGNS.get(rule.get("operator"), ())
    cell = first_cell_reference(areas)
    return [f"{cell}{sign}{formula}" for sign, formula in zip(signs, formulas, strict=False)]


def _read_icon_rule(rule: Element, areas: Sequence[Area]) -> IconRule | None:
    bar = rule.find("{*}dataBar")
    if bar is not None and not is_true(bar.get("showValue", "1")):
        return hiding_bar(areas)
    icon_set = rule.find("{*}iconSet")
    if icon_set is None:
        return None
    icons = list(ICON_SETS.get(icon_set.get("iconSet", "3TrafficLights1"), ()))
    if is_true(icon_set.get("custom")):
        icons = []
        for icon in icon_set.iterfind("{*}cfIcon"):
            icons += ICON_SETS.get(icon.get("iconSet"), ())[int(icon.get("iconId", 0)) :][:1]
    if is_true(icon_set.get("reverse")):
        icons.reverse()
    thresholds = []
    for element in icon_set.iterfind("{*}cfvo"):
        value = element.get("val") or element.findtext("{*}f", "")
        thresholds.append(Threshold(element.get("type", ""), value, is_true(element.get("gte", "1"))))
    return IconRule(areas, icons[:5], thresholds, shows_value=is_true(icon_set.get("showValue", "1")))
