"""Sorting quotes into answers, and telling which answers of two conflicts are the same."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from citewiki.core.records.conflicts import Answer, Conflict, answer_id
from citewiki.core.records.sources import Quote
from citewiki.llm.backends.builtin.agreement import give_same_answer, repeats, visibly_differ
from citewiki.llm.backends.builtin.sourced_quote import SourcedQuote
from citewiki.pipeline.reconcile.groups import age, oldest_first
from citewiki.pipeline.reconcile.task import describe_quote, describe_source
from citewiki.store.queries import conflicts
from citewiki.store.view import FullView, View
from citewiki.text.names import folded_words, numbers_in

_MOST_COMPARED = 6

Matches = dict[str, Answer]
"""By the id of a finding's answer, the known answer that is the same."""


def as_answers(view: View, groups: Iterable[Sequence[Quote]]) -> tuple[Answer, ...]:
    """Turn groups of quotes into answers. Groups that share a quote, or its very words, are one answer."""
    merged: list[list[Quote]] = []
    for group in groups:
        target = next((quotes for quotes in merged if _share_words(quotes, group)), None)
        if target is None:
            target = []
            merged.append(target)
        for quote in group:
            if not any(conflicts.is_among(quote, quotes) for quotes in merged):
                target.append(quote)
    answers = []
    for quotes in filter(None, merged):
        ordered = tuple(oldest_first(view, quotes))
        answers.append(Answer(answer_id(ordered[0].id), ordered))
    return oldest_answers_first(view, answers)


def group_by_rules(view: View, quotes: Sequence[Quote]) -> list[list[Quote]]:
    """Group the sides of a conflict whose finder did not say which of them agree."""
    groups: list[list[Quote]] = []
    for quote in quotes:
        rivals = [rival for rival in quotes if rival != quote]
        for group in groups:
            if any(_agree(view, quote, group[0], rival) for rival in rivals if rival not in group):
                group.append(quote)
                break
        else:
            groups.append([quote])
    return groups if len(groups) > 1 else [[quote] for quote in quotes]


def oldest_answers_first(view: View, answers: Iterable[Answer]) -> tuple[Answer, ...]:
    def answer_age(answer: Answer) -> tuple[str, str, str]:
        quote = answer.quotes[0]
        return age(_view_showing(view, quote), quote)

    return tuple(sorted(answers, key=answer_age))


def match_answers(view: View, old: Conflict, new: Conflict) -> Matches:
    """Match answers by their words, and once one is matched, the others by what they say."""
    matches: Matches = {}
    for answer in new.answers:
        for old_answer in old.answers:
            if _share_words(old_answer.quotes, answer.quotes):
                matches[answer.id] = old_answer
                break
    if not matches:
        return matches
    rival = next(answer.quotes[0] for answer in new.answers if answer.id in matches)
    for answer in new.answers:
        if answer.id in matches:
            continue
        matched_ids = {old_answer.id for old_answer in matches.values()}
        unmatched = [old_answer for old_answer in old.answers if old_answer.id not in matched_ids]
        for old_answer in _likeliest(unmatched, answer.quotes[0]):
            if _agree(view, answer.quotes[0], old_answer.quotes[0], rival):
                matches[answer.id] = old_answer
                break
    return matches


def with_quotes(conflict: Conflict, target_id: str, quotes: Iterable[Quote]) -> Conflict:
    """Return the conflict with the quotes that it lacks added to the answer whose id is `target_id`."""
    sides = conflict.sides
    added = tuple(quote for quote in quotes if not conflicts.is_among(quote, sides))
    answers = []
    for answer in conflict.answers:
        answers.append(Answer(answer.id, answer.quotes + added) if answer.id == target_id else answer)
    return replace(conflict, answers=tuple(answers))


def rules_see_difference(view: View, one: Quote, other: Quote) -> bool:
    return visibly_differ(_as_said(view, one), _as_said(view, other))


def repeated_answer(view: View, conflict: Conflict, quote: Quote) -> Answer | None:
    """Return the answer that the quote repeats in nearly the same words, if there is just one."""
    said = _as_said(view, quote)
    answers = []
    for answer in _likeliest(list(conflict.answers), quote):
        if repeats(said, _as_said(view, answer.quotes[0])):
            answers.append(answer)
    return answers[0] if len(answers) == 1 else None


def _likeliest(answers: list[Answer], quote: Quote) -> list[Answer]:
    """Of many answers, return the few that share most figures and words with the quote."""
    if len(answers) <= _MOST_COMPARED:
        return answers
    words = set(folded_words(quote.text))
    figures = set(numbers_in(" ".join(words)))

    def likeness(answer: Answer) -> tuple[int, int]:
        shared = words.intersection(folded_words(answer.quotes[0].text))
        return len(shared & figures), len(shared)

    return sorted(answers, key=likeness, reverse=True)[:_MOST_COMPARED]


def _share_words(ours: Sequence[Quote], theirs: Sequence[Quote]) -> bool:
    for one in ours:
        for other in theirs:
            if conflicts.overlap(one, other) or _wording(one) == _wording(other):
                return True
    return False


def _wording(quote: Quote) -> str:
    """Signs count, since "-5" is not "5". An item or a row means what its lead-in or header says."""
    context = quote.before if quote.kind in ("item", "table") else ""
    return f"{context} {quote.text}".casefold().rstrip(".")


def _agree(view: View, one: Quote, other: Quote, rival: Quote) -> bool:
    """Return whether two quotes give the same answer to the question on which the rival differs."""
    return give_same_answer(_as_said(view, one), _as_said(view, other), _as_said(view, rival))


def _as_said(view: View, quote: Quote) -> SourcedQuote:
    return SourcedQuote(describe_quote(quote), describe_source(_view_showing(view, quote), quote.source))


def _view_showing(view: View, quote: Quote) -> View:
    """A stored conflict may hold a quote that joined it for a closed group alone."""
    return FullView(view.index) if view.hides(quote.source) else view
