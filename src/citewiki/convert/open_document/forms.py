"""What the form controls and the form fields of an OpenDocument file show."""

from citewiki.convert.inline.styled_text import gap_mark, tick_box
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.package_parts import local_name
from citewiki.convert.omissions import Omissions
from citewiki.convert.open_document.names import FIELD, FORM, TEXT, XML

_LABELLED_CONTROLS = ("button", "fixed-text", "frame")


class FormControls:
    """The controls are declared apart from the text, where a `draw:control` shows each one."""

    def __init__(self, root: Element | None, omissions: Omissions) -> None:
        self._omissions = omissions
        self._controls: dict[str, Element] = {}
        for element in [] if root is None else root.iter(f"{FORM}*"):
            for attribute in (f"{FORM}id", f"{XML}id"):
                if control_id := element.get(attribute):
                    self._controls[control_id] = element
        self._shown: set[Element] = set()

    def text(self, control_id: str) -> str:
        control = self._controls.get(control_id)
        if control is None or control in self._shown:
            return ""
        self._shown.add(control)
        kind = local_name(control)
        label = str(control.get(f"{FORM}label", ""))
        if kind in ("password", "hidden") or control.get(f"{FORM}echo-char"):
            self._omissions.add("hidden form values")
            return ""
        if kind == "checkbox":
            return tick_box(_current(control, "state") == "checked") + label
        if kind == "radio":
            return tick_box(_current(control, "selected") == "true") + label
        if kind == "listbox":
            return ", ".join(_chosen_options(control))
        if kind in _LABELLED_CONTROLS:
            return label
        if kind in ("grid", "image", "image-frame"):
            self._omissions.add("form controls")
            return gap_mark("form control")
        paragraphs = ["".join(paragraph.itertext()) for paragraph in control.iterfind(f"{TEXT}p")]
        return " ".join(paragraphs).strip() or _current(control, "value")


def field_mark_text(mark: Element) -> str:
    """The box or the choice of a form field that came from Word. Its text fields are ordinary text."""
    values: dict[str, str] = {}
    entries = []
    for parameter in mark.iterfind(f"{FIELD}param"):
        values[parameter.get(f"{FIELD}name")] = parameter.get(f"{FIELD}value", "")
        if parameter.get(f"{FIELD}name") == "Dropdown_ListEntry":
            entries.append(str(parameter.get(f"{FIELD}value", "")))
    if mark.get(f"{FIELD}type", "").endswith("FORMCHECKBOX"):
        return tick_box(values.get("Checkbox_Checked") == "true")
    entries_by_index = {str(index): entry for index, entry in enumerate(entries)}
    return entries_by_index.get(values.get("Dropdown_Selected", ""), "")


def _current(control: Element, name: str) -> str:
    """What the user entered, or else the default."""
    return str(control.get(f"{FORM}current-{name}", control.get(f"{FORM}{name}", "")))


def _chosen_options(listbox: Element) -> list[str]:
    options = listbox.findall(f"{FORM}option")
    chosen = [option for option in options if option.get(f"{FORM}current-selected") == "true"]
    chosen = chosen or [option for option in options if option.get(f"{FORM}selected") == "true"]
    return [option.get(f"{FORM}label") or option.text or "" for option in chosen]
