"""What a person has read and follows, and how pages connect."""

from collections.abc import Collection, Iterable

from citewiki.core.records.pages import Card
from citewiki.operations.digest.note import save_note
from citewiki.operations.digest.reader import Interest, mark_read, set_interest
from citewiki.operations.digest.results import Digest, PageName
from citewiki.operations.graph.neighbourhood import neighbourhood
from citewiki.operations.graph.results import Graph, Neighbourhood
from citewiki.operations.graph.survey import Selection, survey
from citewiki.wiki.base import Base, needs


class FindingWays(Base):
    @needs("reader")
    def mark_read(self, read: Iterable[str] | None = None) -> None:
        """Take items, by id, and originals out of this person's digest. With none named: all so far."""
        with self._reading() as view:
            mark_read(self._vault, view, read)

    @needs("reader")
    def follow(self, page: str, interest: Interest = "follow") -> PageName:
        """Put a page first in this person's digest, "mute" it, or make it "normal" again."""
        with self._reading() as view:
            return set_interest(self._vault, view, page, interest)

    def save_digest(self, digest: Digest) -> str:
        """Write it into the vault as a note, and return the path."""
        return save_note(self._vault, digest)

    @needs("reader")
    def graph(
        self, *, cluster: str = "", types: Collection[str] = (), tag: str = "", limit: int = 10
    ) -> Graph:
        """The clusters, hubs, bridges and orphans of the wiki, or of one cluster. `limit` bounds a list."""
        with self._reading() as view:
            return survey(self._vault, view, Selection(types, tag, cluster), limit)

    @needs("reader")
    def neighbourhood(self, page: str, *, types: Collection[str] = (), tag: str = "") -> Neighbourhood:
        with self._reading() as view:
            return neighbourhood(self._vault, view, page, Selection(types, tag))

    @needs("reader")
    def catalog(self) -> list[Card]:
        """Each page's title, type and path, in the order of the paths. Unlike `pages`, it reads none."""
        with self._reading() as view:
            return sorted((card for card, _ in view.catalog()), key=lambda card: card.path)
