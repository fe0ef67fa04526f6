"""What a PowerPoint slide inherits from its layout and from that layout's master."""

from dataclasses import dataclass, field

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.package_parts import Part

_MASTER_TYPES = {
    "title": "title",
    "ctrTitle": "title",
    "dt": "dt",
    "ftr": "ftr",
    "hdr": "hdr",
    "sldNum": "sldNum",
}
"""The master's placeholder for each type. All other types take after its body."""


def placeholder_of(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def placeholder_type(shape: Element) -> str:
    """The type of the master's placeholder that the shape takes after, or "" if it is no placeholder."""
    placeholder = placeholder_of(shape)
    return "" if placeholder is None else _MASTER_TYPES.get(placeholder.get("type"), "body")


@dataclass(frozen=True, slots=True)
class Inheritance:
    shapes: list[Element] = field(default_factory=list)
    """The placeholders that a shape takes after, the nearest first."""
    list_styles: list[Element] = field(default_factory=list)


class Template:
    """A master, or a layout with its master."""

    def __init__(self, part: Part, master: "Template | None" = None) -> None:
        self.part = part
        self.master = master
        self._by_index: dict[str, Element] = {}
        self._by_type: dict[str, Element] = {}
        self._text_styles: dict[str, list[Element]] = {}
        if part.root is None:
            return
        for kind in ("title", "body"):
            self._text_styles[kind] = part.root.findall(f"{{*}}txStyles/{{*}}{kind}Style")
        for placeholder in part.root.iter("{*}ph"):
            shape = placeholder.getparent().getparent().getparent()
            self._by_index.setdefault(placeholder.get("idx", "0"), shape)
            self._by_type.setdefault(placeholder_type(shape), shape)

    def inheritance(self, shape: Element) -> Inheritance:
        placeholder = placeholder_of(shape)
        if placeholder is None:
            return Inheritance()
        kind = placeholder_type(shape)
        parent = self._by_index.get(placeholder.get("idx", "0")) if self.master else None
        if parent is None or placeholder_type(parent) != kind:
            parent = self._by_type.get(kind)
        shapes = [] if parent is None else [parent]
        list_styles = [] if parent is None else parent.findall("{*}txBody/{*}lstStyle")
        if not self.master:
            return Inheritance(shapes, list_styles + self._text_styles.get(kind, []))
        from_master = self.master.inheritance(shape)
        return Inheritance(shapes + from_master.shapes, list_styles + from_master.list_styles)
