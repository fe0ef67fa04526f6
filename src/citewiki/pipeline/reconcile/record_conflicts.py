"""Entering a finding among the known conflicts. A person outranks a model, and a model `builtin`."""

from collections.abc import Sequence
from dataclasses import replace

from citewiki.core.records.conflicts import PERSON, UNDECIDED, Answer, Conflict
from citewiki.grounding.reading.passage import read
from citewiki.llm.backends import builtin
from citewiki.pipeline.access.audiences import is_for_all
from citewiki.pipeline.link.siblings import are_of_siblings
from citewiki.pipeline.reconcile.answers import in_order, match_answers, rules_see_difference, with_quotes
from citewiki.pipeline.reconcile.series import are_of_different_days
from citewiki.pipeline.reconcile.task import GroupResult
from citewiki.pipeline.reconcile.verdicts import NEUTRAL_QUESTION, conflict_id, verdict
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts
from citewiki.store.view import View

_SAME_QUESTION = 0.6

Matches = dict[str, Answer]
"""By the id of a finding's answer, the known answer that is the same."""


def record_results(transaction: Transaction, hearings: Sequence[GroupResult]) -> None:
    for hearing in hearings:
        if hearing.by != builtin.NAME:
            _withdraw_guesses(transaction, hearing)
    for hearing in hearings:
        for found in hearing.found:
            finding = verdict(transaction, hearing, found)
            is_guess = hearing.by == builtin.NAME and finding.is_disagreement
            if not (
                is_guess and are_of_different_days(transaction.view, finding.sides[0], finding.sides[-1])
            ):
                record(transaction, finding)


def record(transaction: Transaction, finding: Conflict, *, revises: bool = True) -> None:
    """Join the finding to the known conflicts on its question, and store what is new in it.

    Without `revises`, a finding that brings no new answer and no verdict leaves a known verdict alone.
    """
    view = transaction.view
    if not finding.is_disagreement or are_of_siblings(view, [answer.quotes[0] for answer in finding.answers]):
        return
    absorbed: list[Conflict] = []
    for old in _related(transaction.view, finding):
        seen = view.visible_conflict(old)
        matches = match_answers(view, seen, finding) if seen else {}
        if seen is None or not _is_same_question(view, seen, finding, matches):
            continue
        if _outranks(transaction.view, old, finding):
            _join_answers(transaction, old, finding, matches)
            finding = _remainder(seen, finding, matches)
            if not finding.is_disagreement:
                return
        elif _rank(old) == _rank(finding):
            absorbed.append(old)
            finding = _merged(view, old, finding, matches, revises=revises)
        elif _count(matches) > 1:
            # The guess goes, but its quotes that agree with the model's answers stay with those.
            transaction.drop_conflict(old)
            for answer_id, guessed in matches.items():
                finding = with_quotes(finding, answer_id, guessed.quotes)
    _store(transaction, finding, absorbed)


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


def join_known(transaction: Transaction, finding: Conflict) -> None:
    """Add the finding's quotes to conflicts that already have its answers, and record nothing else."""
    for old in _related(transaction.view, finding):
        seen = transaction.view.visible_conflict(old)
        matches = match_answers(transaction.view, seen, finding) if seen else {}
        if _count(matches) > 1:
            _join_answers(transaction, old, finding, matches)


def is_wider(view: View, old: Conflict, saw: tuple[str, ...]) -> bool:
    """What saw a closed source must not change a conflict that all users see, or they would lose it."""
    return is_for_all(view, old.saw) and not is_for_all(view, saw)


def reopened(conflict: Conflict) -> Conflict:
    return replace(conflict, state="open", holds="", note="")


def _withdraw_guesses(transaction: Transaction, hearing: GroupResult) -> None:
    """Drop what `builtin` held possible among quotes that a model has now judged."""
    for old in conflicts.touching(transaction.view, hearing.quotes):
        judged = [answer for answer in old.answers if conflicts.is_given_by(answer, hearing.quotes)]
        if old.by == builtin.NAME and len(judged) > 1 and not is_wider(transaction.view, old, hearing.saw):
            transaction.drop_conflict(old)


def _related(view: View, finding: Conflict) -> list[Conflict]:
    """Return the conflicts that share a quote, or a source and a model's very question, by rank."""
    related = {conflict.id for conflict in conflicts.touching(view, finding.sides)}
    if finding.by != builtin.NAME and finding.question != NEUTRAL_QUESTION:
        for source in {side.source for side in finding.sides}:
            for conflict in conflicts.of_source(view, source):
                if conflict.question == finding.question:
                    related.add(conflict.id)
    records = filter(None, (conflicts.stored(view.index, conflict) for conflict in related))
    return sorted(records, key=lambda old: (not _outranks(view, old, finding), -_rank(old), old.id))


def _outranks(view: View, old: Conflict, finding: Conflict) -> bool:
    return _rank(old) > _rank(finding) or is_wider(view, old, finding.saw)


def _rank(conflict: Conflict) -> int:
    return {builtin.NAME: 0, PERSON: 2}.get(conflict.by, 1)


def _count(matches: Matches) -> int:
    return len({answer.id for answer in matches.values()})


def _is_same_question(view: View, old: Conflict, finding: Conflict, matches: Matches) -> bool:
    if _count(matches) > 1:
        return True
    if finding.by != builtin.NAME and NEUTRAL_QUESTION not in (old.question, finding.question):
        ours, theirs = _stems(old.question), _stems(finding.question)
        if len(ours & theirs) >= _SAME_QUESTION * len(ours | theirs):
            return True
    if _rank(finding) > 0 and _rank(old) > 0 and NEUTRAL_QUESTION not in (old.question, finding.question):
        return False
    # Rules word their questions alike, so only the quotes can tell: a third answer differs from both.
    matched = {answer.id for answer in matches.values()}
    known = next((answer for answer in old.answers if answer.id not in matched), None)
    new = next((answer for answer in finding.answers if answer.id not in matches), None)
    if not (matches and known and new):
        return False
    return rules_see_difference(view, known.quotes[0], new.quotes[0])


def _stems(question: str) -> set[str]:
    return {word.stem for word in read(question).words if word.is_content}


def _join_answers(transaction: Transaction, old: Conflict, finding: Conflict, matches: Matches) -> None:
    """Add agreeing quotes to a conflict whose verdict the finding may not change."""
    is_narrow = is_wider(transaction.view, old, finding.saw)
    joined = old
    for answer in finding.answers:
        if answer.id in matches:
            # A view hides a closed quote by itself. An open one would tell of the closed task.
            quotes = [
                quote
                for quote in answer.quotes
                if not (is_narrow and is_for_all(transaction.view, [quote.source]))
            ]
            joined = with_quotes(joined, matches[answer.id].id, quotes)
    if joined == old:
        return
    if not is_narrow and old.by != PERSON and _is_revived(transaction.view, old, joined):
        joined = reopened(joined)
    transaction.put_conflict(joined)


def _is_revived(view: View, old: Conflict, new: Conflict) -> bool:
    """Return whether a source in force now gives a losing answer that only outdated sources gave."""
    outdated = {answer.id for answer in old.losing if not conflicts.is_in_force(view, answer)}
    return any(answer.id in outdated and conflicts.is_in_force(view, answer) for answer in new.answers)


def _remainder(decided: Conflict, finding: Conflict, matches: Matches) -> Conflict:
    """Return the finding's new answers, set against the answer that holds in the decided conflict."""
    answers = [answer for answer in finding.answers if answer.id not in matches]
    known = [answer for answer in finding.answers if answer.id in matches]
    holds = finding.holds
    if answers and known:
        standing = decided.holding or matches[known[0].id]
        quotes = list(standing.quotes)
        for answer in known:
            if matches[answer.id].id == standing.id:
                quotes += [quote for quote in answer.quotes if not conflicts.is_among(quote, standing.quotes)]
                holds = standing.id if holds == answer.id else holds
        answers.insert(0, Answer(standing.id, tuple(quotes)))
    rest = replace(finding, answers=tuple(answers), holds=holds)
    saw = {*finding.saw, *(side.source for side in rest.sides)}
    rest = replace(rest, id=conflict_id(rest.sides), saw=tuple(sorted(saw)))
    return reopened(rest) if rest.holds and rest.holding is None else rest


def _merged(view: View, old: Conflict, finding: Conflict, matches: Matches, *, revises: bool) -> Conflict:
    """Return one conflict with the answers of both. It keeps the old ids."""
    merged = old
    added: list[Answer] = []
    for answer in finding.answers:
        if answer.id in matches:
            merged = with_quotes(merged, matches[answer.id].id, answer.quotes)
        else:
            added.append(answer)
    known_ids = {answer.id for answer in old.answers}
    ids = {answer_id: answer.id for answer_id, answer in matches.items()}
    for answer in added:
        ids[answer.id] = conflict_id(answer.quotes, old.id) if answer.id in known_ids else answer.id
    answers = [*merged.answers, *(Answer(ids[answer.id], answer.quotes) for answer in added)]
    merged = replace(
        merged,
        question=finding.question if old.question == NEUTRAL_QUESTION else old.question,
        answers=in_order(view, answers) if added else merged.answers,
        saw=tuple(sorted({*old.saw, *finding.saw})),
    )
    if finding.by == builtin.NAME:
        return replace(merged, state="possible", holds="")

    with_old_verdict = reopened(merged) if _is_revived(view, old, merged) else merged
    if not (revises or added or finding.holds or old.state in UNDECIDED):
        return with_old_verdict
    holds = ids.get(finding.holds, "")
    with_new_verdict = replace(merged, state=finding.state, holds=holds, note=finding.note, by=finding.by)
    unseen = [answer for answer in old.answers if answer.id not in ids.values()]
    if not any(conflicts.is_in_force(view, answer) for answer in unseen):
        return with_new_verdict
    if old.state != finding.state:
        return reopened(merged)
    if old.holds not in {answer.id for answer in unseen}:
        return with_new_verdict
    # What the finding holds had already given way to the old verdict's answer.
    return with_old_verdict if holds in known_ids else reopened(merged)
