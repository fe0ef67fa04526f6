"""Entering a finding among the known conflicts. A person outranks a model, and a model outranks `builtin`."""

from collections.abc import Sequence
from dataclasses import replace

from citewiki.core.records.conflicts import PERSON, Conflict
from citewiki.grounding.reading.passage import read
from citewiki.llm.backends import builtin
from citewiki.pipeline.access.audiences import is_for_all
from citewiki.pipeline.link.siblings import are_of_siblings
from citewiki.pipeline.reconcile.answers import Matches, match_answers, rules_see_difference, with_quotes
from citewiki.pipeline.reconcile.merge_findings import (
    merge_finding,
    remainder,
    reopened,
    revives_losing_answer,
)
from citewiki.pipeline.reconcile.series import are_of_different_days
from citewiki.pipeline.reconcile.task import GroupResult
from citewiki.pipeline.reconcile.verdicts import NEUTRAL_QUESTION, conflict_from_reply, conflict_id
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts
from citewiki.store.view import View

_SAME_QUESTION_OVERLAP = 0.6
"""Two questions that share this much of their stems are the same."""


def record_results(transaction: Transaction, results: Sequence[GroupResult]) -> None:
    """Record all that `reconcile` tasks have found."""
    for result in results:
        if result.by != builtin.NAME:
            _withdraw_guesses(transaction, result)
    for result in results:
        for reported in result.findings:
            finding = conflict_from_reply(transaction, result, reported)
            is_guess = result.by == builtin.NAME and finding.is_disagreement
            if is_guess and are_of_different_days(transaction.view, finding.sides[0], finding.sides[-1]):
                continue
            record_finding(transaction, finding)


def record_finding(transaction: Transaction, finding: Conflict, *, revises: bool = True) -> None:
    """Join the finding to the known conflicts on its question, and store what is new in it.

    Without `revises`, a finding that brings no new answer and no verdict leaves a known verdict alone.
    """
    view = transaction.view
    if not finding.is_disagreement or are_of_siblings(view, [answer.quotes[0] for answer in finding.answers]):
        return
    absorbed: list[Conflict] = []
    for old in _related_conflicts(view, finding):
        visible = view.visible_conflict(old)
        if visible is None:
            continue
        matches = match_answers(view, visible, finding)
        if not _is_same_question(view, visible, finding, matches):
            continue
        if _outranks(view, old, finding):
            _add_agreeing_quotes(transaction, old, finding, matches)
            finding = remainder(visible, finding, matches)
            if not finding.is_disagreement:
                return
        elif _rank(old) == _rank(finding):
            absorbed.append(old)
            finding = merge_finding(view, old, finding, matches, revises=revises)
        elif _share_several_answers(matches):
            # The guess goes, but its quotes that agree with the model's answers stay with those.
            transaction.drop_conflict(old)
            for answer_id, guessed in matches.items():
                finding = with_quotes(finding, answer_id, guessed.quotes)
    _store(transaction, finding, absorbed)


def join_known(transaction: Transaction, finding: Conflict) -> None:
    """Add the finding's quotes to conflicts that already have its answers, and record nothing else."""
    view = transaction.view
    for old in _related_conflicts(view, finding):
        visible = view.visible_conflict(old)
        matches = match_answers(view, visible, finding) if visible else {}
        if _share_several_answers(matches):
            _add_agreeing_quotes(transaction, old, finding, matches)


def _store(transaction: Transaction, finding: Conflict, absorbed: list[Conflict]) -> None:
    """Store a finding in place of the conflicts that were merged into it."""
    if absorbed:
        finding = replace(finding, id=absorbed[-1].id)
    elif conflicts.stored(transaction.index, finding.id):
        finding = replace(finding, id=conflict_id(finding.sides, finding.question, finding.by))
    for old in absorbed[:-1]:
        transaction.drop_conflict(old)
    if finding not in absorbed:
        transaction.put_conflict(finding)


def _withdraw_guesses(transaction: Transaction, result: GroupResult) -> None:
    """Drop what `builtin` held possible among quotes that a model has judged."""
    view = transaction.view
    for old in conflicts.touching(view, result.quotes):
        judged = [answer for answer in old.answers if conflicts.is_given_by(answer, result.quotes)]
        if old.by == builtin.NAME and len(judged) > 1 and not _has_wider_audience(view, old, result.saw):
            transaction.drop_conflict(old)


def _add_agreeing_quotes(
    transaction: Transaction, old: Conflict, finding: Conflict, matches: Matches
) -> None:
    """Add quotes to the answers of a conflict whose verdict the finding may not change."""
    view = transaction.view
    is_closed_finding = _has_wider_audience(view, old, finding.saw)
    joined = old
    for answer in finding.answers:
        if answer.id not in matches:
            continue
        quotes = list(answer.quotes)
        if is_closed_finding:
            # A view hides a closed quote by itself. An open one would reveal the closed task.
            quotes = [quote for quote in quotes if not is_for_all(view, [quote.source])]
        joined = with_quotes(joined, matches[answer.id].id, quotes)
    if joined == old:
        return
    if not is_closed_finding and old.by != PERSON and revives_losing_answer(view, old, joined):
        joined = reopened(joined)
    transaction.put_conflict(joined)


def _related_conflicts(view: View, finding: Conflict) -> list[Conflict]:
    """Return the conflicts that share a quote, or a source and a model's exact question, by rank."""
    conflict_ids = {conflict.id for conflict in conflicts.touching(view, finding.sides)}
    if finding.by != builtin.NAME and finding.question != NEUTRAL_QUESTION:
        for source_id in {side.source for side in finding.sides}:
            for conflict in conflicts.of_source(view, source_id):
                if conflict.question == finding.question:
                    conflict_ids.add(conflict.id)
    related = filter(None, (conflicts.stored(view.index, related_id) for related_id in conflict_ids))
    return sorted(related, key=lambda old: (not _outranks(view, old, finding), -_rank(old), old.id))


def _outranks(view: View, old: Conflict, finding: Conflict) -> bool:
    return _rank(old) > _rank(finding) or _has_wider_audience(view, old, finding.saw)


def _rank(conflict: Conflict) -> int:
    if conflict.by == PERSON:
        return 2
    return 0 if conflict.by == builtin.NAME else 1


def _has_wider_audience(view: View, old: Conflict, saw: tuple[str, ...]) -> bool:
    """What saw a closed source must not change a conflict that all users see, or they would lose it."""
    return is_for_all(view, old.saw) and not is_for_all(view, saw)


def _share_several_answers(matches: Matches) -> bool:
    return len({answer.id for answer in matches.values()}) > 1


def _is_same_question(view: View, old: Conflict, finding: Conflict, matches: Matches) -> bool:
    if _share_several_answers(matches):
        return True
    if finding.by != builtin.NAME and NEUTRAL_QUESTION not in (old.question, finding.question):
        old_stems = _content_stems(old.question)
        new_stems = _content_stems(finding.question)
        if len(old_stems & new_stems) >= _SAME_QUESTION_OVERLAP * len(old_stems | new_stems):
            return True
        if old.by != builtin.NAME:
            return False
    # Rules word their questions alike, so only the quotes can tell: a third answer differs from both.
    matched_ids = {answer.id for answer in matches.values()}
    old_answers = [answer for answer in old.answers if answer.id not in matched_ids]
    new_answers = [answer for answer in finding.answers if answer.id not in matches]
    if not (matches and old_answers and new_answers):
        return False
    return rules_see_difference(view, old_answers[0].quotes[0], new_answers[0].quotes[0])


def _content_stems(question: str) -> set[str]:
    return {word.stem for word in read(question).words if word.is_content}
