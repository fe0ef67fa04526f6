"""The citation marks: `[@key:12-14, key:30]`, `[~key:12]` and `[background]`."""

from collections.abc import Iterable
from dataclasses import dataclass

import regex

from citewiki.core.records.statements import StatementKind

MARK = regex.compile(r"\[(?:(?P<sign>[@~])(?P<body>[^\[\]]{1,2000})|(?i:background))\]")
_REFERENCE = regex.compile(
    r"(?P<sign>[@~])?\s*(?:(?P<key>[^\s:]+)\s*:\s*)?(?P<first>[0-9]{1,7})(?:\s*[-–—]\s*(?P<last>[0-9]{1,7}))?"
)


@dataclass(frozen=True, slots=True)
class Reference:
    """A run of sentences in one version of a source."""

    key: str
    first: int
    last: int

    def __str__(self) -> str:
        numbers = str(self.first) if self.first == self.last else f"{self.first}-{self.last}"
        return f"{self.key}:{numbers}"


@dataclass(frozen=True, slots=True)
class Mark:
    kind: StatementKind
    references: tuple[Reference, ...] = ()
    unreadable: str = ""
    """The part of the mark that is no reference."""

    def __add__(self, other: "Mark") -> "Mark":
        """Two marks in a row are one. It is a fact only if both are."""
        kind = self.kind if self.kind == other.kind else "inference"
        return Mark(kind, self.references + other.references, self.unreadable or other.unreadable)

    def __str__(self) -> str:
        if self.kind == "background":
            return "[background]"
        sign = "~" if self.kind == "inference" else "@"
        return f"[{sign}{format_references(self.references)}]"


def read_mark(text: str) -> Mark:
    """Read a text that `MARK` matches."""
    match = MARK.fullmatch(text)
    if match is None or match["sign"] is None:
        return Mark("background")
    references, unreadable = read_references(match["body"])
    is_inference = match["sign"] == "~" or "~" in match["body"]
    return Mark("inference" if is_inference else "fact", references, unreadable)


def read_references(text: str) -> tuple[tuple[Reference, ...], str]:
    """Return the references in a list, and the first part that is none. A bare number keeps the last key."""
    references = []
    key = ""
    for part in regex.split(r"[,;，；]", text):
        match = _REFERENCE.fullmatch(part.strip())
        key = (match and match["key"]) or key
        if match is None or not key:
            return (), part.strip() or text
        first = int(match["first"])
        references.append(Reference(key, first, int(match["last"] or first)))
    return tuple(references), ""


def format_references(references: Iterable[Reference]) -> str:
    return ", ".join(map(str, references))


def format_briefly(references: Iterable[Reference]) -> str:
    """For a task's input: a key stands only before the first of its numbers."""
    parts = []
    key = ""
    for reference in references:
        parts.append(str(reference).removeprefix(f"{key}:"))
        key = reference.key
    return ", ".join(parts)
