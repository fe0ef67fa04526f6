"""Who may see a source."""

from citewiki.core.roles import checked_name
from citewiki.team.access import set_access as closing
from citewiki.team.access.set_access import AccessChanged, SourceAccess
from citewiki.wiki.base import Base, needs


class Teamwork(Base):
    @needs("reader")
    def closed_sources(self) -> list[SourceAccess]:
        """The sources that are closed to all but one group, each with that group."""
        with self._reading() as view:
            return closing.closed_sources(view)

    @needs("contributor")
    def set_access(self, source: str, group: str | None) -> AccessChanged:
        """Close a source to all but one group. None opens it to all users."""
        group = "" if group is None else checked_name("group", group)
        return closing.set_access(self._context(), source, group)
