"""`access`: changing who may see a source. It calls no model."""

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
from citewiki.team.access.source_access import put_rights


@dataclass(frozen=True)
class SourceAccess:
    id: str
    origin: str
    title: str
    access: str
    """The one group that may see it. Empty for all users."""


@dataclass(frozen=True)
class AccessChanged:
    source: SourceAccess
    pages: PageChanges
    warnings: list[str]


def closed_sources(view: View) -> list[SourceAccess]:
    ids = closed_source_ids(view.index)
    return [_info(source) for source in map(view.find_source, ids) if source]


def set_access(context: RunContext, name: str, group: str | None) -> AccessChanged:
    """Close a source to all but this group. With None, open it to all users."""
    group = "" if group is None else checked_name("group", group)
    vault, pages = context.vault, PageChanges()
    with open_transaction(context) as transaction:
        found = find_source(vault, transaction.users_view(), name)
        check_access_change(vault.actor, found.access, group)
        if found.access != group:
            source = replace(transaction.source_record(found.id).source, access=group)
            put_rights(transaction, source)
            detail = f"Closed to all but {group}." if group else "Opened to all users."
            entry = log.entry("access", source.metadata.title, [detail])
            pages = render_and_commit(transaction, "access", source.metadata.title, entry)
    warnings = [*transaction.report.warnings, *empty_group(vault, group)] if may(vault.actor, "admin") else []
    return AccessChanged(_info(replace(found, access=group)), pages, warnings)


def empty_group(vault: Vault, group: str | None) -> list[str]:
    """A warning for a group that may be a typing error."""
    if not group or any(group in member.groups for member in read_roster(vault.root).users.values()):
        return []
    return [f"No user is in the group '{group}' yet, so only admins see what is closed to it."]


def _info(source: Source) -> SourceAccess:
    return SourceAccess(source.id, source.origin, source.metadata.title, source.access)
