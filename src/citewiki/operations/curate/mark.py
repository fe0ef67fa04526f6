"""`mark`: a source is superseded or less trusted, though it does not say so itself."""

from collections.abc import Iterable
from dataclasses import replace

from citewiki.core.records.decisions import (
    Decision,
    Distrust,
    SourceMark,
    Supersession,
)
from citewiki.llm.backends import builtin
from citewiki.llm.runner import keyless_runner
from citewiki.operations.curate.decisions import CannotDecideError, Step, clean_argument, new_decision
from citewiki.pipeline.reconcile.run import reconcile
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts
from citewiki.store.queries.lookup import find_source
from citewiki.store.view import View

_LONGEST_LABEL = 30


def mark(
    transaction: Transaction, name: str, standing: str | None, by: str | None, label: str, note: str
) -> Step:
    if standing is None:
        return _lift(transaction, name)
    if standing == "superseded" and not label:
        return _supersede(transaction, name, by, note)
    if standing == "less-trusted" and not by:
        return _distrust(transaction, name, label, note)
    raise CannotDecideError(
        'A source is marked "superseded", perhaps by another, or "less-trusted" with a label.'
    )


def _supersede(transaction: Transaction, name: str, by: str | None, note: str) -> Step:
    view = transaction.users_view()
    old = find_source(transaction.vault, view, name)
    new = [find_source(transaction.vault, view, by)] if by else []
    if new and old.id in _line_from(view, new[0].id):
        raise CannotDecideError(
            f"{new[0].origin} cannot supersede {old.origin}: it is that source, or is superseded by it."
        )
    supersession = Supersession(source=old.id, successor=new[0].id if new else "")
    saw = [source.id for source in (old, *new)]
    summary = f"{old.origin} is superseded" + "".join(f" by {own.origin}" for own in new)
    decision = new_decision(transaction.vault, supersession, summary=summary, note=note, saw=saw)
    transaction.put_decision(decision)
    follow_successions(transaction, [decision])
    return Step(decision, old.id)


def _distrust(transaction: Transaction, name: str, label: str, note: str) -> Step:
    source, label = (
        find_source(transaction.vault, transaction.users_view(), name),
        clean_argument(label),
    )
    if len(label) > _LONGEST_LABEL:
        raise CannotDecideError(
            f"A label has up to {_LONGEST_LABEL} characters. Give your reasons with --note."
        )
    distrust = Distrust(source=source.id, label=label)
    summary = f"{source.origin} is {distrust.standing}"
    decision = new_decision(transaction.vault, distrust, summary=summary, note=note, saw=[source.id])
    transaction.put_decision(decision)
    return Step(decision, source.id)


def _lift(transaction: Transaction, name: str) -> Step:
    view = transaction.users_view()
    source = find_source(transaction.vault, view, name)
    marks: list[SourceMark] = []
    for kind in (Supersession, Distrust):
        marks += [mark for mark in view.decisions(kind, about=[source.id]) if mark.source == source.id]
    if not marks:
        raise CannotDecideError(
            f"{source.origin} has no mark. What a source says of itself cannot be lifted."
        )
    for own in marks:
        transaction.drop_decision(own)
    follow_successions(transaction, marks)
    return Step(marks[0], source.id, f"No longer so: {'; '.join(own.summary for own in marks)}")


def follow_successions(transaction: Transaction, marks: Iterable[Decision]) -> None:
    """Conflicts between a source and its successor, once the mark is made or lifted."""
    for mark in marks:
        if not isinstance(mark, Supersession) or not mark.successor:
            continue
        old = mark.source
        new = mark.successor
        if new not in {source.id for source in transaction.view.successors(old)}:
            _forget_succession(transaction, old, new)
        if transaction.view.find_source(new):
            guess_conflicts(transaction, [old, new])


def guess_conflicts(transaction: Transaction, sources: list[str]) -> None:
    """`builtin` adds no guesses to what a model has read and judged."""
    if all(transaction.source_record(own).reading.by == builtin.NAME for own in sources):
        reconcile(transaction, keyless_runner(transaction.vault), sources)


def _forget_succession(transaction: Transaction, old: str, new: str) -> None:
    """Undo what may have rested on a mark that was lifted: a guess, or a verdict that one source replaced."""
    for conflict in conflicts.stored_of_source(transaction.index, old):
        holders = {quote.source for quote in conflict.holding.quotes} if conflict.holding else set()
        if conflict.by == builtin.NAME and {side.source for side in conflict.sides} == {old, new}:
            transaction.drop_conflict(conflict)
        elif conflict.state == "replaced" and new in holders and old not in holders:
            transaction.put_conflict(replace(conflict, state="open", holds="", note=""))


def _line_from(view: View, source: str) -> set[str]:
    """The source, and all that come after it."""
    line, frontier = {source}, {source}
    while frontier := {new.id for old in frontier for new in view.successors(old)} - line:
        line |= frontier
    return line
