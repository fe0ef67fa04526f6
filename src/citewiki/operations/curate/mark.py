"""`mark`: a source is superseded or less trusted, though it does not say so itself."""

from collections.abc import Iterable
from dataclasses import replace

from citewiki.core.records.decisions import Decision, Distrust, SourceMark, Supersession
from citewiki.llm.backends import builtin
from citewiki.llm.runner import builtin_runner
from citewiki.operations.curate.decisions import (
    CannotDecideError,
    StagedDecision,
    clean_argument,
    new_decision,
)
from citewiki.pipeline.reconcile.run import reconcile
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts
from citewiki.store.queries.lookup import find_source
from citewiki.store.view import View

_LONGEST_LABEL = 30


def mark(
    transaction: Transaction,
    source_name: str,
    standing: str | None,
    successor_name: str | None,
    label: str,
    note: str,
) -> StagedDecision:
    """Give a source a standing. With None, its marks are lifted."""
    if standing is None:
        return _lift_marks(transaction, source_name)
    if standing == "superseded" and not label:
        return _supersede(transaction, source_name, successor_name, note)
    if standing == "less-trusted" and not successor_name:
        return _distrust(transaction, source_name, label, note)
    raise CannotDecideError(
        'A source is marked "superseded", perhaps by another, or "less-trusted" with a label.'
    )


def update_succession_conflicts(transaction: Transaction, marks: Iterable[Decision]) -> None:
    """Update the conflicts between a source and its successor, after such a mark was made or lifted."""
    for mark in marks:
        if not isinstance(mark, Supersession) or not mark.successor:
            continue
        successor_ids = {source.id for source in transaction.view.successors(mark.source)}
        if mark.successor not in successor_ids:
            _forget_succession(transaction, old_id=mark.source, new_id=mark.successor)
        if transaction.view.find_source(mark.successor):
            guess_conflicts(transaction, [mark.source, mark.successor])


def guess_conflicts(transaction: Transaction, source_ids: list[str]) -> None:
    """Have `builtin` look for conflicts, unless a model has read one of the sources and so has judged it."""
    if all(transaction.source_record(source_id).reading.by == builtin.NAME for source_id in source_ids):
        reconcile(transaction, builtin_runner(transaction.vault), source_ids)


def _supersede(
    transaction: Transaction, source_name: str, successor_name: str | None, note: str
) -> StagedDecision:
    view = transaction.users_view()
    source = find_source(transaction.vault, view, source_name)
    summary = f"{source.origin} is superseded"
    saw = [source.id]
    successor_id = ""
    if successor_name:
        successor = find_source(transaction.vault, view, successor_name)
        if source.id in _with_all_successors(view, successor.id):
            raise CannotDecideError(
                f"{successor.origin} cannot supersede {source.origin}: "
                "it is that source, or is superseded by it."
            )
        summary += f" by {successor.origin}"
        saw.append(successor.id)
        successor_id = successor.id
    supersession = Supersession(source=source.id, successor=successor_id)
    decision = new_decision(transaction.vault, supersession, summary=summary, note=note, saw=saw)
    transaction.put_decision(decision)
    update_succession_conflicts(transaction, [decision])
    return StagedDecision(decision, page_id=source.id)


def _distrust(transaction: Transaction, source_name: str, label: str, note: str) -> StagedDecision:
    source = find_source(transaction.vault, transaction.users_view(), source_name)
    label = clean_argument(label)
    if len(label) > _LONGEST_LABEL:
        raise CannotDecideError(
            f"A label has up to {_LONGEST_LABEL} characters. Give your reasons with --note."
        )
    distrust = Distrust(source=source.id, label=label)
    summary = f"{source.origin} is {distrust.standing}"
    decision = new_decision(transaction.vault, distrust, summary=summary, note=note, saw=[source.id])
    transaction.put_decision(decision)
    return StagedDecision(decision, page_id=source.id)


def _lift_marks(transaction: Transaction, source_name: str) -> StagedDecision:
    view = transaction.users_view()
    source = find_source(transaction.vault, view, source_name)
    marks: list[SourceMark] = []
    for kind in (Supersession, Distrust):
        marks += [mark for mark in view.decisions(kind, about=[source.id]) if mark.source == source.id]
    if not marks:
        raise CannotDecideError(
            f"{source.origin} has no mark. What a source says of itself cannot be lifted."
        )
    for mark in marks:
        transaction.drop_decision(mark)
    update_succession_conflicts(transaction, marks)
    summaries = "; ".join(mark.summary for mark in marks)
    return StagedDecision(marks[0], page_id=source.id, log_title=f"No longer so: {summaries}")


def _forget_succession(transaction: Transaction, *, old_id: str, new_id: str) -> None:
    """Undo what may have rested on a mark that was lifted: a guess, or a verdict that one source replaced."""
    for conflict in conflicts.stored_of_source(transaction.index, old_id):
        sources = {side.source for side in conflict.sides}
        winners = {quote.source for quote in conflict.holding.quotes} if conflict.holding else set()
        if conflict.by == builtin.NAME and sources == {old_id, new_id}:
            transaction.drop_conflict(conflict)
        elif conflict.state == "replaced" and new_id in winners and old_id not in winners:
            transaction.put_conflict(replace(conflict, state="open", holds="", note=""))


def _with_all_successors(view: View, source_id: str) -> set[str]:
    """Return the ids of a source, of its successors, of theirs, and so on."""
    reached = {source_id}
    unvisited = [source_id]
    while unvisited:
        for successor in view.successors(unvisited.pop()):
            if successor.id not in reached:
                reached.add(successor.id)
                unvisited.append(successor.id)
    return reached
