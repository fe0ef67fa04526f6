"""The gate: it has the cases of revisions judged, and notes each ruling on its passages."""

from collections.abc import Sequence
from dataclasses import replace

from citewiki.llm.errors import TaskFailedError
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.check.cases import PageCase, find_cases
from citewiki.pipeline.check.judge import RULES, Ruling, apply_rules, judge_cases
from citewiki.pipeline.check.task import Case
from citewiki.pipeline.write.revisions.revision import Revision
from citewiki.store.view import View

_CacheKey = tuple[object, ...]
_PageRulings = list[tuple[PageCase, Ruling]]


class Gate:
    """It caches its rulings, so that after a repair only what changed is judged."""

    def __init__(
        self, runner: TaskRunner, view: View, *, rules_only: bool = False, judges_old: bool = False
    ) -> None:
        """With `judges_old`, old passages that no language model has read are judged too."""
        self._runner = runner
        self._view = view
        self._rules_only = rules_only
        self._judges_old = judges_old
        self._rulings: dict[_CacheKey, Ruling] = {}

    def check(self, revisions: Sequence[Revision]) -> None:
        """Note the problem of each passage that fails, and the failure of each revision whose task does."""
        if not revisions:
            return
        outcomes = self._runner.isolating_failures(self._judge, revisions)
        for revision, outcome in zip(revisions, outcomes, strict=True):
            if isinstance(outcome, TaskFailedError):
                revision.failure = outcome
                continue
            for page_case, ruling in outcome:
                self._rulings[_cache_key(page_case.case)] = ruling
                revision.is_skipped |= ruling.is_skipped
                _apply_ruling(page_case, ruling)

    def refuse_by_rules(self, revisions: Sequence[Revision]) -> None:
        """Note only the problems that are certain. No judge is asked, and a doubt is left for `check`."""
        for revision in revisions:
            for page_case in self._find_cases(revision):
                finding = apply_rules(self._view, page_case.case)
                if finding and finding.outcome == "refuse":
                    _apply_ruling(page_case, Ruling(finding.reason, RULES))

    def _find_cases(self, revision: Revision) -> list[PageCase]:
        return find_cases(self._view, revision, judges_old=self._judges_old)

    def _judge(self, revisions: Sequence[Revision]) -> list[_PageRulings]:
        """Return the rulings for each revision. It changes nothing, since a failure repeats it."""
        cases_by_revision = [self._find_cases(revision) for revision in revisions]
        unjudged: dict[_CacheKey, Case] = {}
        for page_cases in cases_by_revision:
            for page_case in page_cases:
                key = _cache_key(page_case.case)
                if key not in self._rulings:
                    unjudged[key] = page_case.case
        new_rulings = judge_cases(
            self._runner, self._view, list(unjudged.values()), rules_only=self._rules_only
        )
        rulings = self._rulings | dict(zip(unjudged, new_rulings, strict=True))
        results = []
        for page_cases in cases_by_revision:
            results.append([(page_case, rulings[_cache_key(page_case.case)]) for page_case in page_cases])
        return results


def _cache_key(case: Case) -> _CacheKey:
    """A repair changes the quotes under a heading, and the heading need not be read again for that."""
    if case.kind == "heading":
        return case.under, case.text
    return case.text, case.quotes, case.kind, case.under, case.follows, case.doubt


def _apply_ruling(page_case: PageCase, ruling: Ruling) -> None:
    if page_case.case.kind == "heading":
        if ruling.objection:
            _fail_under_heading(page_case, ruling.objection)
        return
    for candidate in page_case.candidates:
        if ruling.objection:
            candidate.problem = ruling.objection
            continue
        statement = candidate.statement
        signatures = (page_case.conflict.signature,) if page_case.conflict else statement.conflicts
        candidate.statement = replace(statement, is_judged=ruling.judge != RULES, conflicts=signatures)


def _fail_under_heading(page_case: PageCase, objection: str) -> None:
    noun = "table's header" if page_case.is_table_header else "heading"
    for candidate in page_case.candidates:
        candidate.problem = candidate.problem or f"its {noun} “{page_case.case.text}”: {objection}"
        if not page_case.is_table_header:
            candidate.has_bad_heading = True
