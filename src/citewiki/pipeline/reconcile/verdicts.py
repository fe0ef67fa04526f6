"""Turning the finding of a model or a rule into a conflict, whose words and state are checked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from citewiki.core.records.conflicts import UNDECIDED, Conflict, State
from citewiki.core.records.ids import derive_id
from citewiki.core.records.sources import Quote
from citewiki.grounding import rules
from citewiki.grounding.reading.passage import read
from citewiki.grounding.reading.words import letters
from citewiki.llm.backends import builtin
from citewiki.pipeline.reconcile.answers import as_answers, group_by_rules
from citewiki.pipeline.reconcile.reply import FoundConflict
from citewiki.pipeline.reconcile.task import GroupResult
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.transaction_report import LeftOut
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.sentences import one_line

NEUTRAL_QUESTION = "Which of these holds?"


def conflict_from_reply(transaction: Transaction, result: GroupResult, reported: FoundConflict) -> Conflict:
    """Return the conflict that a `reconcile` reply describes. One from `builtin` is only possible."""
    view = transaction.view
    quotes_by_number = dict(enumerate(result.quotes, 1))
    groups = []
    for numbers in reported.answers:
        groups.append([quotes_by_number[number] for number in numbers])
    if not groups:
        side_numbers = sorted(set(reported.sides or quotes_by_number))
        groups = group_by_rules(view, [quotes_by_number[number] for number in side_numbers])
    if result.by == builtin.NAME:
        source_ids = {quote.source for quote in chain.from_iterable(groups)}
        saw = tuple(sorted(source_ids))
        return new_conflict(view, reported.question, groups, by=result.by, saw=saw, state="possible")
    conflict = new_conflict(
        view, reported.question, groups, by=result.by, saw=result.saw, state=reported.state
    )
    return with_supported_verdict(
        transaction,
        conflict,
        holding_quote=quotes_by_number.get(reported.holds or 0),
        note=reported.note,
        grounds=reported.grounds,
        shown=[*result.sections.values(), *map(with_context, result.quotes)],
    )


def new_conflict(
    view: View,
    question: str,
    groups: Iterable[Sequence[Quote]],
    *,
    by: str,
    saw: tuple[str, ...],
    state: State,
) -> Conflict:
    """Return a conflict with one answer for each group of quotes."""
    conflict = Conflict(
        id="", state=state, question=question, answers=as_answers(view, groups), by=by, saw=saw
    )
    return replace(conflict, id=conflict_id(conflict.sides))


def with_supported_verdict(
    transaction: Transaction,
    conflict: Conflict,
    *,
    holding_quote: Quote | None,
    note: str,
    grounds: str,
    shown: Sequence[str],
) -> Conflict:
    """Return a model's conflict with only the wording and the verdict that its evidence supports.

    `shown` is the text that the model saw, and `grounds` are the words in it that it gave for its verdict.
    """
    if not conflict.is_disagreement:
        return conflict
    for answer in conflict.answers:
        if holding_quote and conflicts.is_among(holding_quote, answer.quotes):
            conflict = replace(conflict, holds=answer.id)
    state = _supported_state(transaction.view, conflict, grounds, shown)
    question = _supported_text(transaction, conflict, conflict.question, is_question=True)
    supported_note = ""
    if state == conflict.state:
        supported_note = _supported_text(transaction, conflict, note, is_question=False)
    return replace(
        conflict,
        state=state,
        question=question or NEUTRAL_QUESTION,
        holds="" if state in UNDECIDED else conflict.holds,
        note=supported_note,
    )


def conflict_id(sides: Iterable[Quote], *more: str) -> str:
    return derive_id(*sorted(side.id for side in sides), *more)


def with_context(quote: Quote) -> str:
    return f"{quote.before} {quote.text}"


def _supported_state(view: View, conflict: Conflict, grounds: str, shown: Sequence[str]) -> State:
    """A date alone never makes an answer `replaced`: its sources must be outdated, or one must say so."""
    if conflict.state in ("open", "possible", "qualified"):
        return conflict.state
    if conflict.holding is None:
        return "open"
    if conflict.state != "replaced" or _is_stated(grounds, shown):
        return conflict.state
    if any(conflicts.is_in_force(view, answer) for answer in conflict.losing):
        return "open"
    predecessor_ids = set()
    for quote in conflict.holding.quotes:
        predecessor_ids |= {source.id for source in view.predecessors(quote.source)}
    supersedes = any(side.source in predecessor_ids for side in conflict.sides)
    return "replaced" if supersedes or conflicts.is_in_force(view, conflict.holding) else "open"


def _is_stated(grounds: str, shown: Sequence[str]) -> bool:
    """Return whether the words stand in what the model was shown, and are more than a date."""
    passage = read(grounds)
    for word in passage.words:
        if word.is_content and word.text.isalpha() and not passage.in_date(word.start):
            return any(letters(grounds) in letters(text) for text in shown)
    return False


def _supported_text(transaction: Transaction, conflict: Conflict, text: str, *, is_question: bool) -> str:
    """No judge reads a question or a note, so any doubt of the rules leaves it out."""
    text = one_line(text)
    if not text:
        return ""
    evidence = tuple(transaction.view.evidence(side) for side in conflict.sides)
    finding = rules.examine(text, evidence, kind="heading" if is_question else "inference")
    if finding is None:
        return text
    page = transaction.view.source(conflict.sides[-1].source).page_path
    transaction.report.left_out.append(LeftOut(page, text, finding.reason))
    return ""
