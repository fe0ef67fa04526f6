"""Claims that answer one question differently."""

from dataclasses import dataclass
from typing import Literal

from citewiki.records.sources import Quote

State = Literal["possible", "open", "replaced", "qualified", "source-error", "settled", "dismissed"]


@dataclass(frozen=True, slots=True)
class Conflict:
    id: str
    state: State
    question: str
    sides: tuple[Quote, ...]
    """Oldest first."""
    by: str
    saw: tuple[str, ...]
    holds: str = ""
    """The id of the side that holds today, if one does."""
    note: str = ""
    """Why: the condition of a `qualified` claim, or a person's reason."""


PERSON = "person"
"""`Conflict.by` of one that was settled or dismissed. No replier changes it again."""
