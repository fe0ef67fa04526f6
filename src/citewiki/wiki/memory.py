"""What an agent notes, and how it finds its bearings."""

from citewiki.operations.memory.briefing import Briefing, brief
from citewiki.operations.memory.notes import Remembered, remember
from citewiki.wiki.base import Base, needs


class Remembering(Base):
    @needs("contributor")
    def remember(
        self, text: str, *, title: str = "", author: str = "", replaces: str | None = None
    ) -> Remembered:
        """File a note of what was learned, tried or decided. It calls no model, whichever is chosen."""
        return remember(self._context(), text, title=title, author=author, replaces=replaces)

    @needs("reader")
    def brief(self, topic: str) -> Briefing:
        """The notes in force on a topic, the best quotes, and what is disputed."""
        with self._reading() as view:
            return brief(view, topic, self._asker.meaning)
