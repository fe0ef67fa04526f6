"""A question, and how it was asked."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from citewiki.operations.query.filters import Filters
from citewiki.operations.query.results import Format


@dataclass(frozen=True)
class Asking:
    question: str
    format: Format = "text"
    filters: Filters = field(default_factory=Filters)
    topic: str = ""
    """What a follow-up question leaves unsaid."""
    earlier: Sequence[str] = ()
    saw: frozenset[str] = frozenset()
    """The sources behind the earlier answers."""
    aspect: str = ""
    """What the last question asked about its subject. It is the topic of one that only names another."""

    @property
    def title(self) -> str:
        return f"{self.question} ({self.topic})" if self.topic else self.question
