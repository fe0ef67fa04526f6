"""The gate: first the rules, and then a judge that must clear each of their doubts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from citewiki.grounding.rules import Finding, examine
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.check.task import Case, check_task, statement_id
from citewiki.pipeline.citations import Citations
from citewiki.store.view import View
from citewiki.text.sentences import one_line

RULES = "rules"
"""Stands for the judge where the user chose to do without a language model."""
_TASK_CHARACTERS = 90_000
_TASK_CASES = 150

# Planning starts again after each round of replies, and meets the same passages.
_examine = lru_cache(maxsize=20_000)(examine)


@dataclass(frozen=True)
class Ruling:
    objection: str | None
    judge: str
    is_skipped: bool = False
    """Its `check` task was skipped, so the objection says nothing about the passage."""


def judge_cases(
    runner: TaskRunner, view: View, cases: Sequence[Case], *, rules_only: bool = False
) -> list[Ruling]:
    """Without a language model, any doubt refuses."""
    rules_only = rules_only or not runner.has_model("check")
    rulings: dict[Case, Ruling] = {}
    for_judge: dict[Case, Case] = {}
    for case in dict.fromkeys(cases):
        finding = apply_rules(view, case)
        if finding and finding.outcome == "refuse":
            rulings[case] = Ruling(finding.reason, RULES)
            continue
        doubts = (case.doubt, finding.reason if finding else "")
        doubted = replace(case, doubt="; ".join(filter(None, doubts)))
        if rules_only:
            rulings[case] = _without_judge(doubted)
        else:
            for_judge[case] = doubted
    citations = Citations(view, runner.outbound.masks)
    judged = runner.each(
        lambda batch: _ask_judge(runner, citations, batch), _batches(list(for_judge.values()))
    )
    rulings.update(zip(for_judge, (ruling for batch in judged for ruling in batch), strict=True))
    return [rulings[case] for case in cases]


def apply_rules(view: View, case: Case) -> Finding | None:
    if case.kind == "background" or (case.kind == "heading" and not case.quotes):
        return None
    evidence = tuple(view.evidence(quote) for quote in case.quotes)
    return _examine(case.text, evidence, kind=case.kind, known=case.known, is_attributed=case.is_attributed)


def _without_judge(case: Case) -> Ruling:
    if case.kind == "background":
        return Ruling("only a judge can let [background] through: cite a source, or choose a judge", RULES)
    return Ruling(case.doubt or None, RULES)


def _batches(cases: list[Case]) -> Iterator[list[Case]]:
    """Cases keep their reading order. A quote counts once, since a task shows it once."""
    batch: list[Case] = []
    quoted: set[str] = set()
    size = 0
    for case in cases:
        is_full = size > _TASK_CHARACTERS or len(batch) >= _TASK_CASES
        if is_full and batch[-1].kind != "heading":
            yield batch
            batch, quoted, size = [], set(), 0
        batch.append(case)
        size += len(case.text) + sum(len(quote.text) for quote in case.quotes if quote.id not in quoted)
        quoted.update(quote.id for quote in case.quotes)
    if batch:
        yield batch


def _ask_judge(runner: TaskRunner, citations: Citations, cases: list[Case]) -> list[Ruling]:
    answer = runner.ask(check_task(citations, cases))
    if answer.by == RULES:
        return [_without_judge(case) for case in cases]
    if answer.is_builtin:
        return [Ruling("its `check` task was skipped", answer.by, is_skipped=True)] * len(cases)
    reasons = {failure.id: one_line(failure.reason) for failure in answer.content.unsupported}
    rulings = []
    for index, case in enumerate(cases):
        objection = None
        if statement_id(index) in reasons:
            objection = reasons[statement_id(index)] or "the judge found it unsupported"
        elif case.doubt and statement_id(index) not in answer.content.cleared:
            objection = case.doubt
        rulings.append(Ruling(objection, answer.by))
    return rulings
