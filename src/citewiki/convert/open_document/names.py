"""OpenDocument's namespaces, written so that f"{TEXT}p" names an element or an attribute."""

from citewiki.convert.office.drawing_text import Element

_OASIS = "urn:oasis:names:tc:opendocument:xmlns"

CHART = f"{{{_OASIS}:chart:1.0}}"
DRAW = f"{{{_OASIS}:drawing:1.0}}"
FO = f"{{{_OASIS}:xsl-fo-compatible:1.0}}"
FORM = f"{{{_OASIS}:form:1.0}}"
NUMBER = f"{{{_OASIS}:datastyle:1.0}}"
OFFICE = f"{{{_OASIS}:office:1.0}}"
PRESENTATION = f"{{{_OASIS}:presentation:1.0}}"
STYLE = f"{{{_OASIS}:style:1.0}}"
SVG = f"{{{_OASIS}:svg-compatible:1.0}}"
TABLE = f"{{{_OASIS}:table:1.0}}"
TEXT = f"{{{_OASIS}:text:1.0}}"

FIELD = "{urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0}"
LIBREOFFICE = "{urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0}"
XLINK = "{http://www.w3.org/1999/xlink}"
XML = "{http://www.w3.org/XML/1998/namespace}"


def whole_number(element: Element, attribute: str, default: int = 1) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default
