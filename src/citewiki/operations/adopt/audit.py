"""Which of an adopted wiki's statements its sources support, contradict, or say nothing of."""

from dataclasses import dataclass, field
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
from citewiki.operations.adopt.evidence import Search
from citewiki.operations.adopt.root import CannotAdoptError
from citewiki.operations.adopt.statements import Assertion, assertions
from citewiki.operations.query.results import Citation, cite
from citewiki.operations.refresh import jobs
from citewiki.pipeline.check.judge import RULES, Ruling, apply_rules, judge_cases
from citewiki.pipeline.check.task import Case
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.locking import reading
from citewiki.pipeline.pending_documents import pending_documents
from citewiki.store.view import View

Verdict = Literal["supported", "contradicted", "no-evidence"]

_COVER_FOR_MODEL, _COVER_FOR_LOCAL_JUDGE, _COVER_FOR_RULES = 0.3, 0.6, 0.8
"""The share of a statement's words that quotes must hold. A better judge sees through more rewording."""
_NO_LIKE = "no source says anything like it"
_ADVICE = regex.compile(r": (?:copy|keep|cite|leave|quote) [^“]*$")
"""The gate tells a model how to mend a statement, which is no help here."""
_OTHER_WORDS = "no quote holds enough of its words"


@dataclass(frozen=True)
class Audited:
    path: str
    line: int
    text: str
    verdict: Verdict
    reason: str
    judge: str
    citations: list[Citation]
    """What supports it, what contradicts it, or what comes nearest."""
    against: list[Citation] = field(default_factory=list)
    """Of a supported statement: another source that says otherwise."""


@dataclass(frozen=True)
class Audit:
    statements: list[Audited]
    judges: list[str]
    pending: str | None
    """It is "cost" or "agent" where the statements were left to the rules for now."""
    usage: Usage
    dollars: float | None
    warnings: list[str]
    unpriced_calls: int = 0


def audit(context: RunContext, runner: TaskRunner, *, rules_only: bool) -> Audit:
    if not context.vault.layout.adopted:
        raise CannotAdoptError("This wiki was not adopted. To check a statement, use `citewiki check`.")
    if (
        runner.routing.model_name("check") == AGENT
        and not rules_only
        and pending_documents(context.vault).names()
    ):
        _await_agent(context)
        return Audit(
            [], [], AGENT, runner.report.usage, None, ["Nothing is checked until the sources have landed."]
        )
    with reading(context.vault) as view:
        found = list(assertions(context.vault, view))
        searches = [Search(view, own) for own in found]
        drafts: list[Case | None] = [None] * len(found) if rules_only else _drafts(runner, searches)
        rulings, pending = _rulings(runner, view, [*filter(None, drafts)])
        statements: list[Audited] = []
        for assertion, own, draft in zip(found, searches, drafts, strict=True):
            runner.report.progress("Checking statements", len(statements), len(found))
            statements.append(_audited(view, assertion, own, draft, rulings.get(draft) if draft else None))
    if pending == AGENT:
        _await_agent(context)
    judges = sorted({own.judge for own in statements} | {RULES})
    return Audit(
        statements,
        judges,
        pending,
        runner.report.usage,
        runner.report.spent.dollars,
        runner.report.warnings,
        runner.report.spent.unpriced_calls,
    )


def _await_agent(context: RunContext) -> None:
    jobs.waiting(context.vault).put(
        jobs.ADOPTED, jobs.Job(jobs.ADOPTED, is_agents=context.models.names_agent)
    )


def gather_verdicts(context: RunContext, runner: TaskRunner) -> None:
    """Pauses until the agent's replies are all stored, where `audit` finds them."""
    with reading(context.vault) as view:
        drafts = _drafts(runner, [Search(view, own) for own in assertions(context.vault, view)])
        runner.until_answered(lambda: judge_cases(runner, view, [*filter(None, drafts)]), work="adopt")
    jobs.waiting(context.vault).remove(jobs.ADOPTED)


def _drafts(runner: TaskRunner, searches: list[Search]) -> list[Case | None]:
    drafts: list[Case | None] = []
    for own in searches:
        runner.report.progress("Looking for evidence", len(drafts), len(searches))
        drafts.append(own.passing(_least_cover(runner, own)))
    return drafts


def _least_cover(runner: TaskRunner, search: Search) -> float:
    """More than 1 where no judge can read the statement, so that none is named for it."""
    if runner.has_model("check"):
        return _COVER_FOR_MODEL
    return _COVER_FOR_LOCAL_JUDGE if local_judge() and search.language == LANGUAGE else 2


def _rulings(runner: TaskRunner, view: View, drafts: list[Case]) -> tuple[dict[Case, Ruling], str | None]:
    """Only those that a judge made."""
    if not runner.has_model("check"):
        return _local_rulings(runner, view, drafts), None
    try:
        rulings = runner.until_answered(lambda: judge_cases(runner, view, drafts), work="adopt")
    except PausedError as pause:
        return {}, pause.reason
    return {
        draft: own
        for draft, own in zip(drafts, rulings, strict=True)
        if own.judge != RULES and not own.is_skipped
    }, None


def _local_rulings(runner: TaskRunner, view: View, drafts: list[Case]) -> dict[Case, Ruling]:
    """What the local model cannot confirm is not supported, unless it restates its quotes."""
    judge = local_judge()
    rulings: dict[Case, Ruling] = {}
    if judge is None:
        return rulings
    for draft in drafts:
        runner.report.progress("Judging", len(rulings), len(drafts))
        evidence = tuple(view.evidence(quote) for quote in draft.quotes)
        verdict, reason = verdict_without_judge(draft.text, evidence, is_attributed=True)
        if verdict == "supported":
            rulings[draft] = Ruling(None, RULES)
            continue
        try:
            is_confirmed = judge.confirms(draft.text, evidence, is_attributed=True)
        except WeightsUnavailableError as error:
            runner.report.add_notice("The local model was not asked", str(error))
            return {}
        rulings[draft] = Ruling(None if is_confirmed else reason, judge.name)
    return rulings


def _audited(
    view: View, assertion: Assertion, search: Search, draft: Case | None, ruling: Ruling | None
) -> Audited:
    if ruling is None:
        draft, ruling = search.passing(_COVER_FOR_RULES), Ruling(None, RULES)
    place = assertion.page.path, assertion.sentence.line, assertion.sentence.full_text
    support = draft.quotes if draft and ruling.objection is None else ()
    rival = search.rival(apart_from=support)
    against = [cite(view, rival[0])] if rival else []
    if support:
        reason = "the quotes hold its words" if ruling.judge == RULES else "it follows from the quotes"
        return Audited(
            *place, "supported", reason, ruling.judge, [cite(view, own) for own in support], against
        )
    if rival:
        reason = (
            "the source says the opposite"
            if rival[1] == "statement"
            else f"the source has another {rival[1]}"
        )
        return Audited(*place, "contradicted", reason, RULES, against)
    nearest = draft or next(
        (own for own in search.drafts if search.cover(own.quotes) >= _COVER_FOR_MODEL), None
    )
    if nearest is None:
        return Audited(*place, "no-evidence", _NO_LIKE, RULES, [])
    finding = apply_rules(view, nearest)
    reason = _ADVICE.sub("", ruling.objection or (finding and finding.reason) or _OTHER_WORDS)
    return Audited(*place, "no-evidence", reason, ruling.judge, [cite(view, own) for own in nearest.quotes])
