"""What a transaction has to tell the user."""

from dataclasses import dataclass, field
from typing import Protocol

from citewiki.core.records.statements import Statement
from citewiki.llm.errors import TaskFailedError


@dataclass(frozen=True)
class LeftOut:
    """A statement that the gate kept off a page."""

    page: str
    text: str
    reason: str


class ProgressCallback(Protocol):
    def __call__(self, stage: str, done: int = 0, total: int = 0) -> None: ...


@dataclass(frozen=True)
class TransactionReport:
    """It is dropped with a transaction that rolls back, so nothing is said twice when planning repeats."""

    progress: ProgressCallback
    warnings: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    failed_pages: dict[str, TaskFailedError] = field(default_factory=dict)
    """By path, the pages that stay stale because one of their tasks failed."""
    dropped_passages: list[tuple[str, Statement]] = field(default_factory=list)
    """What a writer took off a page with nothing in its place, each with the page's path."""
    written_paths: list[str] = field(default_factory=list)
    """The files that its commit wrote or deleted."""
