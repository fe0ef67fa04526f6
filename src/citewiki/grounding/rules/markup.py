"""Finds the code and the maths in a passage, which the rules for prose must leave alone."""

import regex

from citewiki.text.patterns import lazy_compile

CODE_SPAN = lazy_compile(r"(?<!`)(`+)(?![` ])(?P<code>.+?)\1(?!`)")
_MATHS = lazy_compile(
    r"""
      \$\$ .+? \$\$
    # As in Pandoc, no space stands inside the dollars and no digit follows them, so "$5 or $6" is money.
    | (?<![\w$\\]) \$ (?![\s$]) [^$]* [^\s$\\] \$ (?![\d$])
    """,
    regex.VERBOSE,
)
_RAISED_OR_LOWERED_DIGITS = lazy_compile(r"\$(?:\{\})?(?P<operator>[_^])\{?(?P<digits>-?\d+)\}?\$")
"""A formula that only raises or lowers digits, as in `10$^6$` and `CO$_2$`."""
_TO_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_TO_SUBSCRIPT = str.maketrans("-0123456789", "₋₀₁₂₃₄₅₆₇₈₉")
_FENCED_CODE = lazy_compile(
    r"""
    ^ [ ]* (?P<fence> `{3,} | ~{3,} ) [^`\n]* \n
    (?P<code> .*? )
    (?: ^ [ ]* (?P=fence) [`~]* [ ]* $ | \Z )
    """,
    regex.MULTILINE | regex.DOTALL | regex.VERBOSE,
)
_NUMBER_ALONE_IN_MARKUP = lazy_compile(
    r"""
      \$+ [-+]? (?: [\d.,]+ \ ? \\(?:times|cdot) \ ? )? \d+ \^ \{? -? \d+ \}? \$+  # $3 \times 10^8$
    | [`$]+ [-+]? \d [\d.,]* \\? %? [`$]+                                          # `42` or $95\%$
    """,
    regex.VERBOSE,
)


def split_code_blocks(text: str) -> tuple[str, list[str]]:
    """Return the text without its fenced code blocks, and the code of each."""
    return _FENCED_CODE.sub("", text), [block["code"] for block in _FENCED_CODE.finditer(text)]


def formula_ranges(text: str) -> list[range]:
    """Return where the text has code or maths. A number that stands alone in either counts as prose."""
    ranges = []
    for pattern in (CODE_SPAN, _MATHS):
        for match in pattern.finditer(text):
            if not _NUMBER_ALONE_IN_MARKUP.fullmatch(match[0]):
                ranges.append(range(match.start(), match.end()))
    return ranges


def unwrap_plain_maths(text: str) -> str:
    """Write `$0.95$` as 0.95, so that it is not read as an amount of dollars, and `CO$_2$` as CO₂."""
    text = _RAISED_OR_LOWERED_DIGITS.sub(_as_unicode_digits, text)
    return _MATHS.sub(_unwrap_number, text)


def _unwrap_number(formula: regex.Match[str]) -> str:
    if _NUMBER_ALONE_IN_MARKUP.fullmatch(formula[0]):
        return formula[0].strip("$").replace("\\", "")
    return formula[0]


def _as_unicode_digits(formula: regex.Match[str]) -> str:
    return formula["digits"].translate(_TO_SUPERSCRIPT if formula["operator"] == "^" else _TO_SUBSCRIPT)
