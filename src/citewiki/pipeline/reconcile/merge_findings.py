"""Combining a new finding with a known conflict on the same question. Nothing here is stored."""

from dataclasses import replace

from citewiki.core.records.conflicts import UNDECIDED, Answer, Conflict
from citewiki.llm.backends import builtin
from citewiki.pipeline.reconcile.answers import Matches, oldest_answers_first, with_quotes
from citewiki.pipeline.reconcile.verdicts import NEUTRAL_QUESTION, conflict_id
from citewiki.store.queries import conflicts
from citewiki.store.view import View


def merge_finding(
    view: View, old: Conflict, finding: Conflict, matches: Matches, *, revises: bool
) -> Conflict:
    """Return one conflict with the answers of both, which are of equal rank. It keeps the old ids."""
    merged = old
    old_ids = {answer.id for answer in old.answers}
    merged_ids = {}
    added = []
    for answer in finding.answers:
        if answer.id in matches:
            merged_ids[answer.id] = matches[answer.id].id
            merged = with_quotes(merged, matches[answer.id].id, answer.quotes)
        else:
            merged_ids[answer.id] = conflict_id(answer.quotes, old.id) if answer.id in old_ids else answer.id
            added.append(Answer(merged_ids[answer.id], answer.quotes))
    merged = replace(
        merged,
        question=finding.question if old.question == NEUTRAL_QUESTION else old.question,
        answers=oldest_answers_first(view, [*merged.answers, *added]) if added else merged.answers,
        saw=tuple(sorted({*old.saw, *finding.saw})),
    )
    if finding.by == builtin.NAME:
        return replace(merged, state="possible", holds="")

    with_old_verdict = reopened(merged) if revives_losing_answer(view, old, merged) else merged
    if not (revises or added or finding.holds or old.state in UNDECIDED):
        return with_old_verdict
    holds = merged_ids.get(finding.holds, "")
    with_new_verdict = replace(merged, state=finding.state, holds=holds, note=finding.note, by=finding.by)
    # The new verdict says nothing about the answers that its finder did not see.
    unseen = [answer for answer in old.answers if answer.id not in merged_ids.values()]
    if not any(conflicts.is_in_force(view, answer) for answer in unseen):
        return with_new_verdict
    if old.state != finding.state:
        return reopened(merged)
    if old.holds not in {answer.id for answer in unseen}:
        return with_new_verdict
    # What the finding holds had already given way to the old verdict's answer.
    return with_old_verdict if holds in old_ids else reopened(merged)


def remainder(decided: Conflict, finding: Conflict, matches: Matches) -> Conflict:
    """Return the finding's new answers, set against the answer that holds in a conflict of higher rank."""
    answers = [answer for answer in finding.answers if answer.id not in matches]
    matched = [answer for answer in finding.answers if answer.id in matches]
    holds = finding.holds
    if answers and matched:
        rival = decided.holding or matches[matched[0].id]
        quotes = list(rival.quotes)
        for answer in matched:
            if matches[answer.id].id != rival.id:
                continue
            quotes += [quote for quote in answer.quotes if not conflicts.is_among(quote, rival.quotes)]
            if holds == answer.id:
                holds = rival.id
        answers.insert(0, Answer(rival.id, tuple(quotes)))
    rest = replace(finding, answers=tuple(answers), holds=holds)
    saw = {side.source for side in rest.sides}.union(finding.saw)
    rest = replace(rest, id=conflict_id(rest.sides), saw=tuple(sorted(saw)))
    return reopened(rest) if rest.holds and rest.holding is None else rest


def reopened(conflict: Conflict) -> Conflict:
    return replace(conflict, state="open", holds="", note="")


def revives_losing_answer(view: View, old: Conflict, new: Conflict) -> bool:
    """Return whether a source in force gives a losing answer that only outdated sources gave before."""
    outdated_ids = {answer.id for answer in old.losing if not conflicts.is_in_force(view, answer)}
    return any(answer.id in outdated_ids and conflicts.is_in_force(view, answer) for answer in new.answers)
