"""What an operation that may call a model reports, and the loop that every such operation runs."""

from collections.abc import Callable
from dataclasses import dataclass, field

from citewiki.core.records.proposals import REVIEW
from citewiki.core.records.tasks import Usage
from citewiki.pipeline.commit.page_writer import PageChanges
from citewiki.pipeline.commit.summary import Learned
from citewiki.pipeline.task_runner import TaskRunner
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.pipeline.transaction_report import LeftOut


@dataclass(frozen=True)
class FailedPage:
    """A page whose task failed. It stays as it was, with any new quotes, until a later run writes it."""

    page: str
    reason: str


@dataclass(frozen=True)
class Problem:
    """A reason for which a draft was refused."""

    text: str
    """The passage, or the page's title."""
    reason: str
    page: str = ""
    line: int | None = None
    """In the draft, counted from 1."""


@dataclass
class Outcome:
    pages: PageChanges = field(default_factory=PageChanges)
    page: str | None = None
    """The page that the operation was about, if there is one."""
    pending: str | None = None
    """What the rest of the work waits for: "agent", "cost" or "review"."""
    model: str = ""
    usage: Usage = Usage()
    dollars: float | None = None
    learned: list[Learned] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    proposals: list[str] = field(default_factory=list)
    """The ids of those that now wait for a reviewer."""
    unpriced_calls: int = 0
    """How many calls `dollars` leaves out, because their price or their tokens are not known."""
    cap_used: float = 0
    """The dollars counted against `max_cost`. They include the worst case of each call that got no reply."""
    failed_pages: list[FailedPage] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Of a draft that was given to `write`. With any, none of its pages has landed."""

    def hold(self, proposal: str) -> None:
        self.pending = self.pending or REVIEW
        self.proposals.append(proposal)

    def add(self, transaction: Transaction, pages: PageChanges, learned: list[Learned]) -> None:
        """Call this once the change's lock is released, when its warnings are complete."""
        created = {*self.pages.created, *pages.created} - {*pages.removed}
        updated = {*self.pages.updated, *pages.updated} - created - {*pages.removed}
        self.pages = PageChanges(
            sorted(created), sorted(updated), sorted({*self.pages.removed, *pages.removed})
        )
        self.learned += learned
        self.left_out += transaction.report.left_out
        self.failed_pages += [
            FailedPage(path, error.reason) for path, error in transaction.report.failed_pages.items()
        ]
        self.warnings += transaction.report.warnings

    def close(self, runner: TaskRunner) -> None:
        self.model = runner.replier("write")
        self.count_spending(runner)
        self.warnings += runner.warnings

    def count_spending(self, runner: TaskRunner) -> None:
        self.usage += runner.usage
        self.unpriced_calls += runner.spent.unpriced_calls
        self.cap_used = runner.budget.used
        if runner.spent.dollars is not None:
            self.dollars = (self.dollars or 0) + runner.spent.dollars


def run_operation(
    runner: TaskRunner, plan: Callable[[Transaction], tuple[PageChanges, list[Learned]]], outcome: Outcome
) -> None:
    """Plan under the lock, again and again, until no reply is missing."""

    def attempt() -> None:
        with open_transaction(runner) as transaction:
            result = plan(transaction)
        outcome.add(transaction, *result)

    runner.until_answered(attempt)
