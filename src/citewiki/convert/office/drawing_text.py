"""Text in DrawingML, the markup that slides, charts and shapes share in Office files."""

from collections.abc import Sequence
from typing import Any

from citewiki.convert.inline.styled_text import ParagraphBuilder, TextStyle
from citewiki.convert.inline.symbol_fonts import decode_symbols

Element = Any
"""An lxml element. lxml comes without types."""


def is_true(value: str | None) -> bool:
    return value in ("1", "true")


def inherited_attribute(properties: Sequence[Element], name: str) -> str | None:
    """The attribute of the first element that has it."""
    for element in properties:
        if (value := element.get(name)) is not None:
            return str(value)
    return None


def add_run(builder: ParagraphBuilder, text: str, properties: Sequence[Element]) -> None:
    """Add a run's text. `properties` are its own and those that it inherits, the nearest first."""
    baseline = float((inherited_attribute(properties, "baseline") or "0").rstrip("%"))
    is_struck = inherited_attribute(properties, "strike") in ("sngStrike", "dblStrike")
    if baseline > 0:
        style = TextStyle("raised", is_struck)
    elif baseline < 0:
        style = TextStyle("lowered", is_struck)
    else:
        style = TextStyle("baseline", is_struck)
    builder.add_text(_in_fonts(text, properties), style)


def plain_text(body: Element) -> str:
    """The text of a title or a label, which inherits no style from outside itself, on one line."""
    builder = ParagraphBuilder()
    for paragraph in body.iterfind("{*}p"):
        defaults = paragraph.findall("{*}pPr/{*}defRPr")
        for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
            add_run(builder, run.findtext("{*}t", " "), [*run.findall("{*}rPr"), *defaults])
        builder.add_text(" ")
    return " ".join(builder.text().split())


def _in_fonts(text: str, properties: Sequence[Element]) -> str:
    """The `sym` font draws only the private characters from U+F000 on, and the `latin` font the others."""
    latin_font = _font(properties, "latin")
    symbol_font = _font(properties, "sym")
    if not symbol_font:
        return decode_symbols(text, latin_font)
    characters = []
    for character in text:
        is_symbol = "\uf000" <= character <= "\uf0ff"
        characters.append(decode_symbols(character, symbol_font if is_symbol else latin_font))
    return "".join(characters)


def _font(properties: Sequence[Element], script: str) -> str:
    for element in properties:
        font = element.find(f"{{*}}{script}")
        if font is not None:
            return str(font.get("typeface", ""))
    return ""
