"""Splitting and joining the pages of a format 1 vault whose names its keys had fused or kept apart."""

from dataclasses import replace

from citewiki.core.records.pages import Page
from citewiki.pipeline.pages.arrange_statements import join_articles
from citewiki.pipeline.pages.assign import update_subject_pages
from citewiki.pipeline.pages.prune import with_statements
from citewiki.pipeline.sync.pages import join_twins
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries.pages import all_page_ids


def regroup_subjects(transaction: Transaction) -> None:
    """Give each subject one page. Every path goes on leading somewhere."""
    join_twins(transaction)
    view = transaction.view
    changed_pages = []
    for page_id in all_page_ids(transaction.index):
        page = view.page(page_id)
        subject = view.subject(page.of) if page and page.keys else None
        if page is None or subject is None or not subject.earns_page:
            continue
        if set(subject.keys) != set(page.keys) or subject.title != page.title:
            changed_pages.append(transaction.files.with_user_edits(page))
            transaction.index.touched.update(f"about:{key}" for key in page.keys)
    if not changed_pages:
        return
    update_subject_pages(transaction)
    for page in changed_pages:
        _hand_over_statements(transaction, page)


def _hand_over_statements(transaction: Transaction, former: Page) -> None:
    """Put the statements that have left a page on the page of the subject that they are about."""
    view = transaction.view
    kept = view.page(former.id)
    kept_ids = {statement.id for statement in kept.statements} if kept else set()
    for key in former.keys:
        card = view.card(key)
        page = view.page(card.id) if card and card.id != former.id else None
        if page is None:
            continue
        filed = {filing.quote.id for filing in view.filings(page.keys)}
        moved = []
        for statement in former.statements:
            if statement.id not in kept_ids and not filed.isdisjoint(statement.cites):
                moved.append(statement)
                kept_ids.add(statement.id)
        page = replace(
            page,
            quotes=(*former.quotes, *page.quotes),
            offered=tuple(sorted({*page.offered, *filed.intersection(former.offered)})),
            brief=page.brief or former.brief,
            personal=replace(page.personal, deleted=(*page.personal.deleted, *former.personal.deleted)),
        )
        transaction.put_page(with_statements(page, join_articles(page.statements, moved)))
