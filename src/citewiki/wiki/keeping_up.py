"""What changed, and what is worth reading."""

from citewiki.operations.digest.changes import list_changes
from citewiki.operations.digest.results import Changes, Digest
from citewiki.operations.digest.run import make_digest
from citewiki.operations.digest.times import Since
from citewiki.wiki.base import Base, needs


class KeepingUp(Base):
    @needs("reader")
    def changes(self, since: Since = None, *, page: str | None = None, limit: int = 50) -> Changes:
        """What changed and still stands, newest first. `since` is a date, a time, or a span such as "7d"."""
        with self._reading() as view:
            return list_changes(self._vault, view, since, page, limit)

    @needs("reader")
    def digest(self, since: Since = None, *, minutes: int = 5) -> Digest:
        """What is most worth reading in that time, of all that is unread. It marks nothing as read."""
        with self._reading() as view:
            return make_digest(self._vault, view, since, minutes)
