"""What follows when a source's access changes.

A restricted view already leaves out whatever saw a closed source. This module keeps that hidden once the
source is removed, and lets the shared prose be written again without the source.
"""

from dataclasses import replace

from citewiki.core.records.conflicts import PERSON
from citewiki.core.records.decisions import ClosedSource
from citewiki.core.records.pages import THEME, Page
from citewiki.core.records.sources import Source
from citewiki.core.records.statements import BY_PERSON
from citewiki.pipeline.access.audiences import audience
from citewiki.pipeline.pages.prune import omit_statements, with_statements
from citewiki.pipeline.pages.themes import with_title_provenance
from citewiki.pipeline.reconcile.source_changes import find_conflicts_by_rules
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts, fingerprints
from citewiki.store.queries.pages import shared_page_ids_naming_source


def update_restrictions(transaction: Transaction, source: Source) -> None:
    """Store a source that differs from its record only in who may see it, or which models may."""
    transaction.update_source(source)
    fingerprints.put(transaction.index, source)
    apply_source_access(transaction, source)


def apply_source_access(transaction: Transaction, source: Source) -> None:
    """Bring the ledger in line with a source's access. The pipeline calls this for each source it adds."""
    old_source = transaction.before.find_source(source.id)
    if old_source and old_source.access == source.access:
        return
    decision = ClosedSource(source=source.id, group=source.access, saw=(source.id,))
    if not source.access:
        if old_source:
            transaction.drop_decision(decision)
        return
    transaction.put_decision(decision)
    if old_source:
        _withdraw_from_shared_pages(transaction, source.id)
        _recheck_conflicts(transaction, source.id)
        _record_provenance_of_themes(transaction)


def _withdraw_from_shared_pages(transaction: Transaction, source_id: str) -> None:
    for page_id in shared_page_ids_naming_source(transaction.index, source_id):
        page = transaction.view.page(page_id)
        if page and any(source_id in statement.saw for statement in page.statements):
            edited_page = transaction.files.with_user_edits(page)
            transaction.put_page(_without_influence_of(edited_page, source_id))


def _without_influence_of(page: Page, source_id: str) -> Page:
    """Drop the statements that saw the source without citing it, so that they are written again for all.

    A statement that cites the source stays, for its group. So does a person's, which no model could write
    again. The other sources' claims in all these statements are offered to the next writer as new.
    """
    closed_quote_ids = {quote.id for quote in page.quotes if quote.source == source_id}
    dropped_ids = set()
    cited_quote_ids: set[str] = set()
    for statement in page.statements:
        if source_id not in statement.saw:
            continue
        cited_quote_ids.update(statement.cites)
        if closed_quote_ids.isdisjoint(statement.cites) and statement.by != BY_PERSON:
            dropped_ids.add(statement.id)
    open_quote_ids = cited_quote_ids - closed_quote_ids
    offered = tuple(quote_id for quote_id in page.offered if quote_id not in open_quote_ids)
    kept_statements = omit_statements(page, dropped_ids).statements
    return with_statements(replace(page, offered=offered, tags=()), kept_statements)


def _recheck_conflicts(transaction: Transaction, source_id: str) -> None:
    """Users outside the group lose each conflict that saw the source, so compare its open sides again."""
    hidden_conflicts = [
        conflict for conflict in conflicts.find_all(transaction.view) if source_id in conflict.saw
    ]
    for_all_users = transaction.with_view(audience(transaction.view).view)
    for conflict in hidden_conflicts:
        open_sides = tuple(quote for quote in conflict.sides if not for_all_users.view.hides(quote.source))
        is_decided = conflict.by == PERSON and open_sides == conflict.sides
        open_source_ids = {quote.source for quote in open_sides}
        if len(open_source_ids) > 1 and not is_decided:
            find_conflicts_by_rules(for_all_users, open_sides)


def _record_provenance_of_themes(transaction: Transaction) -> None:
    for theme in transaction.view.pages_of_type(THEME):
        updated_theme = with_title_provenance(transaction.view, theme)
        if updated_theme != theme:
            transaction.put_page(updated_theme)
