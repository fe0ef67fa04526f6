"""The paragraph and character formats of text in a binary PowerPoint file."""

from dataclasses import dataclass

from citewiki.convert.slides.auto_numbers import AutoNumber
from citewiki.convert.slides.ppt_records import FieldReader, Record

Properties = dict[str, int]

_PARAGRAPH_FIELDS = {
    "bullet_flags": (0xF, 2),
    "bullet_character": (0x80, 2),
    "bullet_font": (0x10, 2),
    "bullet_size": (0x40, 2),
    "bullet_colour": (0x20, 4),
    "alignment": (0x800, 2),
    "line_spacing": (0x1000, 2),
    "space_before": (0x2000, 2),
    "space_after": (0x4000, 2),
    "left_margin": (0x100, 2),
    "indent": (0x400, 2),
    "tab_size": (0x8000, 2),
    "tab_count": (0x100000, 2),
}
_FIELDS_AFTER_TABS = {"font_alignment": (0x10000, 2), "wrapping": (0xE0000, 2), "direction": (0x200000, 2)}
_CHARACTER_FIELDS = {
    "flags": (0xFFFF, 2),
    "font": (0x10000, 2),
    "asian_font": (0x200000, 2),
    "ansi_font": (0x400000, 2),
    "symbol_font": (0x800000, 2),
    "size": (0x20000, 2),
    "colour": (0x40000, 4),
    "position": (0x80000, 2),
}
_NUMBERING_FIELDS = {
    "picture": (0x800000, 2),
    "is_numbered": (0x2000000, 2),
    "scheme": (0x1000000, 2),
    "start": (0x1000000, 2),
}
_LANGUAGE_FIELDS = {
    "spelling": (0x1, 2),
    "language": (0x2, 2),
    "other_language": (0x4, 2),
    "direction": (0x40, 2),
    "grammar": (0x20, 4),
    "smart_tag_count": (0x200, 4),
}
_SCHEMES = (
    *("alphaLcPeriod", "alphaUcPeriod", "arabicParenR", "arabicPeriod", "romanLcParenBoth", "romanLcParenR"),
    *("romanLcPeriod", "romanUcPeriod", "alphaLcParenBoth", "alphaLcParenR", "alphaUcParenBoth"),
    *("alphaUcParenR", "arabicParenBoth", "arabicPlain", "romanUcParenBoth", "romanUcParenR"),
    *("ea1ChsPlain", "ea1ChsPeriod", "circleNumDbPlain", "circleNumWdWhitePlain", "circleNumWdBlackPlain"),
)
"""DrawingML's names for the numbering schemes, in the order of their codes."""
_FIRST_DERIVED_TYPE = 5


@dataclass(frozen=True, slots=True)
class StyleRun:
    length: int
    """UTF-16 code units."""
    properties: Properties


def style_runs(record: Record | None, text_length: int) -> tuple[list[StyleRun], list[StyleRun]]:
    """The runs of paragraph formats and of character formats. Each covers the text and one more unit."""
    reader = FieldReader(record.data if record else memoryview(b""))
    paragraph_runs = []
    covered = 0
    while covered <= text_length and not reader.is_at_end:
        length = reader.number(4)
        level = reader.number(2)
        paragraph_runs.append(StyleRun(length, {"level": level, **_paragraph_properties(reader)}))
        covered += length
    character_runs = []
    covered = 0
    while covered <= text_length and not reader.is_at_end:
        length = reader.number(4)
        character_runs.append(StyleRun(length, _character_properties(reader)))
        covered += length
    return paragraph_runs, character_runs


def master_levels(record: Record) -> list[Properties]:
    """The formats that a master gives to each level of one type of text."""
    reader = FieldReader(record.data)
    levels: list[Properties] = []
    for _ in range(min(reader.number(2), 5)):
        if record.instance >= _FIRST_DERIVED_TYPE:
            reader.skip(2)
        above = levels[-1] if levels else {}
        levels.append(above | _paragraph_properties(reader) | _character_properties(reader))
        # The master's own bullet is an ornament, even if it looks like a box or a tick.
        levels[-1].pop("bullet_character", None)
    return levels


def auto_numbers(record: Record | None) -> list[AutoNumber | None]:
    """The numberings of a text. A character run's `numbering` is an index into them."""
    reader = FieldReader(record.data if record else memoryview(b""))
    numberings: list[AutoNumber | None] = []
    while not reader.is_at_end:
        fields = reader.fields(reader.number(4), _NUMBERING_FIELDS)
        reader.fields(reader.number(4), {"extension": (0x100000, 4)})
        reader.skip(4 * reader.fields(reader.number(4), _LANGUAGE_FIELDS).get("smart_tag_count", 0))
        code = fields.get("scheme", len(_SCHEMES))
        scheme = _SCHEMES[code] if code < len(_SCHEMES) else "arabicPeriod"
        numberings.append(AutoNumber(scheme, fields.get("start", 1)) if fields.get("is_numbered") else None)
    return numberings


def _paragraph_properties(reader: FieldReader) -> Properties:
    mask = reader.number(4)
    properties = reader.fields(mask, _PARAGRAPH_FIELDS)
    reader.skip(4 * properties.get("tab_count", 0))
    reader.fields(mask, _FIELDS_AFTER_TABS)
    if mask & 0x1:
        properties["has_bullet"] = properties["bullet_flags"] & 0x1
    return properties


def _character_properties(reader: FieldReader) -> Properties:
    mask = reader.number(4)
    properties = reader.fields(mask, _CHARACTER_FIELDS)
    if mask & 0x3C00:
        properties["numbering"] = properties["flags"] >> 10 & 0xF
    return properties
