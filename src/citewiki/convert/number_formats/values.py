"""Showing a value as a spreadsheet's number format shows it. Charts and fields use the same codes."""

import math
from collections.abc import Sequence

from citewiki.convert.number_formats.codes import Condition, Section, parse_sections
from citewiki.convert.number_formats.dates import ISO_DATE, date_text
from citewiki.convert.number_formats.digits import digits_text, general_text

BUILT_IN_FORMATS = {
    0: "General",
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: "$#,##0;($#,##0)",
    6: "$#,##0;($#,##0)",
    7: "$#,##0.00;($#,##0.00)",
    8: "$#,##0.00;($#,##0.00)",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: ISO_DATE,
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: f"{ISO_DATE} hh:mm",
    37: "#,##0;(#,##0)",
    38: "#,##0;(#,##0)",
    39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)",
    41: '#,##0;(#,##0);"-"',
    42: '$#,##0;$(#,##0);$"-"',
    43: '#,##0.00;(#,##0.00);"-"',
    44: '$#,##0.00;$(#,##0.00);$"-"',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
    # The East Asian formats. Some are a date in one language and a time in another.
    **dict.fromkeys((27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58), ISO_DATE),
    **dict.fromkeys((34, 35, 55, 56), f"[<1]h:mm:ss;{ISO_DATE}"),
    32: "h:mm",
    33: "h:mm:ss",
}
"""The formats that a file names by number alone. A date whose form depends on the reader's locale is ISO."""

_POSITIVE = Condition(">", 0)
_NOT_NEGATIVE = Condition(">=", 0)
_NEGATIVE = Condition("<", 0)


def format_value(value: float | str | bool, format_code: str, *, is_1904: bool = False) -> str:
    """Give the text that a cell shows, without padding. It is empty if the format hides the value.

    A date is a serial number, counted from 1900 or from 1904. A string is text, even if it holds digits.
    """
    sections = parse_sections(format_code)
    if isinstance(value, bool):
        return _format_text(str(value).upper(), sections)
    if isinstance(value, str):
        return _format_text(value, sections)
    if not math.isfinite(value):
        return "#NUM!"
    return " ".join(_format_number(value, sections, is_1904).split())


def _format_text(text: str, sections: Sequence[Section]) -> str:
    section = sections[:4][-1]
    if len(sections) < 4 and "text" not in section.kinds:
        return text
    # Only the first @ is filled, so that a format cannot multiply a long text.
    pieces = []
    for token in section.tokens:
        if token.kind in ("text", "general"):
            pieces.append(text)
            text = ""
        else:
            pieces.append(token.text)
    return "".join(pieces).strip()


def _format_number(number: float, sections: Sequence[Section], is_1904: bool) -> str:
    number_sections = [section for section in sections[:3] if "text" not in section.kinds]
    section, shows_sign = _choose_section(number, number_sections)
    if section is None:
        return general_text(number)
    if section.is_date:
        return date_text(number if shows_sign else abs(number), section, is_1904) or general_text(number)
    text = digits_text(abs(number), section)
    # A negative number that rounds to zero has no sign.
    if number < 0 and shows_sign and text != digits_text(0, section):
        return "-" + text.lstrip()
    return text


def _choose_section(number: float, sections: Sequence[Section]) -> tuple[Section | None, bool]:
    """Give the section for a number, and whether a minus sign goes before it.

    A section that is for negative numbers alone writes its own sign, such as brackets.
    """
    defaults: list[Condition | None] = [None]
    if len(sections) == 2:
        defaults = [_NOT_NEGATIVE, None]
    elif len(sections) == 3:
        defaults = [_POSITIVE, _NEGATIVE, None]
    only_negatives_remain = False
    for section, default in zip(sections, defaults, strict=False):
        condition = section.condition or default
        if condition is None:
            return section, not only_negatives_remain
        if condition.holds_for(number):
            return section, not condition.is_only_for_negatives
        only_negatives_remain = len(sections) == 2 and condition in (_POSITIVE, _NOT_NEGATIVE)
    return None, True
