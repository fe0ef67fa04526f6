"""Telling a vault that never had users from one whose users are missing.

The file of users stays behind when a vault is moved, copied or cloned. The audit chain goes along, and it
has an entry for each user who was added.
"""

from pathlib import Path

from citewiki.core.errors import CitewikiError
from citewiki.store import ledger
from citewiki.store.access.roster import Roster, roster_file
from citewiki.store.codec import load
from citewiki.store.history import audit
from citewiki.store.vault import Vault

RIGHTS = "rights"
"""The kind of the audit entries that change users, tokens or hosts."""
ADD = "add "
"""How the description of such an entry starts if it adds users."""


class MissingUsersError(CitewikiError):
    code = "users-missing"

    def __init__(self, root: Path) -> None:
        super().__init__(
            f"{root} has had users, and this account has none for it in {roster_file(root).parent}, "
            "so it is not served. If it was moved or copied, run `citewiki users restore OLD_FOLDER`. "
            "To start afresh, run `citewiki users add NAME --role admin`. "
            "`citewiki users reset` serves it without sign-in, closed sources too, to this machine alone."
        )


class UserHistory:
    """The audit entries that added users. An instance reads each entry once."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._heads: tuple[str, ...] | None = None
        self._read_files: set[Path] = set()
        self._additions: set[str] = set()

    def additions(self) -> set[str]:
        """Return the ids of those entries."""
        heads = audit.heads(self._vault)
        if heads != self._heads:
            for file in ledger.files(self._vault, "operations"):
                if file not in self._read_files and _adds_users(file):
                    self._additions.add(file.stem)
                self._read_files.add(file)
            self._heads = heads
        return self._additions

    def are_missing(self, roster: Roster) -> bool:
        """Return whether the roster is empty, though users were added whom no reset has given up."""
        return not roster.users and not self.additions().issubset(roster.reset_entries)


def _adds_users(file: Path) -> bool:
    # An ingest's entry can be large, so only likely entries are parsed.
    if f'"{RIGHTS}"'.encode() not in file.read_bytes():
        return False
    entry = load(audit.Operation, file)
    return entry.kind == RIGHTS and entry.what.startswith(ADD)
