"""Changing the roster, which holds the users and the allowed hosts, as an audited operation."""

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
class RosterChange:
    roster: Roster
    description: str = ""
    """What the audit chain records. While it is empty, nothing is saved."""


@contextmanager
def change_roster(vault: Vault) -> Iterator[RosterChange]:
    """Lock the vault, let the caller change the roster and describe the change, and then save it."""
    with locked(vault):
        change = RosterChange(read_roster(vault.root))
        yield change
        if change.description:
            # The audit entry comes first, so that no right is ever in force without one.
            seal_audit_entry(vault, Journal(vault), RIGHTS, change.description)
            write_roster(vault.root, change.roster)
            write_files_and_commit_to_git(vault)
