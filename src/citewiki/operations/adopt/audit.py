"""Finds which statements of an adopted wiki its sources support, contradict, or say nothing about."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import regex

from citewiki.core.records.tasks import Usage
from citewiki.grounding.verdict import verdict_without_judge
from citewiki.llm.backends.builtin.judge import local_judge
from citewiki.llm.encoders import WeightsUnavailableError
from citewiki.llm.encoders.entailment import LANGUAGE
from citewiki.llm.errors import PausedError
from citewiki.llm.routing import AGENT
from citewiki.llm.runner import TaskRunner
from citewiki.operations import jobs
from citewiki.operations.adopt.errors import CannotAdoptError
from citewiki.operations.adopt.evidence import EvidenceSearch
from citewiki.operations.adopt.statements import find_statements
from citewiki.operations.query.results import Citation, cite
from citewiki.pipeline.check.judge import RULES, Ruling, apply_rules, judge_cases
from citewiki.pipeline.check.task import Case
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.locking import reading
from citewiki.pipeline.pending_documents import pending_documents
from citewiki.store.view import View

Verdict = Literal["supported", "contradicted", "no-evidence"]

# The share of a statement's words that its quotes must hold. A better judge sees through more rewording.
_MIN_COVERAGE_FOR_MODEL = 0.3
_MIN_COVERAGE_FOR_LOCAL_JUDGE = 0.6
_MIN_COVERAGE_FOR_RULES = 0.8

_REPAIR_HINT = regex.compile(r": (?:copy|keep|cite|leave|quote) [^“]*$")
"""Matches the end of a gate's objection, which tells a model how to fix a statement and is no help here."""


@dataclass(frozen=True)
class Audited:
    """One statement of an adopted page, with its verdict."""

    path: str
    line: int
    text: str
    verdict: Verdict
    reason: str
    judge: str
    citations: list[Citation]
    """What supports it, what contradicts it, or what comes nearest."""
    against: list[Citation] = field(default_factory=list)
    """For a supported statement, another source that says otherwise."""


@dataclass(frozen=True)
class Audit:
    """The result of checking an adopted wiki's pages."""

    statements: list[Audited]
    judges: list[str]
    pending: str | None
    """It is "cost" or "agent" where the statements were left to the rules for now."""
    usage: Usage
    dollars: float | None
    warnings: list[str]
    unpriced_calls: int = 0


def audit(context: RunContext, runner: TaskRunner, *, rules_only: bool) -> Audit:
    """Give each statement a verdict. The rules decide wherever no judge has ruled."""
    if not context.vault.layout.adopted:
        raise CannotAdoptError("This wiki was not adopted. To check a statement, use `citewiki check`.")
    report = runner.report
    is_agent_the_judge = runner.routing.model_name("check") == AGENT and not rules_only
    if is_agent_the_judge and pending_documents(context.vault).names():
        _enqueue_for_agent(context)
        warning = "Nothing is checked until the sources have landed."
        return Audit(
            statements=[], judges=[], pending=AGENT, usage=report.usage, dollars=None, warnings=[warning]
        )

    with reading(context.vault) as view:
        searches = _start_searches(context, view)
        cases = {} if rules_only else _cases_for_judge(runner, searches)
        pending = None
        try:
            rulings = _ask_judge(runner, view, list(cases.values()))
        except PausedError as pause:
            rulings = {}
            pending = pause.reason
        statements: list[Audited] = []
        for search in searches:
            report.progress("Checking statements", len(statements), len(searches))
            case = cases.get(search)
            if case and case in rulings:
                statements.append(_decide(view, search, case, rulings[case]))
            else:
                case = search.first_passing_case(_MIN_COVERAGE_FOR_RULES)
                statements.append(_decide(view, search, case, Ruling(None, RULES)))
    if pending == AGENT:
        _enqueue_for_agent(context)
    return Audit(
        statements=statements,
        judges=sorted({statement.judge for statement in statements} | {RULES}),
        pending=pending,
        usage=report.usage,
        dollars=report.spent.dollars,
        warnings=report.warnings,
        unpriced_calls=report.spent.unpriced_calls,
    )


def gather_verdicts(context: RunContext, runner: TaskRunner) -> None:
    """Pause until the agent has judged every statement. `audit` then finds the stored replies."""
    with reading(context.vault) as view:
        cases = list(_cases_for_judge(runner, _start_searches(context, view)).values())
        runner.until_answered(lambda: judge_cases(runner, view, cases), work="adopt")
    jobs.pending_jobs(context.vault).remove(jobs.ADOPTED)


def _enqueue_for_agent(context: RunContext) -> None:
    job = jobs.Job(jobs.ADOPTED, is_agents=context.models.names_agent)
    jobs.pending_jobs(context.vault).put(jobs.ADOPTED, job)


def _start_searches(context: RunContext, view: View) -> list[EvidenceSearch]:
    return [EvidenceSearch(view, statement) for statement in find_statements(context.vault, view)]


def _cases_for_judge(runner: TaskRunner, searches: list[EvidenceSearch]) -> dict[EvidenceSearch, Case]:
    """Choose the quotes that a judge should read, for each statement that has close enough ones."""
    cases = {}
    for done, search in enumerate(searches):
        runner.report.progress("Looking for evidence", done, len(searches))
        if case := search.first_passing_case(_min_coverage(runner, search.statement.language)):
            cases[search] = case
    return cases


def _min_coverage(runner: TaskRunner, language: str) -> float:
    if runner.has_model("check"):
        return _MIN_COVERAGE_FOR_MODEL
    if local_judge() and language == LANGUAGE:
        return _MIN_COVERAGE_FOR_LOCAL_JUDGE
    return math.inf  # No judge can read the statement, so none is asked or named.


def _ask_judge(runner: TaskRunner, view: View, cases: list[Case]) -> dict[Case, Ruling]:
    """Return the rulings that the judge made. Raise `PausedError` at the cost cap, or for an agent."""
    if not runner.has_model("check"):
        return _ask_local_judge(runner, view, cases)
    all_rulings = runner.until_answered(lambda: judge_cases(runner, view, cases), work="adopt")
    rulings = {}
    for case, ruling in zip(cases, all_rulings, strict=True):
        if ruling.judge != RULES and not ruling.is_skipped:
            rulings[case] = ruling
    return rulings


def _ask_local_judge(runner: TaskRunner, view: View, cases: list[Case]) -> dict[Case, Ruling]:
    """A statement that the local model cannot confirm is not supported, unless it restates its quotes."""
    judge = local_judge()
    if judge is None:
        return {}
    rulings: dict[Case, Ruling] = {}
    for case in cases:
        runner.report.progress("Judging", len(rulings), len(cases))
        evidence = tuple(view.evidence(quote) for quote in case.quotes)
        verdict, reason = verdict_without_judge(case.text, evidence, is_attributed=True)
        if verdict == "supported":
            rulings[case] = Ruling(None, RULES)
            continue
        try:
            is_confirmed = judge.confirms(case.text, evidence, is_attributed=True)
        except WeightsUnavailableError as error:
            runner.report.add_notice("The local model was not asked", str(error))
            return {}
        rulings[case] = Ruling(None if is_confirmed else reason, judge.name)
    return rulings


def _decide(view: View, search: EvidenceSearch, case: Case | None, ruling: Ruling) -> Audited:
    """Turn the ruling on a statement's best quotes, and any quote that contradicts it, into a verdict."""
    statement = search.statement
    unsupported = Audited(
        path=statement.page.path,
        line=statement.sentence.line,
        text=statement.sentence.full_text,
        verdict="no-evidence",
        reason="no source says anything like it",
        judge=RULES,
        citations=[],
    )
    support = case.quotes if case and ruling.objection is None else ()
    contradiction = search.find_contradiction(except_sources={quote.source for quote in support})
    against = [cite(view, contradiction.quote)] if contradiction else []
    if support:
        return replace(
            unsupported,
            verdict="supported",
            reason="the quotes hold its words" if ruling.judge == RULES else "it follows from the quotes",
            judge=ruling.judge,
            citations=[cite(view, quote) for quote in support],
            against=against,
        )
    if contradiction:
        return replace(unsupported, verdict="contradicted", reason=contradiction.reason, citations=against)
    nearest = case or next(search.cases_covering(_MIN_COVERAGE_FOR_MODEL), None)
    if nearest is None:
        return unsupported
    return replace(
        unsupported,
        reason=_REPAIR_HINT.sub("", ruling.objection or _objection_of_rules(view, nearest)),
        judge=ruling.judge,
        citations=[cite(view, quote) for quote in nearest.quotes],
    )


def _objection_of_rules(view: View, case: Case) -> str:
    finding = apply_rules(view, case)
    return finding.reason if finding else "no quote holds enough of its words"
