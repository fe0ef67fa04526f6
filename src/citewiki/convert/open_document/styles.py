"""Resolves OpenDocument styles, with inheritance, to the few properties that change what a reader sees."""

from collections.abc import Iterable

from citewiki.convert.inline.styled_text import TextStyle
from citewiki.convert.office.drawing_text import Element
from citewiki.convert.open_document.names import DRAW, FO, OFFICE, PRESENTATION, STYLE, SVG, TABLE, TEXT

Properties = dict[str, str]

ON_WHITE = {"backdrop": "white"}
"""What text inherits where it is certain that only the white page lies behind it."""
_WHITE = "#ffffff"

_ATTRIBUTES = {
    f"{STYLE}text-position": "position",
    f"{STYLE}text-line-through-style": "strike",
    f"{TEXT}display": "display",
    f"{FO}color": "colour",
    f"{FO}text-transform": "case",
    f"{TABLE}display": "table_display",
    f"{STYLE}column-width": "size",
    f"{STYLE}row-height": "size",
    f"{STYLE}list-style-name": "list_style",
    f"{STYLE}master-page-name": "master_page",
    f"{PRESENTATION}visibility": "visibility",
    f"{PRESENTATION}background-objects-visible": "shows_master",
    f"{PRESENTATION}display-header": "shows_header",
    f"{PRESENTATION}display-footer": "shows_footer",
    f"{PRESENTATION}display-date-time": "shows_date-time",
}
_ROLES = {
    "Title": "title",
    "Quotations": "quote",
    "Preformatted_20_Text": "code",
    "Source_20_Text": "code",
    "Teletype": "code",
}
"""Built-in styles, whose stored names are the same in every language."""


class Styles:
    def __init__(self, shared_root: Element | None, using_root: Element | None) -> None:
        """`shared_root` is that of styles.xml. Automatic styles hold only in their own part, `using_root`."""
        self._styles: dict[tuple[str, str], Element] = {}
        self._resolved: dict[tuple[str, str], Properties] = {}
        self._fonts: dict[str, str] = {}
        self.list_styles: dict[str, Element] = {}
        self.outline: Element | None = None
        self._add(shared_root, "styles")
        self._add(using_root, "automatic-styles")

    def properties(self, family: str, name: str | None) -> Properties:
        """The properties of a style, with those that it inherits. Callers must not change them."""
        lineage: dict[tuple[str, str], Element] = {}
        key = (family, name or "")
        while key in self._styles and key not in self._resolved and key not in lineage:
            lineage[key] = self._styles[key]
            key = (family, self._styles[key].get(f"{STYLE}parent-style-name", ""))
        properties = self._resolved.get(key, {})
        for key, style in reversed(lineage.items()):
            properties = properties | self._declared(key, style)
            self._resolved[key] = properties
        return properties

    def of_text(self, family: str, element: Element) -> Properties:
        """The properties of a paragraph or a span, which can name further styles as its classes."""
        properties: Properties = {}
        for name in element.get(f"{TEXT}class-names", "").split():
            properties |= self.properties(family, name)
        return properties | self.properties(family, element.get(f"{TEXT}style-name"))

    def of_shape(self, shape: Element) -> Properties:
        graphic = self.properties("graphic", shape.get(f"{DRAW}style-name"))
        return graphic | self.properties("presentation", shape.get(f"{PRESENTATION}style-name"))

    def font_of(self, elements: Iterable[Element]) -> str:
        """The font that some `text-properties` name, if any."""
        for element in elements:
            if name := element.get(f"{STYLE}font-name"):
                return self._fonts.get(name, str(name))
            if family := element.get(f"{FO}font-family"):
                return str(family)
        return ""

    def _add(self, root: Element | None, section: str) -> None:
        if root is None:
            return
        for declaration in root.iterfind(f"{OFFICE}font-face-decls/{STYLE}font-face"):
            self._fonts[declaration.get(f"{STYLE}name")] = declaration.get(f"{SVG}font-family", "")
        for style in root.iterfind(f"{OFFICE}{section}/*"):
            name = style.get(f"{STYLE}name", "")
            if style.tag == f"{STYLE}style" and name:
                self._styles[style.get(f"{STYLE}family"), name] = style
            elif style.tag == f"{TEXT}list-style":
                self.list_styles[name] = style
            elif style.tag == f"{TEXT}outline-style":
                self.outline = style

    def _declared(self, key: tuple[str, str], style: Element) -> Properties:
        family, name = key
        properties = {}
        for element in (style, *style):
            for attribute, value in element.items():
                if attribute in _ATTRIBUTES:
                    properties[_ATTRIBUTES[attribute]] = value
            if element.get(f"{STYLE}use-window-font-color") == "true":
                properties["colour"] = "automatic"
            if is_shaded(element):
                properties["backdrop"] = "shaded"
            # LibreOffice can give the type of the line alone, without its style.
            line_type = element.get(f"{STYLE}text-line-through-type")
            if line_type == "none" or (line_type and not element.get(f"{STYLE}text-line-through-style")):
                properties["strike"] = line_type
        if font := self.font_of(style.iterfind(f"{STYLE}text-properties")):
            properties["font"] = font
        if name in _ROLES:
            properties[f"{family}_role"] = _ROLES[name]
        # A shape's style can hold a list style, which has no name that others could use.
        if (list_style := style.find(f"*/{TEXT}list-style")) is not None:
            properties["list_style"] = f"{family} {name}"
            self.list_styles[properties["list_style"]] = list_style
        return properties


def text_style(properties: Properties) -> TextStyle:
    is_struck = properties.get("strike", "none") != "none"
    is_code = properties.get("text_role") == "code"
    shift = next(iter(properties.get("position", "").split()), "0")
    if shift == "sub" or (shift.startswith("-") and shift.strip("-0.%")):
        return TextStyle("lowered", is_struck, is_code)
    if shift.strip("+-0.%"):
        return TextStyle("raised", is_struck, is_code)
    return TextStyle("baseline", is_struck, is_code)


def is_hidden_text(properties: Properties) -> bool:
    """The only condition that a style can name is "none", which always hides."""
    return properties.get("display") in ("none", "condition") or is_white_on_white(properties)


def is_white_on_white(properties: Properties) -> bool:
    return properties.get("backdrop") == "white" and properties.get("colour", "").lower() == _WHITE


def is_shaded(properties_element: Element) -> bool:
    """Tell whether an element such as `paragraph-properties` puts a colour or a picture behind the text."""
    colour = properties_element.get(f"{FO}background-color", _WHITE).lower()
    has_fill = properties_element.get(f"{DRAW}fill", "none") != "none"
    has_picture = any(image.attrib for image in properties_element.iterfind(f"{STYLE}background-image"))
    return colour not in (_WHITE, "transparent") or has_fill or has_picture
