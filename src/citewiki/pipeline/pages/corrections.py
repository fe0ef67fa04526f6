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

_REWORDING_OVERLAP = 0.6
"""A passage that shares this much of its words with a struck one says the same."""


def correction_instructions(view: View, page: Page) -> list[str]:
    return [correction.instruction for correction in of_page(view, page)]


def apply_corrections(transaction: Transaction, page: Page) -> Page:
    """Return the page without what a correction struck, in any wording, and with all that one added."""
    corrections = of_page(transaction.view, page)
    if not corrections:
        return page
    written = page.statements
    for correction in corrections:
        struck_ids = {statement.id for statement in page.statements if _repeats_struck(statement, correction)}
        page = omit_statements(page, struck_ids)
        page = restore_statements(transaction.view, page, correction.added, correction)
    kept_ids = {statement.id for statement in page.statements}
    for statement in written:
        if statement.id not in kept_ids:
            reason = "a correction of the page has settled this"
            transaction.report.left_out.append(LeftOut(page.path, statement.text, reason))
    return with_statements(page, page.statements)


def restore_statements(
    view: View, page: Page, statements: Iterable[Statement], correction: Correction
) -> Page:
    """Add those of a correction's statements that the page lacks, if their sources still have the quotes."""
    current_quotes = {}
    for quote in correction.quotes:
        if current := relocate(quote, view.sentences(quote.source)):
            current_quotes[current.id] = current
    article = list(page.statements)
    for statement in statements:
        is_present = any(other.id == statement.id for other in article)
        if is_present or not current_quotes.keys() >= set(statement.cites):
            continue
        predecessors = [other for other in article if other.id == correction.follows.get(statement.id)]
        article = reinsert(article, [*predecessors, statement], {statement.id})
    return replace(page, statements=tuple(article), quotes=(*current_quotes.values(), *page.quotes))


def _repeats_struck(statement: Statement, correction: Correction) -> bool:
    """Return whether a model's passage brings back what the correction struck."""
    added_ids = [added.id for added in correction.added]
    if statement.by == BY_PERSON or statement.id in correction.kept or statement.id in added_ids:
        return False
    if statement.cites and set(statement.cites) <= set(correction.settled):
        return True
    overlap_with_struck = max((_word_overlap(statement, struck) for struck in correction.struck), default=0)
    overlap_with_added = max((_word_overlap(statement, added) for added in correction.added), default=0)
    return overlap_with_struck >= _REWORDING_OVERLAP and overlap_with_struck > overlap_with_added


def _word_overlap(first: Statement, second: Statement) -> float:
    """A passage with another figure says something new, however alike the words are."""
    if set(numbers_in(first.text)) != set(numbers_in(second.text)):
        return 0
    first_words = set(folded_words(first.text))
    second_words = set(folded_words(second.text))
    return len(first_words & second_words) / max(len(first_words | second_words), 1)
