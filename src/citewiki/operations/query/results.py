"""Quotes and answers as the public API shows them."""

from dataclasses import dataclass, field, replace
from typing import Literal

from citewiki.core.records.decisions import LESS_TRUSTED
from citewiki.core.records.documents import CodeSpans, InlineSpan, Place
from citewiki.core.records.sources import Evidence, Quote
from citewiki.core.records.statements import Statement
from citewiki.core.records.tasks import Usage
from citewiki.grounding.markdown.code import block_lines
from citewiki.grounding.markdown.inline import (
    link_as_words,
    parse_inline,
    render_inline,
    source_markdown,
    words_of,
)
from citewiki.store.view import View
from citewiki.text.sentences import shorten

Format = Literal["text", "table", "slides", "chart"]
VOICES = {
    "model": "a model's words",
    "ocr": "read by OCR",
    "description": "a model's description of an image",
}
LEAD = "lead"
"""The section of a statement that stands under no heading."""
QUOTE = "quote"
"""The kind of a statement that is a source's own words."""


@dataclass(frozen=True)
class Citation:
    source: str
    origin: str
    location: str
    """The quote's block, `text/name.md#^id`, and in brackets any page, slide, row or time."""
    quote: str
    title: str
    section: str
    date: str
    standing: str
    lead_in: str = ""
    """A table's header, or the sentence that introduces a list."""
    voice: str = "author"
    """Or one of VOICES."""
    code: CodeSpans = ()
    """The start, the end and the kind of each piece of code and each formula in `quote`."""

    def marked(self, longest: int = 0) -> str:
        """In quotation marks, unless these are not the source's words."""
        text = shorten(self.quote, longest) if longest else self.quote
        return text if self.voice == "description" else f"“{text}”"

    def as_markdown(self, longest: int = 0) -> str:
        """What `marked` gives, as one line of Markdown in which code is code."""
        text = source_markdown(shorten(self.quote, longest) if longest else self.quote, self.code)
        return text if self.voice == "description" else f"“{text}”"

    @property
    def credit(self) -> str:
        return ", ".join(filter(None, (self.title, self.date[:4], self.standing, VOICES.get(self.voice))))


@dataclass(frozen=True)
class AnswerStatement:
    kind: str
    text: str
    citations: list[Citation]
    section: str = ""
    group: str = ""
    """Its paragraph, or its row in a table."""
    column: str = ""
    markdown: str = ""
    """The text with its code and emphasis, and any code block that it introduces."""
    statement: str = ""
    """The id of its passage. The cells of a row may share one."""
    markers: tuple[str, ...] = ()
    """A "-" or "1." for each list around it."""


@dataclass(frozen=True)
class Disagreement:
    question: str
    state: str
    sides: list[Citation]
    holds: Citation | None
    """The first quote of the answer that holds."""
    answers: list[list[Citation]] = field(default_factory=list)
    """The sides, with those that agree together."""

    def is_holding(self, side: Citation) -> bool:
        """Return whether this side gives the answer that holds."""
        return any(side in answer and self.holds in answer for answer in self.answers)


@dataclass
class Answer:
    question: str
    answered: bool | None
    """None where no language model has read the question. `statements` then has the best passages."""
    statements: list[AnswerStatement]
    page: str | None = None
    """Where it was saved."""
    proposal: str | None = None
    """Its id, if saving waits for a reviewer."""
    disagreements: list[Disagreement] = field(default_factory=list)
    nearest: list[Citation] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """Of a refusal: what comes closest, and what the sources lack."""
    see_also: list[str] = field(default_factory=list)
    """Paths of pages on the same matter, earlier answers among them."""
    markdown: str = ""
    """The answer in the format that was asked for."""
    image: str | None = None
    """A chart's SVG file."""
    model: str = ""
    usage: Usage = field(default_factory=Usage)
    warnings: list[str] = field(default_factory=list)
    format: Format = "text"
    pending: str | None = None
    """It is "agent" while its tasks wait. The reply to the last of them then has the answer."""


def answer_statements(view: View, statement: Statement, quotes: list[Quote]) -> list[AnswerStatement]:
    """One for the passage, or one for each of its cells."""
    position = statement.position
    section = words_of(statement.section) or LEAD
    whole = AnswerStatement(statement.kind, statement.text, [cite(view, quote) for quote in quotes], section)
    whole = replace(whole, statement=statement.id)
    if statement.kind == QUOTE:
        return [replace(whole, text=quotes[0].text)]
    cells = [render_inline(parse_inline(cell), link_as_words) for cell in statement.cells]
    if position.form != "row":
        code = ["\n".join(block_lines(block)) for block in statement.code]
        markdown = "\n\n".join([*cells, *code])
        return [replace(whole, group=position.block, markdown=markdown, markers=position.markers)]
    columns = [words_of(name) or str(number) for number, name in enumerate(position.header, 1)]
    return [
        replace(whole, text=words_of(cell), group=words_of(position.row), column=column, markdown=cell)
        for cell, column in zip(cells, columns[position.column :], strict=False)
        if cell
    ]


def cite(view: View, quote: Quote) -> Citation:
    source, evidence = view.source(quote.source), view.evidence(quote)
    about = source.metadata
    place = quote.place if quote.place.file else replace(quote.place, line=0)
    return Citation(
        source.id,
        source.origin,
        f"{source.text_path}#^{quote.block}" + (f" ({place})" if place != Place() else ""),
        quote.text,
        about.short_title,
        quote.location,
        about.date,
        _standing(evidence),
        quote.before
        if quote.kind == "table" or (quote.kind == "item" and quote.before.endswith(":"))
        else "",
        "description" if quote.kind == "description" else quote.voice,
        (InlineSpan(0, len(quote.text)),) if quote.kind == "code" else quote.code,
    )


def _standing(evidence: Evidence) -> str:
    standing = evidence.metadata.standing
    if not evidence.replaced_by:
        return standing
    trust = "".join(standing.partition(LESS_TRUSTED)[1:])
    return ", ".join(filter(None, (f"Superseded by {', '.join(evidence.replaced_by)}", trust)))
