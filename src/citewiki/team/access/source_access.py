"""What follows when a source's access changes.

A view already leaves out whatever saw a closed source. This keeps it closed once the source is removed,
and lets shared prose be written again without it.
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
from citewiki.store.queries.sources import update_source


def put_rights(transaction: Transaction, source: Source) -> None:
    """Store a source that differs only in who may see it."""
    transaction.put_source_record(replace(transaction.source_record(source.id), source=source))
    update_source(transaction.index, source)
    fingerprints.put(transaction.index, source)
    follow_access(transaction, source)


def follow_access(transaction: Transaction, source: Source) -> None:
    """The pipeline calls this hook for each source that it adds."""
    old = transaction.before.find_source(source.id)
    if old and old.access == source.access:
        return
    note = ClosedSource(source=source.id, group=source.access, saw=(source.id,))
    if source.access:
        transaction.put_decision(note)
    elif old:
        transaction.drop_decision(note)
    if old and source.access:
        for page in map(transaction.view.page, shared_page_ids_naming_source(transaction.index, source.id)):
            if page and any(source.id in own.saw for own in page.statements):
                _withdraw(transaction, transaction.files.with_user_edits(page), source.id)
        _keep_open_disputes(transaction, source.id)
        for theme in transaction.view.pages_of_type(THEME):
            if (marked := with_title_provenance(transaction.view, theme)) != theme:
                transaction.put_page(marked)


def _keep_open_disputes(transaction: Transaction, source: str) -> None:
    """Outsiders lose each conflict that saw the source, so the rules look at its open sides again."""
    seen = [own for own in conflicts.find_all(transaction.view) if source in own.saw]
    for_all = transaction.with_view(audience(transaction.view).view)
    for conflict in seen:
        sides = tuple(own for own in conflict.sides if not for_all.view.hides(own.source))
        is_decided = conflict.by == PERSON and sides == conflict.sides
        if len({own.source for own in sides}) > 1 and not is_decided:
            find_conflicts_by_rules(for_all, sides)


def _withdraw(transaction: Transaction, page: Page, source: str) -> None:
    """What cites the source stays, for its group. What only saw it goes, and its claims are new again.

    No model could write a person's passage again, so that stays for the group too.
    """
    its_own = {quote.id for quote in page.quotes if quote.source == source}
    touched = [own for own in page.statements if source in own.saw]
    dropped = {
        statement.id
        for statement in touched
        if its_own.isdisjoint(statement.cites) and statement.by != BY_PERSON
    }
    unsaid = {quote for own in touched for quote in own.cites} - its_own
    offered = tuple(quote for quote in page.offered if quote not in unsaid)
    transaction.put_page(
        with_statements(replace(page, offered=offered, tags=()), omit_statements(page, dropped).statements)
    )
