"""`check`: the gate, for a statement of the user's."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from citewiki import search
from citewiki.core.records.documents import Metadata
from citewiki.core.records.ids import derive_id
from citewiki.core.records.sources import Evidence, Quote, Source
from citewiki.grounding.reading.passage import read
from citewiki.grounding.rules import examine
from citewiki.grounding.verdict import Outcome, verdict_without_judge
from citewiki.llm.backends.builtin.judge import local_judge
from citewiki.llm.encoders import WeightsUnavailableError
from citewiki.llm.runner import TaskRunner
from citewiki.operations.query.results import Citation, cite
from citewiki.pipeline.check import task as check_task
from citewiki.pipeline.check.judge import RULES, Ruling, judge_cases
from citewiki.pipeline.locking import reading
from citewiki.store.vault import Vault
from citewiki.store.view import View, view_hiding
from citewiki.text.length import check_lengths
from citewiki.text.stems import rough_stems

_GIVEN = "given:"
_HITS = 8
_MOST_JUDGED = 3
"""How many choices of quotes from the wiki a model reads for one statement."""
_LEAST_OVERLAP = 0.5
"""The share of a statement's longer words that quotes from the wiki must hold to count as evidence."""
_SAME_MATTER = 0.7
"""The share of its words, figures aside, that a quote from the wiki must hold to refute it."""
_NO_LOCAL_MODEL = "The local model was not asked"
_FOLLOWS = "it follows from the evidence"


class Case(NamedTuple):
    statement: str
    evidence: str | None = None
    """None stands for the wiki's sources."""
    title: str = ""
    """Of the document that the evidence is from. It counts as evidence too."""


@dataclass(frozen=True)
class Verdict:
    supported: bool
    reason: str
    judge: str
    citations: list[Citation] = field(default_factory=list)
    """The wiki's quotes that it was judged against, where no evidence was given."""
    verdict: Literal["supported", "refuted", "unverified"] = "unverified"
    """`supported` is true only for the first."""
    statement: str = ""
    pending: str | None = None
    """It is "agent" while its `check` task waits. The reply to that task then has the verdict."""


@dataclass(frozen=True)
class _Attempt:
    """A statement against one choice of quotes, with the verdict so far."""

    text: str
    evidence: tuple[Evidence, ...]
    outcome: Outcome
    reason: str
    judge: str = RULES

    @property
    def quotes(self) -> tuple[Quote, ...]:
        return tuple(cited.quote for cited in self.evidence)

    @property
    def is_given(self) -> bool:
        return self.quotes[0].source.startswith(_GIVEN)


def check(vault: Vault, runner: TaskRunner, cases: Sequence[Case], *, rules_only: bool) -> list[Verdict]:
    for case in cases:
        check_lengths(**case._asdict())
    with reading(vault) as opened:
        view = view_hiding(opened.index, opened.hidden_sources | runner.withheld("check"))
        attempts = [_by_rules(view, case) for case in cases]
        if not rules_only and runner.has_model("check"):
            attempts = _by_language_model(runner, view, attempts)
        elif not rules_only:
            attempts = [_by_local_model(runner, for_case) for for_case in attempts]
        verdicts = [_verdict(runner, view, for_case) for for_case in attempts]
    return [replace(verdict, statement=case.statement) for case, verdict in zip(cases, verdicts, strict=True)]


def _ask_judge(runner: TaskRunner, view: View, attempts: list[_Attempt]) -> list[Ruling]:
    cases = [check_task.Case(attempt.text, attempt.quotes) for attempt in attempts]
    return runner.until_answered(lambda: judge_cases(runner, view, cases), work="check")


def _by_rules(view: View, case: Case) -> list[_Attempt]:
    """Return an attempt for each choice of quotes, the closest first."""
    if case.evidence is None:
        choices = _from_wiki(view, case.statement)
    else:
        source = Source(
            id=_GIVEN + case.title, origin="", slug="", metadata=Metadata(case.title), versions=()
        )
        view.add_temporary_source(source)
        quote = Quote(derive_id(case.title, case.evidence), source.id, "", case.evidence)
        choices = [(view.evidence(quote),)]
    attempts = []
    for evidence in choices:
        attempt = _Attempt(case.statement, evidence, *verdict_without_judge(case.statement, evidence))
        if attempt.outcome == "refuted" and not attempt.is_given and not _is_about_same_matter(attempt):
            attempt = replace(attempt, outcome="unverified")
        attempts.append(attempt)
    return attempts


def _from_wiki(view: View, text: str) -> list[tuple[Evidence, ...]]:
    found = tuple(view.evidence(hit.quote) for hit in search.search(view, text, _HITS))
    choices = [(cited,) for cited in found] + [found[:2], found[:3]]
    overlaps = {choice: _overlap(text, choice) for choice in choices if choice}
    close = [choice for choice, overlap in overlaps.items() if overlap >= _LEAST_OVERLAP]
    return sorted(close, key=lambda choice: (len(choice), -overlaps[choice]))


def _text_with_context(evidence: tuple[Evidence, ...]) -> str:
    texts: list[str] = []
    for cited in evidence:
        quote, source = cited.quote, cited.metadata
        texts += (quote.text, quote.before, *quote.headings, quote.place.speaker)
        texts += (source.title, source.label, *source.authors)
    return " ".join(texts)


def _overlap(text: str, evidence: tuple[Evidence, ...]) -> float:
    stems = rough_stems(text)
    if not stems:
        return 1.0
    return len(stems & rough_stems(_text_with_context(evidence))) / len(stems)


def _is_about_same_matter(attempt: _Attempt) -> bool:
    """A search also finds quotes on other things, whose figures refute nothing."""
    if len(attempt.evidence) > 1:
        return False
    statement = read(attempt.text)
    given = {word.stem for word in read(_text_with_context(attempt.evidence), statement.language).words}
    figures = [range(figure.start, figure.end) for figure in statement.numbers if figure.form != "embedded"]
    figures += [range(date.start, date.end) for date in statement.dates]
    words = []
    for word in statement.words:
        if word.is_content and not any(word.start in figure for figure in figures):
            words.append(word)
    lacking = [word for word in words if word.stem not in given]
    if any(word.text[0].isupper() for word in lacking):
        return False
    return len(words) - len(lacking) >= _SAME_MATTER * len(words)


def _by_language_model(
    runner: TaskRunner, view: View, attempts: list[list[_Attempt]]
) -> list[list[_Attempt]]:
    """Keep, for each statement, the attempts that the rules refuse and those that the judge has read."""
    kept = []
    asked = []
    for for_case in attempts:
        for_judge = [attempt for attempt in for_case if not _is_refused(attempt)]
        for_judge.sort(key=lambda attempt: attempt.outcome != "supported")
        asked += for_judge[:_MOST_JUDGED]
        kept.append([attempt for attempt in for_case if attempt not in for_judge[_MOST_JUDGED:]])
    rulings = dict(zip(asked, _ask_judge(runner, view, asked), strict=True))
    return [[_as_judged(attempt, rulings.get(attempt)) for attempt in for_case] for for_case in kept]


def _is_refused(attempt: _Attempt) -> bool:
    finding = examine(attempt.text, attempt.evidence)
    return finding is not None and finding.outcome == "refuse"


def _as_judged(attempt: _Attempt, ruling: Ruling | None) -> _Attempt:
    """Rejecting the wiki's quotes refutes nothing, since the search may have missed the right one."""
    if ruling is None or ruling.is_skipped or ruling.judge == RULES:
        return attempt
    if ruling.objection is None:
        return replace(attempt, outcome="supported", reason=_FOLLOWS, judge=ruling.judge)
    is_refuted = attempt.is_given or attempt.outcome == "refuted"
    outcome: Outcome = "refuted" if is_refuted else "unverified"
    return replace(attempt, outcome=outcome, reason=ruling.objection, judge=ruling.judge)


def _by_local_model(runner: TaskRunner, attempts: list[_Attempt]) -> list[_Attempt]:
    """The model reads one source at a time, or it would take an event from one and its year from another."""
    judge = local_judge()
    if judge is None or runner.report.has_notice(_NO_LOCAL_MODEL):
        return attempts
    if any(attempt.outcome == "supported" for attempt in attempts):
        return attempts
    candidates = []
    for attempt in attempts:
        if attempt.outcome == "unverified" and len({quote.source for quote in attempt.quotes}) == 1:
            candidates.append(attempt)
    try:
        for attempt in candidates[:_MOST_JUDGED]:
            if judge.confirms(attempt.text, attempt.evidence):
                return [replace(attempt, outcome="supported", reason=_FOLLOWS, judge=judge.name)]
    except WeightsUnavailableError as error:
        runner.report.add_notice(_NO_LOCAL_MODEL, str(error))
    return attempts


def _verdict(runner: TaskRunner, view: View, attempts: list[_Attempt]) -> Verdict:
    if not attempts:
        return Verdict(False, "no source in this wiki says anything like it", RULES)
    order = ("supported", "refuted", "unverified")
    best = min(attempts, key=lambda attempt: order.index(attempt.outcome))
    citations = [] if best.is_given else [cite(view, quote) for quote in best.quotes]
    reason = best.reason
    if best.outcome == "unverified":
        reason = ". ".join([reason, *runner.report.warnings])
    return Verdict(best.outcome == "supported", reason, best.judge, citations, best.outcome)
