"""Passages that give way to quotes, because they were withdrawn or a conflict has overruled them.

Code adds no verdict to a sentence. It shows the quote that holds until a writer has been through the page.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import SOURCE, Page
from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Position, Statement
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.escaping import escape
from citewiki.text.sentences import one_line

_BY_CODE = "builtin"


def overruling_conflict(
    view: View, page: Page, statement: Statement, quotes: Collection[Quote], disputes: Iterable[Conflict]
) -> Conflict | None:
    """The decided conflict whose losing answer the statement gives as if it held.

    A source's own page is meant to say what that source says, and so is a passage that names the
    source by its label. A judge may also have let the passage stand as history.
    """
    unacknowledged = [conflict for conflict in disputes if conflict.signature not in statement.conflicts]
    if page.type == SOURCE or not unacknowledged:
        return None
    labels = {view.source(quote.source).metadata.label: quote.source for quote in quotes}
    named = {source for label, source in labels.items() if label and label in statement.text}
    return conflicts.overruling(unacknowledged, [quote for quote in quotes if quote.source not in named])


def unseen_conflicts(view: View, page: Page) -> list[Conflict]:
    """The conflicts that undercut a passage, and that the page's writer has not seen as they stand now."""
    unseen = []
    for conflict in conflicts.touching(view, page.quotes) if page.statements and page.type != SOURCE else ():
        if conflict.signature in page.offered or conflict.state in ("possible", "dismissed"):
            continue
        if conflict.state in ("open", "qualified") or _overruled(view, page, [conflict]):
            unseen.append(conflict)
    return unseen


def as_it_holds(view: View, page: Page) -> Page:
    """The page for showing, with the quote that holds in place of each overruled passage."""
    overruled = _overruled(view, page, conflicts.touching(view, page.quotes)) if page.statements else {}
    if not overruled:
        return page
    kept = [statement for statement in page.statements if statement.id not in overruled]
    cited = {quote for statement in kept for quote in statement.cites}
    stated = [quote for quote in page.quotes if quote.id in cited]
    replacements = {}
    for statement_id, conflict in overruled.items():
        answer = conflict.holding
        is_told = answer is None or (
            conflicts.is_given_by(answer, stated) and statement_id != page.statements[0].id
        )
        replacements[statement_id] = [] if answer is None or is_told else [answer.quotes[0]]
    quotes = {quote.id: quote for quote in (*page.quotes, *(q for run in replacements.values() for q in run))}
    return replace(page, statements=giving_way(page.statements, replacements), quotes=tuple(quotes.values()))


def giving_way(
    statements: Sequence[Statement], replacements: Mapping[str, Sequence[Quote]]
) -> tuple[Statement, ...]:
    """Put quotes in the place of statements. Those of a table's rows follow the table."""
    article: list[Statement] = []
    after_table: list[Statement] = []
    present = {statement.id for statement in statements if statement.id not in replacements}
    for statement in statements:
        if after_table and (statement.position.form != "row" or statement.section != after_table[0].section):
            article += after_table
            after_table = []
        if statement.id not in replacements:
            article.append(statement)
            continue
        for quote in replacements[statement.id]:
            stand_in = quote_statement(quote, statement.saw, statement.position.headings)
            if stand_in.id not in present:
                present.add(stand_in.id)
                (after_table if statement.position.form == "row" else article).append(stand_in)
    return (*article, *after_table)


def quote_statement(quote: Quote, saw: Iterable[str] = (), headings: tuple[str, ...] = ()) -> Statement:
    """A source's own words as a statement. `saw` is the provenance of its headings."""
    text = one_line(quote.text)
    statement_id = derive_id("quote", quote.id)
    return Statement(
        id=statement_id,
        text=text,
        markdown=escape(text),
        cites=(quote.id,),
        by=_BY_CODE,
        saw=tuple(sorted({*saw, quote.source})),
        kind="quote",
        position=Position(headings, statement_id),
    )


def _overruled(view: View, page: Page, disputes: Iterable[Conflict]) -> dict[str, Conflict]:
    decided = [conflict for conflict in disputes if conflict.losing]
    quotes = {quote.id: quote for quote in page.quotes}
    overruled = {}
    for statement in page.statements if decided else ():
        cited = [quotes[quote] for quote in statement.cites]
        if conflict := overruling_conflict(view, page, statement, cited, decided):
            overruled[statement.id] = conflict
    return overruled
