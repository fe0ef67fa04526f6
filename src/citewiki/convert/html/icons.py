"""The words for an icon, which in a table's cell is often the whole answer."""

import re
from typing import NamedTuple

from lxml.html import HtmlElement

from citewiki.convert.html.parsing import classes_of
from citewiki.convert.inline.styled_text import gap_mark, tick_box

ICON_GAP = gap_mark("icon")

_ICON_CLASS = re.compile(
    r"(?:fa[srlbd]?|bi|glyphicon|icons?|ico|mdi|ti|ri|la|lucide|feather|octicon|dashicons|ion|pi|ph|bx"
    r"|aui-iconfont)[-_]+(?P<name>[a-z][\w-]*)|(?P<before>[a-z][\w-]*)[-_]icon"
)
_MODIFIER = re.compile(r"solid|regular|light|thin|duotone|brands|sharp|fw|li|xs|sm|md|lg|xl|small|large|spin")
_LIGATURE_CLASS = re.compile(r"material-(icons|symbols)[\w-]*")
_FILE_NAME = re.compile(r"(?i)\S+\.(png|gif|jpe?g|svg|webp)")
"""Exporters put it where a picture has no description."""
_DECORATION = re.compile(r"-(o|alt|fill|filled|line|lg|outline|circle|bold|solid)\b|^circle-")
_SIGNS = {
    **dict.fromkeys(("check", "checkmark", "check-mark", "check2", "tick", "done", "ok", "yes"), "✓"),
    **dict.fromkeys(("times", "x", "xmark", "close", "cross", "clear", "cancel", "remove", "ban", "no"), "✗"),
    **dict.fromkeys(("check-square", "square-check", "check-box"), tick_box(is_ticked=True)),
    **dict.fromkeys(("square", "check-box-blank"), tick_box(is_ticked=False)),
}


class Icon(NamedTuple):
    label: str
    """What the page itself calls it."""
    sign: str
    """A tick, a cross or a box. These change the meaning of the words beside them."""
    name: str

    @property
    def text(self) -> str:
        return self.label or self.sign or (f"[{self.name} icon]" if self.name else ICON_GAP)


def read_icon(element: HtmlElement, *, has_text: bool, has_picture: bool) -> Icon | None:
    """Give the icon that an element draws, or None if it draws none."""
    classes = classes_of(element)
    if element.tag == "mat-icon" or any(_LIGATURE_CLASS.fullmatch(name) for name in classes):
        name = element.text_content().strip()
    elif element.tag in ("img", "svg"):
        name = _name_in_classes(classes) or element.get("data-icon") or _sprite_name(element)
    elif has_text or len(element) or element.tag not in ("i", "span", "em", "b", "div", "td", "abbr"):
        return None
    else:
        name = _name_in_classes(classes) or next((word for word in classes if word in _SIGNS), "")
        if not (
            name or has_picture or _label(element) or (classes and element.tag == "i") or "icon" in classes
        ):
            return None
    name = name.replace("_", "-")
    return Icon(_label(element), _SIGNS.get(_DECORATION.sub("", name), ""), name.replace("-", " "))


def _label(element: HtmlElement) -> str:
    labels = [element.get(attribute) for attribute in ("alt", "aria-label", "title")]
    labels.append(element.findtext("title"))
    for label in labels:
        if label and label.strip() and not _FILE_NAME.fullmatch(label.strip()):
            return str(label.strip())
    return ""


def _name_in_classes(classes: list[str]) -> str:
    for class_name in classes:
        match = _ICON_CLASS.fullmatch(class_name)
        name = (match["name"] or match["before"]) if match else ""
        if name and not _MODIFIER.fullmatch(name):
            return name
    return ""


def _sprite_name(drawing: HtmlElement) -> str:
    use = drawing.find("use")
    if use is None:
        return ""
    name = str(use.get("href") or use.get("xlink:href", "")).rpartition("#")[2].removeprefix("icon-")
    return name if re.fullmatch(r"[a-z][a-z_-]{1,30}", name) else ""
