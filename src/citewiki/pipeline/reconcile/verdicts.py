"""A model's or a rule's finding as a conflict. Code checks its words and its state."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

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


def verdict(transaction: Transaction, hearing: GroupResult, found: FoundConflict) -> Conflict:
    """Return the conflict that a `reconcile` reply describes."""
    numbered = dict(enumerate(hearing.quotes, 1))
    if found.answers:
        groups = [[numbered[number] for number in answer] for answer in found.answers]
    else:
        sides = [numbered[number] for number in sorted(set(found.sides or numbered))]
        groups = group_by_rules(transaction.view, sides)
    if hearing.by == builtin.NAME:
        sources = {quote.source for group in groups for quote in group}
        return proposed(
            transaction.view, found.question, groups, hearing.by, tuple(sorted(sources)), "possible"
        )
    return checked(
        transaction,
        proposed(transaction.view, found.question, groups, hearing.by, hearing.saw, found.state),
        holder=numbered.get(found.holds or 0),
        note=found.note,
        grounds=found.grounds,
        shown=[*hearing.sections.values(), *map(with_context, hearing.quotes)],
    )


def proposed(
    view: View,
    question: str,
    groups: Iterable[Sequence[Quote]],
    by: str,
    saw: tuple[str, ...],
    state: State,
) -> Conflict:
    """Return a conflict with one answer for each group of quotes."""
    conflict = Conflict("", state, question, as_answers(view, groups), by, saw)
    return replace(conflict, id=conflict_id(conflict.sides))


def checked(
    transaction: Transaction,
    conflict: Conflict,
    *,
    holder: Quote | None,
    note: str,
    grounds: str,
    shown: Sequence[str],
) -> Conflict:
    """Return a model's conflict with only the wording and the verdict that its evidence supports."""
    if not conflict.is_disagreement:
        return conflict
    for answer in conflict.answers:
        if holder and conflicts.is_among(holder, answer.quotes):
            conflict = replace(conflict, holds=answer.id)
    state = _supported_state(transaction.view, conflict, grounds, shown)
    return replace(
        conflict,
        state=state,
        question=_supported_text(transaction, conflict, conflict.question, is_question=True)
        or NEUTRAL_QUESTION,
        holds="" if state in UNDECIDED else conflict.holds,
        note=_supported_text(transaction, conflict, note, is_question=False)
        if state == conflict.state
        else "",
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
    forerunners = set()
    for quote in conflict.holding.quotes:
        forerunners |= {source.id for source in view.predecessors(quote.source)}
    supersedes = any(side.source in forerunners for side in conflict.sides)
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
