"""A page's statements as its article. Each passage ends in one footnote mark, and code adds no word to it."""

from collections.abc import Sequence
from functools import partial

from citewiki.core.records.pages import STALE, Filing
from citewiki.core.records.statements import Statement, footnote_of
from citewiki.grounding.markdown.inline import link_as_words, parse_inline, render_inline
from citewiki.grounding.markdown.layout import Style, lay_out
from citewiki.render.page_layout import Fragment, PageLayout
from citewiki.render.passage_links import PassageLinker
from citewiki.render.quotes import add_quote_as_passage
from citewiki.render.summaries import statement_summary
from citewiki.text.names import name_key


def add_article(layout: PageLayout, statements: Sequence[Statement]) -> None:
    """Add the statements under their headings. `layout.page` must hold the quotes that they cite."""
    statements = _without_omitted_sections(layout, statements)
    quotes_by_id = {quote.id: quote for quote in layout.page.quotes}
    style = Style(
        inline=PassageLinker(layout, statements).render,
        heading=_render_heading,
        mark=partial(_register_footnote, layout),
    )
    for passage in lay_out(statements, style):
        if passage.statements and passage.statements[0].kind == "quote":
            quote = quotes_by_id[passage.statements[0].cites[0]]
            add_quote_as_passage(layout, passage.keys[0], quote)
            continue
        labels = tuple(footnote_of(statement).label for statement in passage.statements)
        fragment = Fragment(keys=passage.keys, text=passage.text, separator=passage.joint, cites=labels)
        layout.fragments.append(fragment)


def add_notices(layout: PageLayout, filings: Sequence[Filing]) -> None:
    """Tell the reader if no model wrote the page, if it lags behind its claims, or if no judge read it."""
    page = layout.page
    if not page.statements:
        layout.add("notice", f"*{layout.translate('quotes_only')}*")
    elif page.brief == STALE:
        layout.add("notice", f"*{layout.translate('saw_removed')}*")
    elif _awaits_a_writer(layout, filings):
        layout.add("notice", f"*{layout.translate('stale')}*")
    if not all(statement.is_judged for statement in page.statements):
        layout.add("unjudged", f"*{layout.translate('unjudged')}*")


def set_summary_and_fields(
    layout: PageLayout, statements: Sequence[Statement], fields: Sequence[str] = ()
) -> None:
    """Take the summary from the lead, and the schema's fields from list items such as `maker: Acme`."""
    shown = [statement for statement in statements if statement.id not in layout.page.personal.deleted]
    if shown and not shown[0].section:
        layout.summary = statement_summary(shown[0])
    fields_by_folded_name = {field.casefold(): field for field in fields}
    for statement in shown:
        name, colon, value = statement.text.partition(":")
        field = fields_by_folded_name.get(name.casefold())
        if colon and statement.position.form == "item" and field is not None:
            layout.properties.setdefault(field, value.replace("`", "").strip(" ."))


def _without_omitted_sections(layout: PageLayout, statements: Sequence[Statement]) -> list[Statement]:
    omitted = {name_key(layout.words[name]) for name in layout.leave_out if name in layout.words}
    kept = []
    for statement in statements:
        if not statement.section or name_key(statement.section) not in omitted:
            kept.append(statement)
    return kept


def _awaits_a_writer(layout: PageLayout, filings: Sequence[Filing]) -> bool:
    """Return whether a quote stands in for a passage, or the page has a claim that no writer has seen."""
    if any(statement.kind == "quote" for statement in layout.page.statements):
        return True
    offered = set(layout.page.offered)
    return any(not filing.mention and filing.quote.id not in offered for filing in filings)


def _render_heading(markdown: str) -> str:
    return render_inline(parse_inline(markdown), link_as_words)


def _register_footnote(layout: PageLayout, statement: Statement) -> str:
    """Give the page the statement's footnote, and return the mark that refers to it."""
    if statement.kind == "quote":
        return ""
    footnote = footnote_of(statement)
    layout.footnotes[footnote.label] = footnote
    return f"[^{footnote.label}]"
