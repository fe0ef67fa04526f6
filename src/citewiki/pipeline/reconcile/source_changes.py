"""Keeping conflicts true when a source changes or goes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from citewiki.core.records.conflicts import PERSON, Answer, Conflict
from citewiki.core.records.sources import Quote
from citewiki.llm.backends import builtin
from citewiki.llm.runner import keyless_runner
from citewiki.pipeline.reconcile.answers import rules_see_difference
from citewiki.pipeline.reconcile.neighbours import Pair
from citewiki.pipeline.reconcile.record_conflicts import join_known, record_results, reopened
from citewiki.pipeline.reconcile.task import GroupResult, compare_groups
from citewiki.pipeline.reconcile.verdicts import NEUTRAL_QUESTION, verdict
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.names import folded_words, numbers_in
from citewiki.text.quotes import relocate
from citewiki.text.stems import rough_stems

_MOST_GUESSED = 8


def follow_conflicts(transaction: Transaction, source: str) -> None:
    """Move a source's quotes to where their words now stand, and take out those that it no longer has."""
    known = conflicts.stored_of_source(transaction.index, source)
    sentences = transaction.view.sentences(source) if known else []
    for conflict in known:
        answers = []
        for answer in conflict.answers:
            standing = [
                quote for quote in answer.quotes if quote.source not in transaction.changes.removed_sources
            ]
            moved = [relocate(quote, sentences) if quote.source == source else quote for quote in standing]
            if quotes := tuple(filter(None, moved)):
                answers.append(Answer(answer.id, quotes))
        followed = replace(conflict, answers=tuple(answers))
        if not followed.is_disagreement:
            transaction.drop_conflict(conflict)
        elif len(followed.sides) < len(conflict.sides):
            _reduce(transaction, conflict, followed)
        elif followed != conflict:
            transaction.put_conflict(followed)


def find_conflicts_by_rules(transaction: Transaction, sides: Sequence[Quote]) -> None:
    """Let the rules look for conflicts among these quotes."""
    # Rules compare each pair in a group, so many quotes go in small groups that share the first.
    starts = range(1, len(sides), _MOST_GUESSED)
    groups = [[sides[0], *sides[start : start + _MOST_GUESSED]] for start in starts]
    record_results(transaction, _hear_by_rules(transaction, groups))


def join_by_rules(transaction: Transaction, pairs: Iterable[Pair]) -> None:
    """Let quotes that repeat an answer of a known conflict join it. A writer may not report them."""
    groups = [[pair.other, pair.new] for pair in pairs if conflicts.touching(transaction.view, [pair.other])]
    for hearing in _hear_by_rules(transaction, groups):
        for found in hearing.found:
            join_known(transaction, verdict(transaction, hearing, found))


def _hear_by_rules(transaction: Transaction, groups: list[list[Quote]]) -> list[GroupResult]:
    if not groups:
        return []
    return compare_groups(transaction, keyless_runner(transaction.vault), groups)


def _reduce(transaction: Transaction, old: Conflict, new: Conflict) -> None:
    """The words of a quote that went may be in the question or the note, and its answer may have held."""
    if old.by == builtin.NAME:
        transaction.drop_conflict(old)
        find_conflicts_by_rules(transaction, new.sides)
        return
    lost = _stems(old) - _stems(new)
    if lost & rough_stems(new.question):
        new = replace(new, question=NEUTRAL_QUESTION)
    if new.by != PERSON and lost & rough_stems(new.note):
        new = replace(new, note="")
    if new.holds and new.holding is None:
        new = reopened(new)
    if (
        new.by != PERSON
        and new.state == "open"
        and len(new.answers) < len(old.answers)
        and _may_agree(transaction.view, new)
    ):
        new = replace(new, state="possible", by=builtin.NAME)
    transaction.put_conflict(new)


def _may_agree(view: View, conflict: Conflict) -> bool:
    """A model that gave only `sides` did not say which of them differ, so the rest may not."""
    first, *others = (answer.quotes[0] for answer in conflict.answers)
    figures = {frozenset(numbers_in(" ".join(folded_words(quote.text)))) for quote in (first, *others)}
    return len(figures) == 1 and not any(rules_see_difference(view, first, other) for other in others)


def _stems(conflict: Conflict) -> set[str]:
    return rough_stems(" ".join(side.text for side in conflict.sides))
