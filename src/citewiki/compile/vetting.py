"""The gate: first the rules, then a judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citewiki import gate
from citewiki.builtin.judge import Case, local_judge
from citewiki.compile.desk import Desk
from citewiki.compile.material import Material, given, section_around
from citewiki.encoders import WeightsUnavailableError
from citewiki.records.pages import StatementKind
from citewiki.records.replies import CheckReply
from citewiki.records.sources import Quote
from citewiki.records.tasks import Task
from citewiki.schema import Schema
from citewiki.schema.instructions import instructions
from citewiki.store.view import View
from citewiki.text.sentences import join_sentences, shorten

RULES = "rules"
_TASK_CHARACTERS, _TASK_STATEMENTS = 20_000, 60
_LONGEST_SECTION = 8_000
_NO_JUDGE = "No judge saw these statements, only the gate's rules"


@dataclass(frozen=True)
class Draft:
    text: str
    quotes: tuple[Quote, ...]
    kind: StatementKind = "fact"
    label: str = ""
    """A table's row and column, or a date: part of what the statement says."""
    known: tuple[str, ...] = ()
    saw: tuple[str, ...] = ()

    @property
    def full_text(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


@dataclass(frozen=True)
class Ruling:
    objection: str | None
    judge: str


def vet(desk: Desk, view: View, drafts: Sequence[Draft], *, rules_only: bool = False) -> list[Ruling]:
    rulings = [Ruling(by_rules(view, draft), RULES) for draft in drafts]
    passed = [] if rules_only else [n for n, ruling in enumerate(rulings) if ruling.objection is None]
    batches = list(_batches(passed, drafts))
    judged = desk.each(lambda batch: _judge(desk, view, [drafts[n] for n in batch]), batches)
    for batch, own in zip(batches, judged, strict=True):
        for number, ruling in zip(batch, own, strict=True):
            rulings[number] = ruling
    return rulings


def by_rules(view: View, draft: Draft) -> str | None:
    evidence = [view.evidence(quote) for quote in draft.quotes]
    return gate.objection(draft.text, evidence, kind=draft.kind, known=draft.known)


def _batches(numbers: list[int], drafts: Sequence[Draft]) -> Iterator[list[int]]:
    """Many pages share a task, so that its instructions are paid for less often."""
    batch: list[int] = []
    size = 0
    for number in numbers:
        if size > _TASK_CHARACTERS or len(batch) == _TASK_STATEMENTS:
            yield batch
            batch, size = [], 0
        batch.append(number)
        size += len(drafts[number].text) + sum(len(quote.text) for quote in drafts[number].quotes)
    if batch:
        yield batch


def _judge(desk: Desk, view: View, drafts: list[Draft]) -> list[Ruling]:
    if desk.has_model("check") and not (answer := desk.ask(_task(view, drafts))).is_builtin:
        verdicts = {verdict.id: verdict for verdict in answer.content.verdicts}
        objections = (
            "the judge gave no verdict"
            if (verdict := verdicts.get(f"s{number}")) is None
            else (None if verdict.supported else verdict.reason or "the judge found it unsupported")
            for number in range(1, len(drafts) + 1)
        )
        return [Ruling(objection, answer.by) for objection in objections]
    return [_judge_locally(desk, view, draft) for draft in drafts]


def _judge_locally(desk: Desk, view: View, draft: Draft) -> Ruling:
    judge = local_judge()
    if judge is None:
        desk.notices.setdefault(_NO_JUDGE, "choose a model, or install the extra `local`")
    if judge is None or _NO_JUDGE in desk.notices:
        return Ruling(None, RULES)
    if draft not in desk.judged:
        desk.report("Judging", len(desk.judged))
        case = Case(draft.full_text, [view.evidence(quote) for quote in draft.quotes], draft.kind)
        try:
            desk.judged[draft] = judge.objections([case])[0]
        except WeightsUnavailableError as error:
            desk.notices[_NO_JUDGE] = str(error)
            return Ruling(None, RULES)
    return Ruling(desk.judged[draft], judge.name)


def _task(view: View, drafts: list[Draft]) -> Task[CheckReply]:
    material = Material(view, (quote for draft in drafts for quote in draft.quotes))
    statements = [
        given(
            {
                "id": f"s{number}",
                "text": draft.full_text,
                "claims": [quote.id for quote in draft.quotes],
                "kind": "" if draft.kind == "fact" else draft.kind,
                "section_text": _sections(view, draft) if draft.kind == "gap" else "",
            }
        )
        for number, draft in enumerate(drafts, 1)
    ]
    saw = material.saw.union(*(draft.saw for draft in drafts))
    task_input = material.as_input() | {"statements": statements}
    return Task("check", instructions("check", Schema()), task_input, CheckReply, tuple(sorted(saw)))


def _sections(view: View, draft: Draft) -> list[str]:
    """A gap is judged against the whole of each section that it cites."""
    cited = {(quote.source, quote.headings): quote for quote in draft.quotes}
    texts = (join_sentences([own.text for own in section_around(view, quote)]) for quote in cited.values())
    return [shorten(text, _LONGEST_SECTION) for text in texts]
