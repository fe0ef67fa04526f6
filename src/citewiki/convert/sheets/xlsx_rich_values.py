"""Values that Excel keeps outside its cells: pictures in cells, linked data and the newer errors.

Such a cell stores #VALUE! for older programs, and points at its real value with the attribute `vm`.
"""

from dataclasses import dataclass

from citewiki.convert.office.package_parts import NO_RELATIONSHIP, PackageParts, relationship_id

_ERRORS = {
    "8": "#SPILL!",
    "9": "#CONNECT!",
    "10": "#BLOCKED!",
    "11": "#UNKNOWN!",
    "12": "#FIELD!",
    "13": "#CALC!",
}


@dataclass(frozen=True, slots=True)
class RichValue:
    text: str
    picture_part: str = ""
    alternative_text: str = ""


def read_rich_values(parts: PackageParts, workbook_part: str) -> dict[str, RichValue]:
    """Give the values by the `vm` that names them."""
    key_lists = []
    for structure in parts.parse_related(workbook_part, "rdRichValueStructure").iterfind("{*}s"):
        key_lists.append([key.get("n") for key in structure.iterfind("{*}k")])
    picture_parts = _picture_parts(parts, workbook_part)
    values = {}
    for index, element in enumerate(parts.parse_related(workbook_part, "rdRichValue").iterfind("{*}rv")):
        texts = [value.text or "" for value in element.iterfind("{*}v")]
        fields = dict(zip(key_lists[int(element.get("s", 0))], texts, strict=False))
        values[str(index)] = _rich_value(fields, picture_parts)

    metadata = parts.parse_related(workbook_part, "sheetMetadata")
    pointers = metadata.iterfind("{*}futureMetadata[@name='XLRICHVALUE']/{*}bk//{*}rvb")
    value_indexes = {str(index): pointer.get("i") for index, pointer in enumerate(pointers)}
    values_by_number = {}
    for number, entry in enumerate(metadata.iterfind("{*}valueMetadata/{*}bk/{*}rc[1]"), 1):
        value = values.get(value_indexes.get(entry.get("v"), ""))
        if value is not None:
            values_by_number[str(number)] = value
    return values_by_number


def _picture_parts(parts: PackageParts, workbook_part: str) -> dict[str, str]:
    picture_parts = {}
    for name in parts.related(workbook_part, "richValueRel"):
        relationships = parts.relationships(name)
        for index, element in enumerate(parts.parse(name).iterfind("{*}rel")):
            picture_parts[str(index)] = relationships.get(relationship_id(element), NO_RELATIONSHIP).target
    return picture_parts


def _rich_value(fields: dict[str, str], picture_parts: dict[str, str]) -> RichValue | None:
    if "_rvRel:LocalImageIdentifier" in fields or "WebImageIdentifier" in fields:
        alternative_text = fields.get("Text", "")
        picture_part = picture_parts.get(fields.get("_rvRel:LocalImageIdentifier", ""), "")
        text = f"[picture: {alternative_text}]" if alternative_text else "[picture]"
        return RichValue(text, picture_part, alternative_text)
    text = fields.get("_DisplayString") or _ERRORS.get(fields.get("errorType", ""), "")
    return RichValue(text) if text else None
