"""Parsing a spreadsheet's number format code, such as `#,##0.00;(#,##0.00)` (ECMA-376, part 1, 18.8.31)."""

import operator
import re
from dataclasses import dataclass, field
from functools import lru_cache

LONGEST_CODE = 1000
"""Characters. Excel allows 255, and the cost of each cell must not grow with what a file claims."""

_TOKEN = re.compile(
    r"""
      "(?P<quoted>[^"]*)"?
    | [\\!](?P<escaped>.)
    | (?P<padding>_.)
    | (?P<fill>\*.)
    | \[(?P<elapsed>h+|m+|s+)\]
    | \[(?P<bracket>[^\]]*)\]
    | (?P<general>general)
    | (?P<half_day>am/pm|a/p|上午/下午)
    | (?P<exponent>e[+-])
    | (?P<calendar>b[12])
    | (?P<date>y+|m+|d+|h+|s+|e+|g+|b+|a{3,})
    | (?P<digit>[0\#?])
    | (?P<point>\.)
    | (?P<comma>,)
    | (?P<percent>%)
    | (?P<slash>/(?:[1-9][0-9]*)?)
    | (?P<text>@)
    | (?P<separator>;)
    | (?P<literal>.)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\s*(<=|>=|<>|<|>|=)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}


@dataclass(frozen=True, slots=True)
class Token:
    """One symbol of a format code. Its kind is the name of a group in the pattern above."""

    kind: str
    text: str


@dataclass(frozen=True, slots=True)
class Condition:
    comparison: str
    limit: float

    def holds_for(self, number: float) -> bool:
        return bool(_COMPARISONS[self.comparison](number, self.limit))

    @property
    def is_only_for_negatives(self) -> bool:
        if self.comparison == "<":
            return self.limit <= 0
        return self.comparison in ("<=", "=") and self.limit < 0


@dataclass(slots=True)
class Section:
    """The part of a format code between two semicolons."""

    tokens: list[Token] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)
    condition: Condition | None = None
    locale: str = ""
    """What follows the dash in `[$-409]` or `[$-en-US]`."""

    @property
    def is_date(self) -> bool:
        return "general" not in self.kinds and not self.kinds.isdisjoint(("date", "elapsed", "half_day"))

    def add(self, kind: str, text: str) -> None:
        self.tokens.append(Token(kind, text))
        self.kinds.add(kind)


@lru_cache(maxsize=1024)
def parse_sections(format_code: str) -> tuple[Section, ...]:
    if not format_code or len(format_code) > LONGEST_CODE:
        format_code = "General"
    sections = [Section()]
    for match in _TOKEN.finditer(format_code):
        kind = match.lastgroup or "literal"
        if kind == "separator":
            sections.append(Section())
        elif kind == "bracket":
            _read_bracket(match[kind], sections[-1])
        elif kind in ("quoted", "escaped"):
            sections[-1].add("literal", match[kind])
        elif kind == "padding":
            sections[-1].add("literal", " ")
        elif kind != "fill":
            sections[-1].add(kind, match[kind])
    return tuple(sections)


def _read_bracket(content: str, section: Section) -> None:
    """Read a condition, or a currency sign with a locale. A colour does not change the text."""
    condition = _CONDITION.fullmatch(content)
    if condition:
        section.condition = Condition(condition[1], float(condition[2]))
    elif content.startswith("$"):
        currency, _, locale = content[1:].partition("-")
        section.add("literal", currency)
        section.locale = locale or section.locale
