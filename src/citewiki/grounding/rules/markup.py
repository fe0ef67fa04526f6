"""Finding the code and the maths in a passage, which the rules for prose must leave alone."""

from dataclasses import dataclass

import regex

CODE_SPAN = regex.compile(r"(?<!`)(`+)(?![` ])(.+?)\1(?!`)")
# As in Pandoc, no space stands inside the dollars and no digit follows them, so "$5 or $6" is money.
_MATHS = regex.compile(r"\$\$.+?\$\$|(?<![\w$\\])\$(?![\s$])[^$]*[^\s$\\]\$(?![\d$])")
_BARE_INDEX = regex.compile(r"\$(?:\{\})?(?P<operator>[_^])\{?(?P<digits>-?\d+)\}?\$")
"""A formula that only raises or lowers digits, as in `10$^6$` and `CO$_2$`."""
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("-0123456789", "₋₀₁₂₃₄₅₆₇₈₉")
_FENCE = regex.compile(
    r"^ *(?P<fence>`{3,}|~{3,})[^`\n]*\n(?P<code>.*?)(?:^ *(?P=fence)[`~]* *$|\Z)",
    regex.MULTILINE | regex.DOTALL,
)
_ONE_NUMBER = regex.compile(
    r"\$+[-+]?(?:[\d.,]+ ?\\(?:times|cdot) ?)?\d+\^\{?-?\d+\}?\$+"
    r"|[`$]+[-+]?\d[\d.,]*\\?%?[`$]+"
)


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int

    def __contains__(self, position: int) -> bool:
        return self.start <= position < self.end


def split_code_blocks(text: str) -> tuple[str, list[str]]:
    """Return the text without its fenced code blocks, and the code of each."""
    return _FENCE.sub("", text), [found["code"] for found in _FENCE.finditer(text)]


def formula_spans(text: str) -> list[Span]:
    """Return where the text has code or maths. A number that stands alone in either counts as prose."""
    spans = []
    for pattern in (CODE_SPAN, _MATHS):
        for found in pattern.finditer(text):
            if not _ONE_NUMBER.fullmatch(found[0]):
                spans.append(Span(*found.span()))
    return spans


def unwrap_plain_maths(text: str) -> str:
    """Write `$0.95$` as 0.95, so that it is not read as an amount of dollars."""

    def unwrap(found: regex.Match[str]) -> str:
        if _ONE_NUMBER.fullmatch(found[0]):
            return found[0].strip("$").replace("\\", "")
        return found[0]

    return _MATHS.sub(unwrap, _BARE_INDEX.sub(_in_unicode, text))


def _in_unicode(index: regex.Match[str]) -> str:
    return index["digits"].translate(_RAISED if index["operator"] == "^" else _LOWERED)
