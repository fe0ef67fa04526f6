"""A commit that changes no page, such as a change of rights or a rejection."""

from contextlib import closing

from citewiki.store.history import audit
from citewiki.store.index import Index
from citewiki.store.journal import Journal
from citewiki.store.vault import Vault


def seal_audit_entry(vault: Vault, journal: Journal, kind: str, what: str, log_entry: str = "") -> None:
    """The caller holds the lock, and goes on with `write_files_and_commit_to_git`.

    The index is stamped with the new head, or it would be rebuilt.
    """
    with closing(Index(vault)) as index:
        index.begin()
        index.stamp([audit.record(vault, journal, kind, what=what)])
        journal.seal(f"{kind}: {what}", log_entry)
        index.commit()
