"""Listing conflicts, and a person's decisions on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from citewiki.core.errors import CitewikiError
from citewiki.core.records.conflicts import PERSON, Answer, Conflict, State
from citewiki.core.records.documents import CodeSpans
from citewiki.core.records.sources import Quote
from citewiki.llm.runner import TaskRunner
from citewiki.operations.curate.decisions import by_id
from citewiki.operations.operation import Operation, StoredRequest
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.reconcile.groups import (
    choose_groups,
    close_pairs,
    oldest_first,
    quote_allowance,
    without_known_pairs,
)
from citewiki.pipeline.reconcile.verdicts import conflict_id
from citewiki.pipeline.transaction import open_transaction
from citewiki.store.history import log
from citewiki.store.queries import conflicts
from citewiki.store.queries.lookup import find_source
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.sentences import one_line


class UnknownConflictError(CitewikiError):
    code = "not-found"

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no conflict '{name}'. `citewiki conflicts` lists their ids.")


class NotASideError(CitewikiError):
    code = "not-a-side"

    def __init__(self, origin: str, conflict: "ConflictInfo") -> None:
        origins = ", ".join(dict.fromkeys(side.origin for side in conflict.sides))
        super().__init__(f"{origin} has no side in conflict {conflict.id}. Keep one of these: {origins}")


class SeveralAnswersError(CitewikiError):
    code = "not-a-side"

    def __init__(self, origin: str, answers: list[Answer]) -> None:
        ids = " or ".join(answer.id for answer in answers)
        super().__init__(f"{origin} gives more than one answer. Keep one of them by its id: {ids}")


@dataclass(frozen=True)
class SideInfo:
    source: str
    origin: str
    quote: str
    title: str
    date: str
    standing: str
    location: str
    """The block in text/ that holds the quote: `text/name.md#^id`."""
    holds: bool
    code: CodeSpans = ()
    """The start and the end of each piece of inline code in `quote`."""


@dataclass(frozen=True)
class AnswerInfo:
    id: str
    sides: list[SideInfo]
    """The quotes that give this answer."""
    holds: bool


@dataclass(frozen=True)
class ConflictInfo:
    id: str
    state: str
    """A conflict's state, or "candidate" for a group in which none was found."""
    question: str
    sides: list[SideInfo]
    """The quotes of all answers, oldest first."""
    note: str = ""
    by: str = ""
    answers: list[AnswerInfo] = field(default_factory=list)


def list_conflicts(view: View, *, candidates: bool) -> list[ConflictInfo]:
    known = conflicts.find_all(view)
    return [*(_info(view, conflict) for conflict in known), *(_undecided(view, known) if candidates else ())]


@dataclass(frozen=True)
class DecideConflict(Operation):
    stored_as = "conflict"

    kind: Literal["settle", "dismiss"]
    conflict: str
    keep: str | None = None
    """It names the answer that holds: by a source that gives it, or by its id."""
    note: str = ""

    @classmethod
    def from_stored(cls, requests: Sequence[StoredRequest]) -> Self:
        return cls(*requests[0].arguments())

    def run_again(self, context: RunContext, runner: TaskRunner) -> Outcome:
        self.run(context)
        return Outcome()

    def run(self, context: RunContext) -> ConflictInfo:
        state: State = "settled" if self.kind == "settle" else "dismissed"
        note = one_line(self.note)
        with open_transaction(context) as transaction:
            # The conflict in the user's view may lack quotes that the record has.
            seen = _find(transaction.users_view(), self.conflict)
            holds = (
                _answer_of(transaction.vault, transaction.users_view(), seen, self.keep).id
                if self.keep
                else ""
            )
            stored = conflicts.stored(transaction.index, seen.id) or seen
            transaction.put_conflict(replace(stored, state=state, holds=holds, by=PERSON, note=note))
            info = _info(
                transaction.users_view(),
                replace(seen, state=state, holds=holds, by=PERSON, note=note),
            )
            saw = (*seen.saw, *(side.source for side in seen.sides))
            arguments = [self.kind, seen.id, holds or None, note]
            request = self.command_request(context.vault.actor, arguments, title=seen.question, saw=saw)
            entry = log.entry(self.kind, seen.question, _log_details(info))
            render_and_commit(transaction, self.kind, seen.question, entry, requests=[request])
        return info


def _log_details(conflict: ConflictInfo) -> list[str]:
    titles = dict.fromkeys(side.title for side in conflict.sides)
    details = [f"Between {', '.join(titles)}."]
    details += dict.fromkeys(f"{side.title} holds." for side in conflict.sides if side.holds)
    if conflict.note:
        details.append(conflict.note)
    return details


def _undecided(view: View, known: list[Conflict]) -> list[ConflictInfo]:
    """The other groups that one ingest of all sources would make."""
    sources = [source.id for source in view.sources()]
    room = max(quote_allowance(view, sources), 2) - sum(len(conflict.sides) for conflict in known)
    groups = choose_groups(without_known_pairs(close_pairs(view, sources, {}), known), room).groups
    return [
        ConflictInfo(
            conflict_id(tuple(group)), "candidate", "", [_side(view, q) for q in oldest_first(view, group)]
        )
        for group in groups
    ]


def _find(view: View, name: str) -> Conflict:
    if found := by_id(conflicts.find_all(view), name):
        return found
    raise UnknownConflictError(name)


def _answer_of(vault: Vault, view: View, conflict: Conflict, name: str) -> Answer:
    """Return the answer that has this id, or the one that this source gives."""
    for answer in conflict.answers:
        if answer.id == name:
            return answer
    source = find_source(vault, view, name)
    given = [
        answer for answer in conflict.answers if any(quote.source == source.id for quote in answer.quotes)
    ]
    if not given:
        raise NotASideError(source.origin, _info(view, conflict))
    if len(given) > 1:
        raise SeveralAnswersError(source.origin, given)
    return given[0]


def _info(view: View, conflict: Conflict) -> ConflictInfo:
    answers = []
    sides = {}
    for answer in conflict.answers:
        holds = answer.id == conflict.holds
        for quote in answer.quotes:
            sides[quote] = _side(view, quote, holds=holds)
        answers.append(AnswerInfo(answer.id, [sides[quote] for quote in answer.quotes], holds))
    by_age = [sides[quote] for quote in oldest_first(view, sides)]
    return ConflictInfo(
        conflict.id, conflict.state, conflict.question, by_age, conflict.note, conflict.by, answers
    )


def _side(view: View, quote: Quote, *, holds: bool = False) -> SideInfo:
    source, successors = view.source(quote.source), view.evidence(quote).replaced_by
    about = source.metadata
    standing = f"Superseded by {', '.join(successors)}" if successors else about.standing
    location = f"{source.text_path}#^{quote.block}"
    return SideInfo(
        source.id,
        source.origin,
        quote.text,
        about.short_title,
        about.date,
        standing,
        location,
        holds,
        quote.code,
    )
