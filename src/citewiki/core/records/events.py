"""What a commit changed. An event points at passages, and holds only the words that the wiki has dropped."""

from dataclasses import dataclass
from typing import Literal

from citewiki.core.records.ids import derive_id

Kind = Literal["connection", "conclusion", "disagreement", "answer", "settled", "addition", "removal"]
Matter = Literal["statements", "quotes", "conflict", "page", "source", "version", "successor"]
"""What an event is about: statements, a source's quotes on a page, and so on."""


@dataclass(frozen=True, slots=True)
class Event:
    kind: Kind
    matter: Matter
    pages: tuple[str, ...]
    """The ids of the pages that show it, the best first."""
    saw: tuple[str, ...]
    ids: tuple[str, ...] = ()
    """Statements; a conflict and its state; or a source, with its successor, or version and new quotes."""
    was: str = ""
    """The earlier conclusion, the question, or the title of what was removed."""
    weight: float = 0
    """From 0 to 1: how much it matters among events of its kind."""

    @property
    def id(self) -> str:
        return derive_id(self.kind, self.matter, *self.pages[:1], *self.ids, self.was)

    @property
    def topic(self) -> str:
        """A digest has one item for a topic, such as all sources that come to speak of one subject."""
        if self.matter == "successor":
            return f"{self.matter}:{self.ids[1]}"
        return self.pages[0] if self.matter in ("quotes", "page") else self.id


@dataclass(frozen=True, slots=True)
class Commit:
    """Its file is written once and has a name of its own, so clones merge without conflict."""

    id: str
    time: str
    """UTC, in ISO 8601."""
    events: tuple[Event, ...]
