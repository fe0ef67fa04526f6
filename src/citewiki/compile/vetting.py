"""The gate: first the rules, then a judge."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from citewiki.compile.desk import Desk
from citewiki.compile.material import Material, given, in_reading_order, section_around
from citewiki.grounding import rules
from citewiki.records.pages import StatementKind
from citewiki.records.replies import CheckReply
from citewiki.records.sources import Quote
from citewiki.records.tasks import Task
from citewiki.schema import Schema
from citewiki.schema.instructions import instructions
from citewiki.store.view import View
from citewiki.text.frequency import name_zipf
from citewiki.text.names import rough_stems
from citewiki.text.sentences import join_sentences, shorten

RULES = "rules"
_TASK_CHARACTERS, _TASK_STATEMENTS = 30_000, 80
_PLAIN_WORD = 3.5
"""In a Title Case heading, a word this common is taken for no name."""
_LONGEST_SECTION = 8_000
_NO_JUDGE = "No judge saw these statements, only the gate's rules"

# Planning starts anew after each round of replies, and meets the same statements again.
_objection = lru_cache(maxsize=20_000)(rules.objection)


@dataclass(frozen=True)
class Draft:
    text: str
    quotes: tuple[Quote, ...]
    kind: StatementKind = "fact"
    label: str = ""
    """A table's row and column, or a date: part of what the statement says."""
    known: tuple[str, ...] = ()
    saw: tuple[str, ...] = ()
    is_attributed: bool = False
    """Its paragraph has named the source already, or its place on the page does."""
    follows: str = ""
    """The sentence before it, where it opens with a word that points back."""

    @property
    def case(self) -> tuple[str, str, tuple[Quote, ...]]:
        """All that a judge sees. Equal cases on several pages are judged once."""
        return self.full_text, self.kind, self.quotes

    @property
    def full_text(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


@dataclass(frozen=True)
class Ruling:
    objection: str | None
    judge: str


def vet(desk: Desk, view: View, drafts: Sequence[Draft], *, rules_only: bool = False) -> list[Ruling]:
    objections = [by_rules(view, draft) for draft in drafts]
    passed = {
        own.case: own for own, reason in zip(drafts, objections, strict=True) if not (reason or rules_only)
    }
    batches = list(_batches(view, list(passed.values())))
    judged = desk.each(lambda batch: _judge(desk, view, batch), batches)
    rulings = dict(zip((draft.case for draft in chain(*batches)), chain(*judged), strict=True))
    return [
        Ruling(reason, RULES) if reason or rules_only else rulings[draft.case]
        for draft, reason in zip(drafts, objections, strict=True)
    ]


def by_rules(view: View, draft: Draft) -> str | None:
    evidence = [view.evidence(quote) for quote in draft.quotes]
    # One quote gives nothing to compute from, so the word "inference" must not excuse a number.
    is_lone = draft.kind == "inference" and len(evidence) == 1
    kind, is_attributed = "fact" if is_lone else draft.kind, draft.is_attributed or is_lone
    return _objection(draft.text, tuple(evidence), kind=kind, known=draft.known, is_attributed=is_attributed)


def label_objection(
    view: View, label: str, quotes: Iterable[Quote], known: tuple[str, ...] = ()
) -> str | None:
    """A heading or a label is on the page too, so it may invent no name or number."""
    words = label.split()
    if all(not word[0].islower() for word in words if len(word) > 3):
        label = " ".join(word.lower() if name_zipf(word.lower()) > _PLAIN_WORD else word for word in words)
    return (
        by_rules(view, Draft(label, tuple(quotes), "question", known=known))
        if any(map(str.isalnum, label))
        else None
    )


def _batches(view: View, drafts: list[Draft]) -> Iterator[list[Draft]]:
    """Pages share a task, in the order of their quotes, so that each quote is mostly paid for once."""
    quotes = in_reading_order(view, (quote for draft in drafts for quote in draft.quotes))
    position = {quote.id: number for number, quote in enumerate(quotes)}
    batch: list[Draft] = []
    size = 0
    for draft in sorted(drafts, key=lambda draft: max(position[quote.id] for quote in draft.quotes)):
        if size > _TASK_CHARACTERS or len(batch) == _TASK_STATEMENTS:
            yield batch
            batch, size = [], 0
        batch.append(draft)
        size += len(draft.text) + sum(len(quote.text) for quote in draft.quotes)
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
    desk.notices.setdefault(_NO_JUDGE, "choose a model")
    return [Ruling(None, RULES) for _ in drafts]


def _task(view: View, drafts: list[Draft]) -> Task[CheckReply]:
    material = Material(view, in_reading_order(view, (quote for draft in drafts for quote in draft.quotes)))
    statements = [
        given(
            {
                "id": f"s{number}",
                "text": draft.full_text,
                "follows": draft.follows,
                "claims": [quote.id for quote in draft.quotes],
                "kind": "" if draft.kind == "fact" else draft.kind,
                "section_text": _sections(view, draft) if draft.kind == "gap" else "",
            }
        )
        for number, draft in enumerate(drafts, 1)
    ]
    saw = material.saw.union(*(draft.saw for draft in drafts))
    task_input = material.as_input(alone=_self_contained(drafts)) | {"statements": statements}
    return Task("check", instructions("check", Schema()), task_input, CheckReply, tuple(sorted(saw)))


def _self_contained(drafts: list[Draft]) -> set[str]:
    """The quotes whose preceding sentence gives none of their statements a word."""
    leaning = set()
    for draft in drafts:
        unmet = rough_stems(draft.full_text).difference(*(rough_stems(quote.text) for quote in draft.quotes))
        leaning |= {
            quote.id
            for quote in draft.quotes
            if quote.kind != "paragraph" or unmet & rough_stems(quote.before)
        }
        # Words cannot tell what a translation or a free paraphrase leans on.
        if len(unmet) > len(rough_stems(draft.full_text)) / 2:
            leaning |= {quote.id for quote in draft.quotes}
    return {quote.id for draft in drafts for quote in draft.quotes} - leaning


def _sections(view: View, draft: Draft) -> list[str]:
    """A gap is judged against the whole of each section that it cites."""
    cited = {(quote.source, quote.headings): quote for quote in draft.quotes}
    texts = (join_sentences([own.text for own in section_around(view, quote)]) for quote in cited.values())
    return [shorten(text, _LONGEST_SECTION) for text in texts]
