"""Taking sources out of a change, with exactly what rested on them. No model is needed."""

from collections.abc import Collection
from dataclasses import replace

from citewiki.compile.change import Change
from citewiki.compile.pruning import without_statements
from citewiki.compile.retract import follow_source
from citewiki.compile.settle import settle_subjects
from citewiki.compile.themes import regather_themes
from citewiki.records.leftovers import LEFT_OVER, STALE
from citewiki.records.pages import COMPARISON, OVERVIEW, REDIRECT, SOURCE, THEME, Page
from citewiki.records.statements import BY_PERSON
from citewiki.store import conflicts
from citewiki.store.index import EACH, listed
from citewiki.text.names import name_key


def take_out(change: Change, sources: Collection[str]) -> list[Page]:
    """Returns the pages that keep statements whose writer saw one of the sources. They are marked stale."""
    view = change.view
    closed = {source for source in sources if view.source(source).access}
    claims = {filing.quote.id for source in sources for filing in view.filed_from(source)}
    keys = view.index.column(f"SELECT DISTINCT key FROM namings WHERE source IN {EACH}", listed(sources))
    for source in sources:
        change.drop_source(source)
    _drop_joins(change, keys)
    change.filer.finish()
    for source in sources:
        follow_source(change, source)
    for conflict in conflicts.every(view) if closed else ():
        if not closed.isdisjoint(conflict.saw):
            change.drop_conflict(conflict)
    for page in _pages_naming(change, sources):
        if page.type == SOURCE and page.of in sources:
            retire(change, page)
        else:
            change.put_page(_unaware(change.with_personal(page), set(sources), closed))
    for page in filter(None, map(view.page, [*settle_subjects(change), *sorted(change.dirty)])):
        if not claims.isdisjoint(page.offered):
            change.put_page(replace(page, offered=tuple(own for own in page.offered if own not in claims)))
    retire_groundless(change)
    return [page for page in map(view.page, sorted(change.dirty)) if page and page.brief == STALE]


def retire_groundless(change: Change) -> None:
    """A comparison that lacks a side, a theme that search no longer fills, and an overview of nothing."""
    view = change.view
    for page in view.pages_typed(COMPARISON):
        if not all(_stands(change, member) for member in page.members):
            retire(change, page)
    if change.removed:
        regather_themes(change)
    for page in view.pages_typed(THEME):
        if not page.quotes:
            retire(change, page)
    retire_emptied(change)
    if not view.index.column("SELECT 1 FROM sources LIMIT 1") and (overview := view.page(OVERVIEW)):
        overview = change.absorb_parts(overview)
        (change.put_page if overview.personal else change.drop_page)(overview)


def retire_emptied(change: Change) -> None:
    """A page that a writer started goes with its last passage, unless its subject has earned a page since."""
    for page in filter(None, map(change.view.page, sorted(change.dirty))):
        if page.started_as and not page.statements:
            subject = change.view.subject(page.of)
            if not (subject and subject.earns_page):
                retire(change, page)


def retire(change: Change, page: Page) -> None:
    """The page goes. If a person wrote in it, it stays with their text alone."""
    page = change.absorb_parts(page)
    for redirect in map(change.with_personal, change.view.pages_of(page.id, REDIRECT)):
        if not page.personal:
            retire(change, redirect)
    if page.personal:
        page = without_statements(page, {own.id for own in page.statements}, ())
        left = Page(page.id, LEFT_OVER, page.path, page.title, updated=page.updated)
        change.put_page(replace(left, personal=page.personal, printed=page.printed))
    else:
        change.drop_page(page)


def _stands(change: Change, member: str) -> bool:
    is_source = member.startswith("source:")
    return bool(
        change.view.find_source(member.removeprefix("source:")) if is_source else change.view.subject(member)
    )


def _drop_joins(change: Change, keys: list[str]) -> None:
    """A model's finding that a name means a subject goes with the last source that named the subject."""
    unnamed = set(keys) - set(
        change.index.column(f"SELECT key FROM namings WHERE key IN {EACH}", listed(keys))
    )
    joiners = change.index.column(f"SELECT DISTINCT source FROM joins WHERE key IN {EACH}", listed(unnamed))
    for source in filter(change.view.find_source, joiners):
        dossier = change.dossier(source)
        joins = tuple(own for own in dossier.joins if name_key(own.subject) not in unnamed)
        if joins != dossier.joins:
            change.enter_source(replace(dossier, joins=joins))


def _pages_naming(change: Change, sources: Collection[str]) -> list[Page]:
    """No table lists what saw a source, so the records are searched for its id."""
    sql = "SELECT DISTINCT pages.id FROM pages, json_each(?) WHERE instr(CAST(record AS TEXT), value)"
    return list(filter(None, map(change.view.page, sorted(change.index.column(sql, listed(sources))))))


def _unaware(page: Page, sources: set[str], closed: set[str]) -> Page:
    """What saw a closed source goes too, since nothing would be left to keep it closed."""
    page = without_statements(page, {own.id for own in page.statements if closed & {*own.saw}}, page.quotes)
    if page.type != COMPARISON:
        page = replace(
            page, members=tuple(m for m in page.members if m.removeprefix("source:") not in sources)
        )
    # No refresh writes a person's passage anew, so a page that it made stale would stay so.
    by_models = [statement for statement in page.statements if statement.by != BY_PERSON]
    has_seen = any(sources.intersection(statement.saw) for statement in by_models)
    return replace(page, brief=STALE) if has_seen else page
