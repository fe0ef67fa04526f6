"""The records of a draft: pages of cited Markdown as they were parsed, before any citation is looked up."""

from dataclasses import dataclass, field

from citewiki.core.records.statements import CodeBlock, Position
from citewiki.grounding.markdown.inline import Span, plain_text, words_of
from citewiki.grounding.markdown.marks import Mark

REPLACE = "[replace]"
"""After a title in a model's reply, this says that the sections which the reply omits are deleted."""


@dataclass
class Passage:
    """The text from one citation mark, or from the start of a block, to the next mark."""

    cells: list[list[Span]]
    """The content of each table cell that the passage covers. Outside a table there is one cell."""
    position: Position
    mark: Mark | None = None
    code: list[CodeBlock] = field(default_factory=list)
    line: int = field(default=0, compare=False)
    """The line of the draft on which it starts, counted from 1."""

    @property
    def text(self) -> str:
        """The plain text. In a table it names the row and the columns, which are part of what it says."""
        cell_texts = [plain_text(cell) for cell in self.cells]
        position = self.position
        if position.form != "row":
            return cell_texts[0]

        labelled_cells = []
        for column, cell_text in enumerate(cell_texts, position.column):
            column_name = words_of(position.header[column])
            if cell_text:
                labelled_cells.append(f"{column_name}: {cell_text}" if column_name else cell_text)
        row_text = "; ".join(labelled_cells)
        if position.column == 0 or not position.row:
            return row_text
        return f"{words_of(position.row)} — {row_text}"


@dataclass
class DraftPage:
    """The part of a draft that stands under one first-level heading."""

    title: str
    passages: list[Passage] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    """Its second-level headings in their order, including those of empty sections."""
    replaces_page: bool = False
    version: str = ""
    """The hash of the page from which this draft was made, if the draft states one."""
    line: int = 0
    """The line of the draft that holds its title."""


@dataclass
class Draft:
    """A parsed text of cited Markdown, which may hold several pages."""

    pages: list[DraftPage] = field(default_factory=list)
    untitled: DraftPage = field(default_factory=lambda: DraftPage(""))
    """The text before the first title."""
