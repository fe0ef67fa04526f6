"""The text that one cell shows."""

from collections.abc import Iterable
from itertools import pairwise

from citewiki.convert.inline.styled_text import PLAIN, ParagraphBuilder, TextStyle, struck, tick_box
from citewiki.convert.inline.symbol_fonts import decode_symbols
from citewiki.convert.number_formats.values import format_value
from citewiki.convert.sheets.model import Font, RichText, ShownText, StoredCell


def shown_text(cell: StoredCell, *, is_1904: bool = False) -> str:
    value, style = cell
    if value is None:
        return ""
    if isinstance(value, ShownText):
        return struck(value.text) if style.font.style.is_struck and "~~" not in value.text else value.text
    if isinstance(value, RichText):
        return format_value(text_of_runs(value, style.font), style.number_format)
    if style.is_check_box and isinstance(value, bool):
        return tick_box(value).strip()
    text = format_value(value, style.number_format, is_1904=is_1904)
    if style.font.style == PLAIN:
        return decode_symbols(text, style.font.name)
    return text_of_runs(RichText(((text, None),)), style.font)


def text_of_runs(rich_text: RichText, cell_font: Font) -> str:
    builder = ParagraphBuilder()
    for text, run_font in rich_text.runs:
        font = run_font or cell_font
        builder.add_text(decode_symbols(text, font.name or cell_font.name), font.style)
    return builder.text()


def binary_font(name: str, escapement: int, is_struck: bool) -> Font:
    """Make a font of Excel's binary formats, in which escapement 1 raises text and 2 lowers it."""
    if escapement == 1:
        return Font(name, TextStyle("raised", is_struck))
    if escapement == 2:
        return Font(name, TextStyle("lowered", is_struck))
    return Font(name, TextStyle("baseline", is_struck))


def binary_rich_text(text: str, font_changes: Iterable[tuple[int, Font | None]]) -> RichText:
    """Cut a text where its font changes. The positions count UTF-16 code units."""
    units = text.encode("utf-16-le", "surrogatepass")
    changes = [(0, None), *sorted(font_changes, key=lambda change: change[0]), (len(units), None)]
    runs = []
    for (start, font), (end, _) in pairwise(changes):
        runs.append((units[2 * start : 2 * end].decode("utf-16-le", "replace"), font))
    return RichText(tuple(runs))
