"""The wiki's health."""

from collections.abc import Collection

from citewiki.core.records.findings import Finding
from citewiki.llm.budget import Budget
from citewiki.operations.lint import dismiss, fix
from citewiki.operations.lint.review.reply import REVIEW
from citewiki.operations.lint.run import lint
from citewiki.operations.refresh import jobs
from citewiki.pipeline.outcome import Outcome
from citewiki.wiki.base import Base, needs


class Linting(Base):
    @needs("reader")
    def lint(
        self, *, only: Collection[str] = (), ignore: Collection[str] = (), dismissed: bool = False
    ) -> list[Finding]:
        """What the rules find, gravest first. `only` and `ignore` hold their codes. It calls no model."""
        return lint(self._vault, only, ignore, dismissed=dismissed)

    @needs("admin")
    def fix_findings(self, *, only: Collection[str] = (), ignore: Collection[str] = ()) -> list[Finding]:
        """Make the safe repairs. The advice of each finding that is returned says what was done."""
        return fix.fix(self._context(), only, ignore)

    @needs("reviewer")
    def dismiss_finding(self, *ids: str, note: str = "") -> list[Finding]:
        """Hide findings of `lint` for good, by their ids."""
        return dismiss.dismiss(self._context(), ids, note)

    @needs("reviewer")
    def restore_finding(self, *ids: str) -> list[Finding]:
        """Bring dismissed findings back, by their ids."""
        return dismiss.restore(self._context(), ids)

    @needs("admin")
    def lint_deeply(
        self, *, max_cost: float | None = None, price: tuple[float, float] | None = None
    ) -> Outcome:
        """Have the model look for contradictions and gaps in the next few pages. `lint` then lists them."""
        return self._run_job(jobs.Job(REVIEW), Budget(max_cost, price))
