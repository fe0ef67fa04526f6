"""Keeping a person's corrections in force when a page is written again."""

from collections.abc import Iterable
from dataclasses import replace

from citewiki.core.records.corrections import Correction
from citewiki.core.records.pages import Page
from citewiki.core.records.statements import BY_PERSON, Statement
from citewiki.pipeline.pages.arrange_statements import reinsert
from citewiki.pipeline.pages.prune import omit_statements, with_statements
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.transaction_report import LeftOut
from citewiki.store.queries.corrections import of_page
from citewiki.store.view import View
from citewiki.text.names import folded_words, numbers_in
from citewiki.text.quotes import relocate

_ALIKE = 0.6


def correction_instructions(view: View, page: Page) -> list[str]:
    return [own.instruction for own in of_page(view, page)]


def apply_corrections(transaction: Transaction, page: Page) -> Page:
    """Without what a correction struck, in the same words or in others, and with all that one added."""
    corrections = of_page(transaction.view, page)
    if not corrections:
        return page
    written = page.statements
    for correction in corrections:
        page = omit_statements(page, {own.id for own in page.statements if _brings_back(own, correction)})
        page = restore_statements(transaction.view, page, correction.added, correction)
    transaction.report.left_out.extend(
        LeftOut(page.path, own.text, "a correction of the page has settled this")
        for own in written
        if own.id not in {kept.id for kept in page.statements}
    )
    return with_statements(page, page.statements)


def restore_statements(
    view: View, page: Page, statements: Iterable[Statement], correction: Correction
) -> Page:
    """With those of the correction's statements that it lacks, as far as their quotes still stand."""
    found = (relocate(quote, view.sentences(quote.source)) for quote in correction.quotes)
    standing = {quote.id: quote for quote in found if quote}
    article = list(page.statements)
    for statement in statements:
        if standing.keys() >= set(statement.cites) and all(item.id != statement.id for item in article):
            before = [item for item in article if item.id == correction.follows.get(statement.id)]
            article = reinsert(article, [*before, statement], {statement.id})
    return replace(page, statements=tuple(article), quotes=(*standing.values(), *page.quotes))


def _brings_back(statement: Statement, correction: Correction) -> bool:
    added = correction.added
    if statement.by == BY_PERSON or statement.id in (*correction.kept, *(addition.id for addition in added)):
        return False
    if statement.cites and set(statement.cites) <= set(correction.settled):
        return True
    to_struck, to_added = (
        max((_likeness(statement, other) for other in others), default=0)
        for others in (correction.struck, added)
    )
    return to_struck >= _ALIKE and to_struck > to_added


def _likeness(one: Statement, other: Statement) -> float:
    """With another figure it is news, however alike the words are."""
    ours, theirs = (set(folded_words(own.text)) for own in (one, other))
    same_figures = set(numbers_in(one.text)) == set(numbers_in(other.text))
    return same_figures * len(ours & theirs) / max(len(ours | theirs), 1)
