"""A statement: one cited passage of a page, with its place in the article and its provenance."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from citewiki.core.records.ids import derive_id

StatementKind = Literal["fact", "inference", "background", "quote"]
"""A `quote` is a source's own words, which code put there. A writer made each of the others."""
Form = Literal["paragraph", "item", "row"]

BY_PERSON = "person"
"""`Statement.by` of a passage that came through `citewiki write`. No model may change it."""


@dataclass(frozen=True, slots=True)
class Position:
    """Where a statement stands. Headings and cells are inline Markdown."""

    headings: tuple[str, ...] = ()
    """From the second level down. A statement of the lead has none."""
    block: str = ""
    """Neighbouring statements with the same value make one paragraph, list item or table row."""
    form: Form = "paragraph"
    markers: tuple[str, ...] = ()
    """A "-" or "1." for each list around it. A paragraph that has some continues a list item."""
    header: tuple[str, ...] = ()
    row: str = ""
    """The first cell of its row."""
    column: int = 0
    """The first column that it covers."""


@dataclass(frozen=True, slots=True)
class CodeBlock:
    code: str
    language: str = ""
    is_math: bool = False


@dataclass(frozen=True, slots=True)
class Statement:
    id: str
    text: str
    """What it says, as plain text with code in backticks. That of a row names the row and the columns."""
    markdown: str
    """Inline Markdown whose links name pages by title. In a row, each line is a cell."""
    cites: tuple[str, ...]
    """Ids among the page's quotes."""
    by: str
    saw: tuple[str, ...]
    """The sources that its task saw. The ledger stores them once for all statements of that task."""
    kind: StatementKind = "fact"
    position: Position = Position()
    code: tuple[CodeBlock, ...] = ()
    """The code blocks and formulas that it introduces."""
    is_judged: bool = True
    """Whether a language model has judged it."""
    conflicts: tuple[str, ...] = ()
    """The signatures of the decided conflicts in whose light the judge let it stand."""

    @property
    def section(self) -> str:
        """Its second-level heading, or "" in the lead."""
        return self.position.headings[0] if self.position.headings else ""

    @property
    def cells(self) -> list[str]:
        return self.markdown.split("\n")

    @property
    def is_question(self) -> bool:
        return self.kind == "inference" and self.text.endswith(("?", "？"))

    @property
    def summary(self) -> str:
        """Its opening, as plain text for a list of pages."""
        return self.text.replace("`", "")

    @property
    def wordings(self) -> tuple[str, ...]:
        """Every text that it puts on its page."""
        position = self.position
        code = (block.code for block in self.code)
        return self.text, self.markdown, *position.headings, *position.header, position.row, *code


@dataclass(frozen=True, slots=True)
class Footnote:
    """The evidence of one passage, under the label that marks the passage."""

    label: str
    quotes: tuple[str, ...]
    kind: StatementKind = "fact"


def heading_key(headings: tuple[str, ...]) -> str:
    """Names a heading among the pieces of a page, where a person's text may be anchored."""
    return "#topic:" + ":".join(headings)


def heading_keys(statements: Iterable[Statement]) -> set[str]:
    """Return the keys of all headings above these statements."""
    keys: set[str] = set()
    for headings in {statement.position.headings for statement in statements}:
        keys.update(heading_key(headings[: depth + 1]) for depth in range(len(headings)))
    return keys


def code_keys(statement: Statement) -> list[str]:
    """Name the lines of its code blocks among the pieces of a page, with their fences."""
    keys = []
    for block_number, block in enumerate(statement.code):
        for line_number in range(block.code.count("\n") + 3):
            keys.append(f"code:{statement.id}:{block_number}:{line_number}")
    return keys


def passage_key(key: str) -> str:
    """A line of code counts as the statement that introduces it. Any other piece's key stays as it is."""
    return key.split(":")[1] if key.startswith("code:") else key


def footnote_of(statement: Statement) -> Footnote:
    """Passages with the same evidence share a footnote. That of an inference has a tilde in its mark."""
    if statement.kind == "background":
        return Footnote("background", (), "background")
    sign = "~" if statement.kind == "inference" else ""
    return Footnote(sign + derive_id(*statement.cites, length=6), statement.cites, statement.kind)
