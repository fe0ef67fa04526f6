"""`mark`: a source is superseded or less trusted, though it does not say so itself."""

from collections.abc import Iterable
from dataclasses import replace

from citewiki.core.records.decisions import DISTRUST, LESS_TRUSTED, SUPERSEDE, Decision
from citewiki.llm.backends import builtin
from citewiki.operations.curate.decisions import CannotDecideError, Step, new_decision, storable, users_view
from citewiki.pipeline.reconcile.run import reconcile
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts, decisions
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
    view = users_view(transaction)
    old = find_source(transaction.vault, view, name)
    new = [find_source(transaction.vault, view, by)] if by else []
    if new and old.id in _line_from(view, new[0].id):
        raise CannotDecideError(
            f"{new[0].origin} cannot supersede {old.origin}: it is that source, or is superseded by it."
        )
    about = (old.id, *(own.id for own in new))
    summary = f"{old.origin} is superseded" + "".join(f" by {own.origin}" for own in new)
    decision = new_decision(transaction, SUPERSEDE, about, "", summary=summary, note=note, saw=about)
    transaction.put_decision(decision)
    follow_successions(transaction, [decision])
    return Step(decision, old.id)


def _distrust(transaction: Transaction, name: str, label: str, note: str) -> Step:
    source, label = find_source(transaction.vault, users_view(transaction), name), storable(label)
    if len(label) > _LONGEST_LABEL:
        raise CannotDecideError(
            f"A label has up to {_LONGEST_LABEL} characters. Give your reasons with --note."
        )
    summary = f"{source.origin} is {LESS_TRUSTED}" + (label and f": {label}")
    decision = new_decision(
        transaction, DISTRUST, [source.id], label, summary=summary, note=note, saw=[source.id]
    )
    transaction.put_decision(decision)
    return Step(decision, source.id)


def _lift(transaction: Transaction, name: str) -> Step:
    view = users_view(transaction)
    source = find_source(transaction.vault, view, name)
    found = (own for kind in (SUPERSEDE, DISTRUST) for own in decisions.about(view, kind, [source.id]))
    marks = [own for own in found if own.about[0] == source.id]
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
    for old, new in (own.about for own in marks if own.kind == SUPERSEDE and len(own.about) == 2):
        if new not in {source.id for source in transaction.view.successors(old)}:
            _forget_succession(transaction, old, new)
        if transaction.view.find_source(new):
            guess_conflicts(transaction, [old, new])


def guess_conflicts(transaction: Transaction, sources: list[str]) -> None:
    """`builtin` adds no guesses to what a model has read and judged."""
    if all(transaction.source_record(own).reading.by == builtin.NAME for own in sources):
        reconcile(transaction, sources)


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
