"""`citewiki access`: changing who may see a source. It calls no model."""

from dataclasses import dataclass, replace

from citewiki.core.records.sources import Source
from citewiki.core.roles import check_access_change, checked_name, may
from citewiki.pipeline.changes import PageChanges
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.transaction import open_transaction
from citewiki.store.access.roster import read_roster
from citewiki.store.history import log
from citewiki.store.queries.closed_sources import closed_source_ids
from citewiki.store.queries.lookup import find_source
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.team.access.source_access import update_restrictions


@dataclass(frozen=True)
class SourceAccess:
    id: str
    origin: str
    title: str
    access: str
    """The one group that may see it. It is empty if all users may."""


@dataclass(frozen=True)
class AccessChanged:
    source: SourceAccess
    pages: PageChanges
    warnings: list[str]


def closed_sources(view: View) -> list[SourceAccess]:
    """Return the closed sources that this view shows."""
    sources = map(view.find_source, closed_source_ids(view.index))
    return [_access_of(source) for source in sources if source]


def set_access(context: RunContext, name: str, group: str | None) -> AccessChanged:
    """Close a source to all but this group. With None, open it to all users."""
    group = "" if group is None else checked_name("group", group)
    vault = context.vault
    page_changes = PageChanges()
    with open_transaction(context) as transaction:
        visible_source = find_source(vault, transaction.users_view(), name)
        check_access_change(vault.actor, visible_source.access, group)
        if visible_source.access != group:
            source = replace(transaction.source_record(visible_source.id).source, access=group)
            update_restrictions(transaction, source)
            detail = f"Closed to all but {group}." if group else "Opened to all users."
            entry = log.entry("access", source.metadata.title, [detail])
            page_changes = render_and_commit(transaction, "access", source.metadata.title, entry)
    warnings = []
    if may(vault.actor, "admin"):
        warnings = [*transaction.report.warnings, *empty_group_warnings(vault, group)]
    access = _access_of(replace(visible_source, access=group))
    return AccessChanged(source=access, pages=page_changes, warnings=warnings)


def empty_group_warnings(vault: Vault, group: str | None) -> list[str]:
    """Warn of a group that has no member, since its name may be a typing error."""
    if not group or any(group in member.groups for member in read_roster(vault.root).users.values()):
        return []
    return [f"No user is in the group '{group}' yet, so only admins see what is closed to it."]


def _access_of(source: Source) -> SourceAccess:
    return SourceAccess(id=source.id, origin=source.origin, title=source.metadata.title, access=source.access)
