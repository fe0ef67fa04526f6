"""A page's statements as its article. Each passage ends in one footnote mark, and code adds no word to it."""

from collections.abc import Sequence

from citewiki.core.records.statements import Statement, footnote_of
from citewiki.grounding.markdown.inline import link_as_words, parse_inline, render_inline
from citewiki.grounding.markdown.layout import Style, lay_out
from citewiki.render.page_layout import PageLayout, Piece
from citewiki.render.passage_links import Linker
from citewiki.render.quotes import add_stand_in
from citewiki.render.summaries import statement_summary
from citewiki.text.names import name_key


def add_article(sheet: PageLayout, statements: Sequence[Statement]) -> None:
    """`sheet.page` holds the quotes that the statements cite."""
    left_out = {name_key(sheet.words[name]) for name in sheet.leave_out if name in sheet.words}
    statements = [item for item in statements if not (item.section and name_key(item.section) in left_out)]
    quotes = {quote.id: quote for quote in sheet.page.quotes}
    style = Style(Linker(sheet, statements).markdown, _heading, lambda item: _mark(sheet, item))
    for fragment in lay_out(statements, style):
        if fragment.statements and fragment.statements[0].kind == "quote":
            add_stand_in(sheet, fragment.keys[0], quotes[fragment.statements[0].cites[0]])
            continue
        labels = tuple(footnote_of(statement).label for statement in fragment.statements)
        sheet.pieces.append(Piece(fragment.keys, fragment.text, fragment.joint, labels))


def describe(sheet: PageLayout, statements: Sequence[Statement], fields: Sequence[str]) -> None:
    """Take the summary from the lead, and the schema's fields from list items such as `maker: Acme`."""
    shown = [statement for statement in statements if statement.id not in sheet.page.personal.deleted]
    if shown and not shown[0].section:
        sheet.summary = statement_summary(shown[0])
    names = {field.casefold(): field for field in fields}
    for statement in shown:
        name, colon, value = statement.text.partition(":")
        if colon and statement.position.form == "item" and name.casefold() in names:
            sheet.properties.setdefault(names[name.casefold()], value.replace("`", "").strip(" ."))


def _heading(markdown: str) -> str:
    return render_inline(parse_inline(markdown), link_as_words)


def _mark(sheet: PageLayout, statement: Statement) -> str:
    if statement.kind == "quote":
        return ""
    footnote = footnote_of(statement)
    sheet.footnotes[footnote.label] = footnote
    return f"[^{footnote.label}]"
