"""The audit trail, and personal data."""

import os
from collections.abc import Iterable

from citewiki.operations.digest.times import Since
from citewiki.team.audit.person import Holdings, report_on
from citewiki.team.audit.trail import Selection, Trail, trail
from citewiki.team.erasure.run import Erased, erase
from citewiki.wiki.base import Base, StrPath


class Overseeing(Base):
    def audit(
        self,
        *,
        by: str | None = None,
        kinds: Iterable[str] = (),
        since: Since = None,
        until: Since = None,
        source: str | None = None,
        page: str | None = None,
    ) -> Trail:
        """Who did what, oldest first, and the head to keep elsewhere."""
        with self._reading() as view:
            return trail(self._vault, view, Selection(by, tuple(kinds), since, until, source, page))

    def person(self, name: str, *also: str) -> Holdings:
        """All that the wiki holds about someone. `also` are their addresses and other spellings."""
        with self._reading() as view:
            return report_on(self._vault, view, [name, *also])

    def erase(self, *sources: StrPath, dry_run: bool = False) -> Erased:
        """Remove sources and destroy every trace, in git's history too. This cannot be undone."""
        return erase(self._context(), [os.fspath(own) for own in sources], dry_run=dry_run)
