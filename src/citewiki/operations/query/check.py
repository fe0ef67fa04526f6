"""`check` puts a user's statement through the gate, against given evidence or the wiki's sources."""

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

_GIVEN_PREFIX = "given:"
"""Starts the id of the temporary source that holds a user's own evidence."""
_HITS = 8
_MAX_JUDGED = 3
"""How many choices of quotes from the wiki a model reads for one statement."""
_MIN_OVERLAP = 0.5
"""The share of a statement's longer words that quotes from the wiki must hold to count as evidence."""
_MIN_OVERLAP_TO_REFUTE = 0.7
"""The share of its words, figures aside, that a quote from the wiki must hold to refute it."""
_NO_LOCAL_MODEL = "The local model was not asked"
_FOLLOWS = "it follows from the evidence"


class Case(NamedTuple):
    """A statement to check."""

    statement: str
    evidence: str | None = None
    """None stands for the wiki's sources."""
    title: str = ""
    """The title of the document that the evidence is from. It counts as evidence too."""


@dataclass(frozen=True)
class Verdict:
    """The result of checking one statement."""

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
class _Assessment:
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
        """Whether the evidence is the user's own, and not the wiki's."""
        return self.quotes[0].source.startswith(_GIVEN_PREFIX)


def check(vault: Vault, runner: TaskRunner, cases: Sequence[Case], *, rules_only: bool) -> list[Verdict]:
    """Apply the rules to each case, and then ask a language model or else the local model."""
    for case in cases:
        check_lengths(**case._asdict())
    with reading(vault) as users_view:
        view = view_hiding(users_view.index, users_view.hidden_sources | runner.local_only_sources("check"))
        per_case = [_assess_by_rules(view, case) for case in cases]
        if not rules_only and runner.has_model("check"):
            per_case = _ask_language_model(runner, view, per_case)
        elif not rules_only:
            per_case = [_ask_local_model(runner, assessments) for assessments in per_case]
        verdicts = []
        for case, assessments in zip(cases, per_case, strict=True):
            verdicts.append(_best_verdict(runner, view, case, assessments))
    return verdicts


def _assess_by_rules(view: View, case: Case) -> list[_Assessment]:
    """Return an assessment for each choice of quotes, the closest first."""
    if case.evidence is None:
        choices = _search_for_evidence(view, case.statement)
    else:
        choices = [(_given_evidence(view, case.evidence, title=case.title),)]
    assessments = []
    for evidence in choices:
        outcome, reason = verdict_without_judge(case.statement, evidence)
        assessment = _Assessment(text=case.statement, evidence=evidence, outcome=outcome, reason=reason)
        if outcome == "refuted" and not assessment.is_given and not _has_same_topic(assessment):
            assessment = replace(assessment, outcome="unverified")
        assessments.append(assessment)
    return assessments


def _given_evidence(view: View, text: str, *, title: str) -> Evidence:
    """Make a user's text a quote of a source that exists only in this view."""
    source = Source(id=_GIVEN_PREFIX + title, origin="", slug="", metadata=Metadata(title), versions=())
    view.add_temporary_source(source)
    return view.evidence(Quote(id=derive_id(title, text), source=source.id, block="", text=text))


def _search_for_evidence(view: View, text: str) -> list[tuple[Evidence, ...]]:
    """Return each close hit alone, and then the best two and the best three together."""
    hits = tuple(view.evidence(hit.quote) for hit in search.search(view, text, _HITS))
    choices = [(evidence,) for evidence in hits] + [hits[:2], hits[:3]]
    overlaps = {choice: _overlap(text, choice) for choice in choices if choice}
    close_choices = [choice for choice, overlap in overlaps.items() if overlap >= _MIN_OVERLAP]
    return sorted(close_choices, key=lambda choice: (len(choice), -overlaps[choice]))


def _text_with_context(evidence: tuple[Evidence, ...]) -> str:
    texts: list[str] = []
    for cited in evidence:
        quote = cited.quote
        metadata = cited.metadata
        texts += (quote.text, quote.before, *quote.headings, quote.place.speaker)
        texts += (metadata.title, metadata.label, *metadata.authors)
    return " ".join(texts)


def _overlap(text: str, evidence: tuple[Evidence, ...]) -> float:
    """Return the share of the text's words that the evidence holds, with its context."""
    stems = rough_stems(text)
    if not stems:
        return 1.0
    return len(stems & rough_stems(_text_with_context(evidence))) / len(stems)


def _has_same_topic(assessment: _Assessment) -> bool:
    """Return whether one quote holds the statement's names, and most of its words apart from figures.

    A search also finds quotes on other things, whose figures refute nothing.
    """
    if len(assessment.evidence) > 1:
        return False
    statement = read(assessment.text)
    given = {word.stem for word in read(_text_with_context(assessment.evidence), statement.language).words}
    figures = [range(figure.start, figure.end) for figure in statement.numbers if figure.form != "embedded"]
    figures += [range(date.start, date.end) for date in statement.dates]
    words = []
    for word in statement.words:
        if word.is_content and not any(word.start in figure for figure in figures):
            words.append(word)
    lacking = [word for word in words if word.stem not in given]
    if any(word.text[0].isupper() for word in lacking):
        return False
    return len(words) - len(lacking) >= _MIN_OVERLAP_TO_REFUTE * len(words)


def _ask_language_model(
    runner: TaskRunner, view: View, per_case: list[list[_Assessment]]
) -> list[list[_Assessment]]:
    """Keep, for each statement, the assessments that the rules refuse and those that the judge has read."""
    kept_per_case = []
    asked = []
    for assessments in per_case:
        candidates = [assessment for assessment in assessments if not _is_refused(assessment)]
        candidates.sort(key=lambda assessment: assessment.outcome != "supported")
        asked += candidates[:_MAX_JUDGED]
        unread = candidates[_MAX_JUDGED:]
        kept_per_case.append([assessment for assessment in assessments if assessment not in unread])
    judge_input = [check_task.Case(assessment.text, assessment.quotes) for assessment in asked]
    replies = runner.until_answered(lambda: judge_cases(runner, view, judge_input), work="check")
    rulings = dict(zip(asked, replies, strict=True))
    judged_per_case = []
    for assessments in kept_per_case:
        judged_per_case.append(
            [_with_ruling(assessment, rulings.get(assessment)) for assessment in assessments]
        )
    return judged_per_case


def _is_refused(assessment: _Assessment) -> bool:
    finding = examine(assessment.text, assessment.evidence)
    return finding is not None and finding.outcome == "refuse"


def _with_ruling(assessment: _Assessment, ruling: Ruling | None) -> _Assessment:
    """Apply the judge's ruling.

    A rejection of the wiki's quotes refutes nothing, since the search may have missed the right one.
    """
    if ruling is None or ruling.is_skipped or ruling.judge == RULES:
        return assessment
    if ruling.objection is None:
        return replace(assessment, outcome="supported", reason=_FOLLOWS, judge=ruling.judge)
    is_refuted = assessment.is_given or assessment.outcome == "refuted"
    outcome: Outcome = "refuted" if is_refuted else "unverified"
    return replace(assessment, outcome=outcome, reason=ruling.objection, judge=ruling.judge)


def _ask_local_model(runner: TaskRunner, assessments: list[_Assessment]) -> list[_Assessment]:
    """Let the local model confirm what the rules left unverified.

    It reads one source at a time, or it would take an event from one and its year from another.
    """
    judge = local_judge()
    if judge is None or runner.report.has_notice(_NO_LOCAL_MODEL):
        return assessments
    if any(assessment.outcome == "supported" for assessment in assessments):
        return assessments
    candidates = []
    for assessment in assessments:
        if assessment.outcome == "unverified" and len({quote.source for quote in assessment.quotes}) == 1:
            candidates.append(assessment)
    try:
        for assessment in candidates[:_MAX_JUDGED]:
            if judge.confirms(assessment.text, assessment.evidence):
                return [replace(assessment, outcome="supported", reason=_FOLLOWS, judge=judge.name)]
    except WeightsUnavailableError as error:
        runner.report.add_notice(_NO_LOCAL_MODEL, str(error))
    return assessments


def _best_verdict(runner: TaskRunner, view: View, case: Case, assessments: list[_Assessment]) -> Verdict:
    if not assessments:
        reason = "no source in this wiki says anything like it"
        return Verdict(supported=False, reason=reason, judge=RULES, statement=case.statement)
    order = ("supported", "refuted", "unverified")
    best = min(assessments, key=lambda assessment: order.index(assessment.outcome))
    reason = best.reason
    if best.outcome == "unverified":
        reason = ". ".join([reason, *runner.report.warnings])
    return Verdict(
        supported=best.outcome == "supported",
        reason=reason,
        judge=best.judge,
        citations=[] if best.is_given else [cite(view, quote) for quote in best.quotes],
        verdict=best.outcome,
        statement=case.statement,
    )
