"""What the controls of a form show: their values, and whether their boxes are ticked."""

import re

from lxml.html import HtmlElement

from citewiki.convert.html.parsing import TextSize, classes_of, integer_attribute, names_of
from citewiki.convert.inline.styled_text import tick_box

CONTROL_TAGS = ("input", "select", "textarea", "progress", "meter")

_TICK_ROLES = {"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}
_WITHOUT_VALUE = ("hidden", "submit", "reset", "button", "image", "file")
_PASSWORD_NAME = re.compile(r"(?i)passw|passphrase|\bpwd\b")
_SWITCH_NAME = re.compile(r"(?i)(margin|footref|note|menu|nav|sidebar|drawer)[-_]?(toggle|trigger)")
"""Such a box only opens a side note or a menu, and states nothing."""
_HALF_TICKED = "[-] "
_FARTHEST_LABEL = 4
"""Ancestors between a tick box and the element that also holds its label."""


def tick_of(element: HtmlElement) -> str:
    """Give the box that an element draws, with its state, or nothing if it draws none."""
    if element.tag == "input" and element.get("type", "").lower() in ("checkbox", "radio"):
        return tick_box(element.get("checked") is not None or element.get("aria-checked") == "true")
    if element.get("role") in _TICK_ROLES:
        state = element.get("aria-checked", "").lower()
        return _HALF_TICKED if state == "mixed" else tick_box(state == "true")
    classes = classes_of(element)
    # Notion and Confluence draw the boxes of their task lists by a class.
    if "checkbox-on" in classes or "checkbox-off" in classes:
        return tick_box("checkbox-on" in classes)
    if element.tag == "li" and "inline-task-list" in classes_of(element.getparent()):
        return tick_box("checked" in classes)
    return ""


def is_password(control: HtmlElement) -> bool:
    """A form that shows a password on request turns its field into an ordinary one, so names count too."""
    names = [control.get(attribute, "") for attribute in ("type", "name", "id", "autocomplete")]
    return bool(_PASSWORD_NAME.search(" ".join(names)))


def value_of(control: HtmlElement) -> str:
    if control.tag == "select":
        return _selection(control)
    if control.tag == "textarea":
        return str(control.text_content())
    value = str(control.get("value", ""))
    if control.tag in ("progress", "meter"):
        return control.text_content().strip() or (value and f"{value} of {control.get('max', '1')}")
    return "" if control.get("type", "").lower() in (*_WITHOUT_VALUE, "checkbox", "radio") else value


def _selection(select: HtmlElement) -> str:
    """A closed list shows one option. An open one shows all, and which of them are chosen."""
    options = list(select.iter("option"))
    if select.get("multiple") is not None or integer_attribute(select, "size", 1) > 1:
        return " ".join(tick_box(option.get("selected") is not None) + _label(option) for option in options)
    chosen = [option for option in options if option.get("selected") is not None]
    enabled = [option for option in options if option.get("disabled") is None]
    return "".join(_label(option) for option in chosen[-1:] or enabled[:1])


def _label(option: HtmlElement) -> str:
    return str(option.get("label") or option.text_content()).strip()


def find_ticks(page: HtmlElement) -> dict[HtmlElement, str]:
    """Give the box of each element that draws one. A box within another is the same box."""
    ticks: dict[HtmlElement, str] = {}
    for element in page.xpath("//input | //*[@role or contains(@class, 'checkbox-o')] | //ul[@class]/li"):
        tick = tick_of(element)
        is_repeated = element.tag == "input" and element.getparent() in ticks
        if tick and not is_repeated and not _SWITCH_NAME.search(names_of(element)):
            ticks[element] = tick
    return ticks


def find_labelled_boxes(page: HtmlElement, sizes: dict[HtmlElement, TextSize]) -> set[HtmlElement]:
    """Give the inputs that have a label. A page often hides such a box, and draws a finer one itself."""
    labelled_ids = set()
    boxes = set()
    for label in page.iter("label"):
        if sizes[label].length:
            labelled_ids.add(label.get("for", ""))
        boxes.update(label.xpath("input | */input"))
    labelled_ids.discard("")
    return boxes | {box for box in page.iter("input") if box.get("id") in labelled_ids}


def find_tick_rows(ticks: dict[HtmlElement, str], sizes: dict[HtmlElement, TextSize]) -> set[HtmlElement]:
    """Give the smallest element with text around each box. Read apart from its box, a label is a fact."""
    rows = set()
    for box in ticks:
        row = box
        for _ in range(_FARTHEST_LABEL):
            if sizes[row].length or row.getparent() is None:
                break
            row = row.getparent()
        rows.add(row)
    return rows
