"""Changing the roster, as an audited operation."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from citewiki.pipeline.commit.audit_only import seal_audit_entry
from citewiki.pipeline.commit.git_commit import write_files_and_commit_to_git
from citewiki.pipeline.locking import locked
from citewiki.store.access.former_users import RIGHTS
from citewiki.store.access.roster import Roster, read_roster, write_roster
from citewiki.store.journal import Journal
from citewiki.store.vault import Vault


@dataclass
class Amendment:
    roster: Roster
    what: str = ""
    """For the audit chain. It stays empty if nothing changed."""


@contextmanager
def amending(vault: Vault) -> Iterator[Amendment]:
    """The entry is sealed first, so no right is ever in force without one."""
    with locked(vault):
        amendment = Amendment(read_roster(vault.root))
        yield amendment
        if amendment.what:
            seal_audit_entry(vault, Journal(vault), RIGHTS, amendment.what)
            write_roster(vault.root, amendment.roster)
            write_files_and_commit_to_git(vault)
