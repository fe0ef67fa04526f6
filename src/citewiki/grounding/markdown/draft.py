"""A draft: pages of cited Markdown as they were parsed, before any citation is looked up."""

from dataclasses import dataclass, field

from citewiki.core.records.statements import CodeBlock, Position
from citewiki.grounding.markdown.inline import Span, plain_text, words_of
from citewiki.grounding.markdown.marks import Mark

REPLACE = "[replace]"
"""After a title in a model's reply, it says that the sections which the reply omits are deleted."""


@dataclass
class Passage:
    """The text from one mark, or from the start of a block, to the next mark."""

    cells: list[list[Span]]
    """Outside a table there is one."""
    position: Position
    mark: Mark | None = None
    code: list[CodeBlock] = field(default_factory=list)
    line: int = field(default=0, compare=False)
    """Where it starts in the draft, counted from 1."""

    @property
    def text(self) -> str:
        """In a table, the text names the row and the columns, since they are part of what it says."""
        texts = [plain_text(cell) for cell in self.cells]
        position = self.position
        if position.form != "row":
            return texts[0]
        cells = []
        for column, text in enumerate(texts, position.column):
            name = words_of(position.header[column])
            if text:
                cells.append(f"{name}: {text}" if name else text)
        if position.column == 0 or not position.row:
            return "; ".join(cells)
        return f"{words_of(position.row)} — {'; '.join(cells)}"


@dataclass
class DraftPage:
    title: str
    passages: list[Passage] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    """Its second-level headings in their order, the empty ones too."""
    replaces_page: bool = False
    version: str = ""
    """The hash of the page from which this draft was printed, if it states one."""
    line: int = 0
    """Where its title stands in the draft."""


@dataclass
class Draft:
    pages: list[DraftPage] = field(default_factory=list)
    untitled: DraftPage = field(default_factory=lambda: DraftPage(""))
    """What stands before the first title."""
