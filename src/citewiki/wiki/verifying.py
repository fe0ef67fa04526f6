"""The ledger as a whole."""

import os

from citewiki.operations.curate.remove import Removed, remove
from citewiki.operations.curate.undo import Undo, Undone
from citewiki.operations.digest.times import Since, start_of
from citewiki.operations.lint.verify import Verified, verify
from citewiki.pipeline.rebuild import Changed, rebuild
from citewiki.pipeline.upgrade.stored_credentials import withhold_stored_credentials
from citewiki.wiki.base import Base, StrPath


class KeepingBooks(Base):
    def verify(self, *, head: str | None = None, since: Since = None) -> Verified:
        """`head` is one that `audit` gave earlier, and that was kept elsewhere.

        `since` leaves out edits of the ledger that an operation wrote over before then.
        """
        return verify(self._vault, head, start_of(since))

    def rebuild(self) -> Changed:
        """Make the index and all generated files anew from the ledger, with no model."""
        rebuilt = rebuild(self._context())
        rebuilt.warnings.extend(withhold_stored_credentials(self._context()))
        return rebuilt

    def remove(self, *sources: StrPath, dry_run: bool = False) -> Removed:
        """Take sources out, with all that rested on them. They stay out until they are named again."""
        return remove(self._context(), [os.fspath(own) for own in sources], dry_run=dry_run)

    def undo(self) -> Undone:
        """Reverse the last operation that changed what the wiki knows, which may be an `undo`."""
        return Undo().run(self._context())
