"""Keeping conflicts true when a source changes or goes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from citewiki.core.records.conflicts import PERSON, Answer, Conflict
from citewiki.core.records.sources import Quote
from citewiki.llm.backends import builtin
from citewiki.llm.runner import builtin_runner
from citewiki.pipeline.reconcile.answers import repeated_answer, rules_see_difference
from citewiki.pipeline.reconcile.compare import compare_groups
from citewiki.pipeline.reconcile.merge_findings import reopened
from citewiki.pipeline.reconcile.neighbours import Pair
from citewiki.pipeline.reconcile.record_conflicts import join_known, record_results
from citewiki.pipeline.reconcile.series import are_of_different_days
from citewiki.pipeline.reconcile.task import GroupResult
from citewiki.pipeline.reconcile.verdicts import NEUTRAL_QUESTION, new_conflict
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.names import folded_words, numbers_in
from citewiki.text.quotes import relocate
from citewiki.text.stems import rough_stems

_GROUP_SIZE = 8


def follow_conflicts(transaction: Transaction, source_id: str) -> None:
    """Move a source's quotes to where their words stand, and take out those that it has lost."""
    known = conflicts.stored_of_source(transaction.index, source_id)
    sentences = transaction.view.sentences(source_id) if known else []
    for conflict in known:
        answers = []
        for answer in conflict.answers:
            quotes = []
            for quote in answer.quotes:
                if quote.source in transaction.changes.removed_sources:
                    continue
                current = relocate(quote, sentences) if quote.source == source_id else quote
                if current:
                    quotes.append(current)
            if quotes:
                answers.append(Answer(answer.id, tuple(quotes)))
        updated = replace(conflict, answers=tuple(answers))
        if not updated.is_disagreement:
            transaction.drop_conflict(conflict)
        elif len(updated.sides) < len(conflict.sides):
            _store_reduced(transaction, conflict, updated)
        elif updated != conflict:
            transaction.put_conflict(updated)


def find_conflicts_by_rules(transaction: Transaction, sides: Sequence[Quote]) -> None:
    """Let the rules look for conflicts among these quotes, and record them."""
    # Rules compare each pair in a group, so many quotes go in small groups that share the first.
    starts = range(1, len(sides), _GROUP_SIZE)
    groups = [[sides[0], *sides[start : start + _GROUP_SIZE]] for start in starts]
    record_results(transaction, _compare_by_rules(transaction, groups))


def join_by_rules(transaction: Transaction, pairs: Iterable[Pair]) -> None:
    """Let quotes that repeat an answer of a known conflict join it. Nobody else may report them."""
    view = transaction.view
    for pair in pairs:
        for known in conflicts.touching(view, [pair.other]):
            if conflicts.is_among(pair.new, known.sides):
                continue
            answer = repeated_answer(view, known, pair.new)
            if answer is None or are_of_different_days(view, pair.new, answer.quotes[0]):
                continue
            rival = next(other for other in known.answers if other.id != answer.id)
            groups = [[rival.quotes[0]], [answer.quotes[0], pair.new]]
            saw = tuple(sorted({rival.quotes[0].source, answer.quotes[0].source, pair.new.source}))
            finding = new_conflict(view, known.question, groups, by=builtin.NAME, saw=saw, state="possible")
            join_known(transaction, finding)


def _compare_by_rules(transaction: Transaction, groups: list[list[Quote]]) -> list[GroupResult]:
    if not groups:
        return []
    return compare_groups(transaction, builtin_runner(transaction.vault), groups)


def _store_reduced(transaction: Transaction, old: Conflict, new: Conflict) -> None:
    """The words of a quote that went may be in the question or the note, and its answer may have held."""
    if old.by == builtin.NAME:
        transaction.drop_conflict(old)
        find_conflicts_by_rules(transaction, new.sides)
        return
    lost_stems = _quoted_stems(old) - _quoted_stems(new)
    if lost_stems & rough_stems(new.question):
        new = replace(new, question=NEUTRAL_QUESTION)
    if new.by != PERSON and lost_stems & rough_stems(new.note):
        new = replace(new, note="")
    if new.holds and new.holding is None:
        new = reopened(new)
    has_lost_answer = len(new.answers) < len(old.answers)
    if new.by != PERSON and new.state == "open" and has_lost_answer and _may_agree(transaction.view, new):
        new = replace(new, state="possible", by=builtin.NAME)
    transaction.put_conflict(new)


def _may_agree(view: View, conflict: Conflict) -> bool:
    """A model that gave only `sides` did not say which of them differ, so the rest may not."""
    first, *others = (answer.quotes[0] for answer in conflict.answers)
    figures = {frozenset(numbers_in(" ".join(folded_words(quote.text)))) for quote in (first, *others)}
    return len(figures) == 1 and not any(rules_see_difference(view, first, other) for other in others)


def _quoted_stems(conflict: Conflict) -> set[str]:
    return rough_stems(" ".join(side.text for side in conflict.sides))
