"""Check boxes and other form controls, which xlsx and xlsb keep in a legacy (VML) drawing."""

from lxml import etree

from citewiki.convert.inline.styled_text import tick_box
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.package_parts import PackageParts
from citewiki.convert.sheets.cell_text import shown_text
from citewiki.convert.sheets.model import Control, Sheet, StoredCell, Workbook, parse_area

_ROW_PIXELS = 20
"""The usual height of a row. It tells in which row the middle of a control lies."""
_CHECKED = 1
_MIXED = 2
_STATES = {"Checked": _CHECKED, "Mixed": _MIXED}
_BOX_KINDS = ("Checkbox", "Radio")


def read_controls(parts: PackageParts, sheet_part: str, sheet: Sheet, workbook: Workbook) -> None:
    all_settings: list[Element] = []
    for name in parts.related(sheet_part, "vmlDrawing"):
        all_settings += _parse_vml(parts.read(name)).iter("{*}ClientData")
    boxes = [settings for settings in all_settings if settings.get("ObjectType") in _BOX_KINDS]
    _complete_states(boxes, [parts.parse(name) for name in parts.related(sheet_part, "ctrlProp")], workbook)
    for settings in all_settings:
        if settings.get("ObjectType") == "Note":
            continue
        if "visibility:hidden" in settings.getparent().get("style", "").replace(" ", ""):
            workbook.omissions.add("hidden shapes")
            continue
        text = _control_text(settings, sheet, workbook)
        if text:
            sheet.controls.append(_placed_control(settings.findtext("{*}Anchor", ""), text))


def _complete_states(boxes: list[Element], property_parts: list[Element], workbook: Workbook) -> None:
    """Each box also has a part of its own. LibreOffice stores the states there alone, in their order."""
    states = []
    for root in property_parts:
        if root.get("objectType") in ("CheckBox", "Radio"):
            states.append(_STATES.get(root.get("checked"), 0))
    workbook.omissions.add("check boxes that could not be read", max(len(states) - len(boxes), 0))
    if len(states) == len(boxes) and all(box.find("{*}Checked") is None for box in boxes):
        for box, state in zip(boxes, states, strict=True):
            etree.SubElement(box, "Checked").text = str(state)


def _parse_vml(content: bytes) -> Element:
    """Excel writes <br> into this part without closing it."""
    parser = etree.XMLParser(resolve_entities=False, recover=True)
    root = etree.fromstring(content.replace(b"<br>", b" ") or b"<xml/>", parser)
    return etree.Element("xml") if root is None else root


def check_box_text(state: int, label: str) -> str:
    """Excel's check boxes have a third, mixed state."""
    return ("[-] " if state == _MIXED else tick_box(state == _CHECKED)) + label


def _control_text(settings: Element, sheet: Sheet, workbook: Workbook) -> str:
    lines = settings.getparent().iterfind("{*}textbox/*")
    label = " ".join("".join(line.itertext()) for line in lines).strip()
    kind = settings.get("ObjectType")
    if kind in _BOX_KINDS:
        return check_box_text(int(settings.findtext("{*}Checked", "0").strip() or _CHECKED), label)
    if kind in ("Drop", "List") and settings.find("{*}UIObj") is None:
        return _chosen_entry(settings, sheet, workbook)
    if kind == "Pict":
        return workbook.mark_gap("object")
    return label


def _chosen_entry(settings: Element, sheet: Sheet, workbook: Workbook) -> str:
    number = int(settings.findtext("{*}Sel") or 0)
    entries = [entry.text or "" for entry in settings.iterfind("{*}ListItem")]
    source = parse_area(settings.findtext("{*}FmlaRange", "").strip())
    if number < 1:
        return ""
    if number <= len(entries):
        return entries[number - 1]
    if source is None:
        return workbook.mark_gap("list choice")
    cell = sheet.rows.get(source.top + number - 1, {}).get(source.left, StoredCell(None))
    return shown_text(cell, is_1904=workbook.is_1904)


def _placed_control(anchor: str, text: str) -> Control:
    """An anchor gives a column and a row, each with an offset in pixels, for two corners."""
    numbers = [int(number) for number in anchor.replace(",", " ").split()]
    column, _, top, top_offset, _, _, bottom, bottom_offset = [*numbers, *[0] * 8][:8]
    top_edge = top + min(top_offset / _ROW_PIXELS, 0.95)
    bottom_edge = bottom + min(bottom_offset / _ROW_PIXELS, 0.95)
    return Control(int((top_edge + bottom_edge) / 2), column, text)
