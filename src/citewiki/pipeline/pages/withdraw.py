"""Taking sources out of a change, with exactly what rested on them. No model is needed."""

from collections.abc import Collection
from dataclasses import replace

from citewiki.core.records.leftovers import LEFT_OVER, STALE
from citewiki.core.records.pages import COMPARISON, OVERVIEW, REDIRECT, SOURCE, THEME, Page
from citewiki.core.records.statements import BY_PERSON
from citewiki.pipeline.pages.assign import update_subject_pages
from citewiki.pipeline.pages.prune import withdraw_statements
from citewiki.pipeline.pages.retract import update_citations
from citewiki.pipeline.pages.themes import regather_themes
from citewiki.pipeline.transaction import Transaction
from citewiki.store.index.source_names import join_keys
from citewiki.store.queries import conflicts
from citewiki.store.queries.names import joining_sources, keys_named_by, keys_still_named
from citewiki.store.queries.pages import page_ids_naming_sources
from citewiki.store.queries.sources import has_sources
from citewiki.store.view import View


def withdraw_sources(transaction: Transaction, sources: Collection[str]) -> list[Page]:
    """Returns the pages that keep statements whose writer saw one of the sources. They are marked stale."""
    view = transaction.view
    closed = {source for source in sources if view.source(source).access}
    claims = {filing.quote.id for source in sources for filing in view.filings_from(source)}
    keys = keys_named_by(view.index, sources)
    for source in sources:
        transaction.drop_source(source)
    _drop_joins(transaction, keys)
    transaction.filer.finish()
    for source in sources:
        update_citations(transaction, source)
    for conflict in conflicts.find_all(view) if closed else ():
        if not closed.isdisjoint(conflict.saw):
            transaction.drop_conflict(conflict)
    for page in _pages_naming(transaction.view, sources):
        if page.type == SOURCE and page.of in sources:
            retire_page(transaction, page)
        else:
            transaction.put_page(_unaware(transaction.files.with_user_edits(page), set(sources), closed))
    for page in filter(
        None, map(view.page, [*update_subject_pages(transaction), *sorted(transaction.changes.dirty_pages)])
    ):
        if not claims.isdisjoint(page.offered):
            transaction.put_page(
                replace(page, offered=tuple(own for own in page.offered if own not in claims))
            )
    retire_unfounded_pages(transaction)
    return [
        page
        for page in map(view.page, sorted(transaction.changes.dirty_pages))
        if page and page.brief == STALE
    ]


def retire_unfounded_pages(transaction: Transaction) -> None:
    """A comparison that lacks a side, a theme that search no longer fills, and an overview of nothing."""
    view = transaction.view
    for page in view.pages_of_type(COMPARISON):
        if not all(_stands(transaction.view, member) for member in page.members):
            retire_page(transaction, page)
    if transaction.changes.removed_sources:
        regather_themes(transaction)
    for page in view.pages_of_type(THEME):
        if not page.quotes:
            retire_page(transaction, page)
    retire_emptied_pages(transaction)
    if not has_sources(view.index) and (overview := view.page(OVERVIEW)):
        overview = transaction.absorb_parts(overview)
        (transaction.put_page if overview.personal else transaction.drop_page)(overview)


def retire_emptied_pages(transaction: Transaction) -> None:
    """A page that a writer started goes with its last passage, unless its subject has earned a page since."""
    for page in filter(None, map(transaction.view.page, sorted(transaction.changes.dirty_pages))):
        if page.started_as and not page.statements:
            subject = transaction.view.subject(page.of)
            if not (subject and subject.earns_page):
                retire_page(transaction, page)


def retire_page(transaction: Transaction, page: Page) -> None:
    """The page goes. If a person wrote in it, it stays with their text alone."""
    page = transaction.absorb_parts(page)
    for redirect in map(transaction.files.with_user_edits, transaction.view.pages_of(page.id, REDIRECT)):
        if not page.personal:
            retire_page(transaction, redirect)
    if page.personal:
        page = withdraw_statements(page, {own.id for own in page.statements}, ())
        left = Page(page.id, LEFT_OVER, page.path, page.title, updated=page.updated)
        transaction.put_page(replace(left, personal=page.personal, printed=page.printed))
    else:
        transaction.drop_page(page)


def _stands(view: View, member: str) -> bool:
    is_source = member.startswith("source:")
    return bool(view.find_source(member.removeprefix("source:")) if is_source else view.subject(member))


def _drop_joins(transaction: Transaction, keys: list[str]) -> None:
    """A model's finding that a name means a subject goes with the last source that named the subject."""
    unnamed = set(keys) - keys_still_named(transaction.index, keys)
    joiners = joining_sources(transaction.index, unnamed)
    for source in filter(transaction.view.find_source, joiners):
        dossier = transaction.source_record(source)
        joins = tuple(join for join in dossier.joins if join_keys(join)[1] not in unnamed)
        if joins != dossier.joins:
            transaction.put_searchable_source(replace(dossier, joins=joins))


def _pages_naming(view: View, sources: Collection[str]) -> list[Page]:
    page_ids = sorted(page_ids_naming_sources(view.index, sources))
    return list(filter(None, map(view.page, page_ids)))


def _unaware(page: Page, sources: set[str], closed: set[str]) -> Page:
    """What saw a closed source goes too, since nothing would be left to keep it closed."""
    page = withdraw_statements(page, {own.id for own in page.statements if closed & {*own.saw}}, page.quotes)
    if page.type != COMPARISON:
        page = replace(
            page, members=tuple(m for m in page.members if m.removeprefix("source:") not in sources)
        )
    # No refresh writes a person's passage anew, so a page that it made stale would stay so.
    by_models = [statement for statement in page.statements if statement.by != BY_PERSON]
    has_seen = any(sources.intersection(statement.saw) for statement in by_models)
    return replace(page, brief=STALE) if has_seen else page
