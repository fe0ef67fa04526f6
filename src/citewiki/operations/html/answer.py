"""An answer's passages, set as those of a page are."""

from collections.abc import Iterator
from textwrap import indent

from markupsafe import Markup

from citewiki.core.records.statements import CodeBlock, Footnote, Statement, footnote_of
from citewiki.grounding.markdown.code import block_lines
from citewiki.grounding.markdown.inline import link_as_words, parse_inline, render_inline
from citewiki.grounding.markdown.layout import Style, join, lay_out
from citewiki.operations.html.addresses import Addresses
from citewiki.operations.html.markup import typeset
from citewiki.operations.query.answer import Turn
from citewiki.operations.query.results import QUOTE, VOICES, Citation
from citewiki.render.links import page_link
from citewiki.store.schema.wording import words_in
from citewiki.text.escaping import escape
from citewiki.text.sentences import shorten


def typeset_answer(turn: Turn, addresses: Addresses) -> tuple[Markup, Markup]:
    """Return the passages that are no mere quotes, and apart from them their footnotes."""
    citations = {statement.statement: statement.citations for statement in turn.answer.statements}
    statements = [
        statement
        for statement in turn.draft.statements
        if statement.kind != QUOTE and statement.id in citations
    ]
    blocks = [join(lay_out(statements, Style(_inline, _inline, _mark)))]
    footnotes = {footnote_of(statement): citations[statement.id] for statement in statements}
    for footnote, cited in footnotes.items():
        text = indent("\n\n".join(_paragraphs(footnote, cited)), "    ").lstrip()
        blocks.append(f"[^{footnote.label}]: {text}")
    body = typeset("\n\n".join(blocks), "", addresses, statements=statements).body
    passages, opening, rest = body.partition(Markup('<section class="quotes"'))
    return passages, opening + rest


def _inline(markdown: str) -> str:
    return render_inline(parse_inline(markdown), link_as_words)


def _mark(statement: Statement) -> str:
    return f"[^{footnote_of(statement).label}]"


def _paragraphs(footnote: Footnote, citations: list[Citation]) -> Iterator[str]:
    if footnote.kind in ("background", "inference"):
        word = "background" if footnote.kind == "background" else "inferred_from"
        yield f"*{escape(words_in('en')[word])}*"
    for citation in citations:
        path, _, anchor = citation.location.partition("#")
        facts = ", ".join(filter(None, (citation.date[:4], citation.standing, VOICES.get(citation.voice))))
        credit = page_link(path, citation.title, anchor.partition(" ")[0]) + (facts and f" ({escape(facts)})")
        if "\n" in citation.quote:
            yield from (credit, "\n".join(block_lines(CodeBlock(citation.quote))))
        else:
            lead_in = citation.lead_in and f"*{escape(shorten(citation.lead_in, 200))}* "
            yield f"{credit} {lead_in}{citation.as_markdown()}"
