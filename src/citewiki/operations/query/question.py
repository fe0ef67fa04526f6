"""A question, and how it was asked."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from citewiki.operations.query.filters import Filters
from citewiki.operations.query.model_answer.budget import check_budget
from citewiki.operations.query.results import Format


@dataclass(frozen=True)
class QueryRequest:
    """A question with its options and, in a chat, what came before it."""

    question: str
    format: Format = "text"
    filters: Filters = field(default_factory=Filters)
    topic: str = ""
    """What a follow-up question leaves unsaid."""
    earlier: Sequence[str] = ()
    """A short line for each of the last questions, with its answer."""
    saw: frozenset[str] = frozenset()
    """The sources behind the earlier answers."""
    aspect: str = ""
    """What the last question asked about its subject. "And the Elm Bridge?" asks that again."""
    budget: int | None = None
    """The most tokens that its prompts may take together. The default is the setting `query-budget`."""

    def __post_init__(self) -> None:
        check_budget(self.budget)

    @property
    def title(self) -> str:
        return f"{self.question} ({self.topic})" if self.topic else self.question
