"""Finding conflicts: by a `reconcile` task on close quotes, or as a writer noticed them."""

from collections.abc import Callable, Sequence
from itertools import combinations, product
from math import inf

from citewiki.core.records.conflicts import PERSON, Conflict
from citewiki.core.records.sources import Quote
from citewiki.llm.backends import builtin
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.access.audiences import Audience, audiences
from citewiki.pipeline.reconcile.compare import compare_groups
from citewiki.pipeline.reconcile.groups import (
    ChosenGroups,
    choose_groups,
    close_pairs,
    quote_allowance,
    without_known_pairs,
)
from citewiki.pipeline.reconcile.neighbours import Pair
from citewiki.pipeline.reconcile.record_conflicts import record_finding, record_results
from citewiki.pipeline.reconcile.series import without_series
from citewiki.pipeline.reconcile.source_changes import join_by_rules
from citewiki.pipeline.reconcile.task import quote_length
from citewiki.pipeline.reconcile.verdicts import new_conflict, with_context, with_supported_verdict
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts
from citewiki.store.view import View

SeenTogether = Callable[[Quote, Quote], bool]

_LEAST_QUOTES_PER_SOURCE = 8
_SHARE_OF_SOURCE = 0.28
"""The quotes that a model is shown may be as long as this share of the new sources."""
_LEAST_CHARACTERS_PER_SOURCE = 1_200
_LEAST_CHARACTERS_PER_BATCH = 16_000


def reconcile(
    transaction: Transaction,
    runner: TaskRunner,
    sources: list[str],
    *,
    capped: bool = True,
    seen_together: SeenTogether | None = None,
) -> None:
    """Compare the claims of these sources with each other and with the wiki's.

    Without `capped`, a model is shown every candidate, whatever their length. `seen_together` says
    whether one `write` task sees both quotes. Such a pair is the writer's to judge.
    """
    transaction.report.progress("Comparing")
    for audience in audiences(transaction.view, runner):
        visible_sources = [source_id for source_id in sources if not audience.view.hides(source_id)]
        if not visible_sources:
            continue
        audience_transaction = transaction.with_view(audience.view)
        chosen = _groups_to_compare(
            audience_transaction,
            audience,
            visible_sources,
            has_model=runner.has_model("reconcile"),
            capped=capped,
            seen_together=seen_together,
        )
        record_results(audience_transaction, compare_groups(audience_transaction, runner, chosen.groups))
        if chosen.left:
            transaction.report.warnings.append(
                f"To bound the work, {chosen.left:,} less close pairs of quotes "
                "were not checked for conflicts."
            )


def record_noticed(
    transaction: Transaction,
    *,
    question: str,
    answers: Sequence[Sequence[Quote]],
    holds: int | None,
    by: str,
    saw: tuple[str, ...],
    grounds: str = "",
) -> None:
    """Record a conflict that a `write` task noticed. The transaction has the view of the task's audience.

    `holds` is the index of the answer that the writer takes to hold. It stands only if the other answers'
    sources are outdated, or if `grounds` are words of the quotes that say what changed.
    """
    holding_quote = None
    if holds is not None and 0 <= holds < len(answers) and answers[holds]:
        holding_quote = answers[holds][0]
    source_ids = set(saw)
    for answer in answers:
        source_ids.update(quote.source for quote in answer)
    finding = new_conflict(
        transaction.view,
        question,
        answers,
        by=by,
        saw=tuple(sorted(source_ids)),
        state="replaced" if holding_quote else "open",
    )
    shown = [with_context(side) for side in finding.sides]
    finding = with_supported_verdict(
        transaction, finding, holding_quote=holding_quote, note="", grounds=grounds, shown=shown
    )
    record_finding(transaction, finding, revises=False)


def _groups_to_compare(
    transaction: Transaction,
    audience: Audience,
    source_ids: list[str],
    *,
    has_model: bool,
    capped: bool,
    seen_together: SeenTogether | None,
) -> ChosenGroups:
    """Choose the groups for `reconcile` tasks. Pairs that a writer will see only join known conflicts."""
    view = transaction.view
    known = conflicts.of_sources(view, source_ids)
    unchanged = {
        source_id: _unchanged_sentences(transaction.before, view, source_id) for source_id in source_ids
    }
    candidates = without_series(view, close_pairs(view, source_ids, unchanged), for_model=has_model)
    decided = [conflict for conflict in known if conflict.by == PERSON]
    pairs = []
    writers_pairs = []
    for pair in without_known_pairs(candidates, decided):
        if not audience.is_concerned(pair.new.source, pair.other.source):
            continue
        if seen_together and seen_together(pair.new, pair.other):
            writers_pairs.append(pair)
        else:
            pairs.append(pair)

    guessed_pairs: list[Pair] = []
    for conflict in known:
        if conflict.by != builtin.NAME or not audience.is_concerned(*conflict.saw):
            continue
        if seen_together and _writer_sees_all_answers(conflict, seen_together):
            transaction.drop_conflict(conflict)
            continue
        for pair in _pairs_in_guess(conflict):
            if not (seen_together and seen_together(pair.new, pair.other)):
                guessed_pairs.append(pair)
    join_by_rules(transaction, writers_pairs if has_model else [*writers_pairs, *pairs])

    most_quotes = quote_allowance(view, source_ids, least=_LEAST_QUOTES_PER_SOURCE)
    if not has_model:
        return choose_groups(pairs, most_quotes)
    most_characters = _character_allowance(view, source_ids) if capped else inf
    most_quotes += 2 * len(guessed_pairs)
    return choose_groups([*guessed_pairs, *pairs], most_quotes, most_characters, quote_length)


def _pairs_in_guess(guess: Conflict) -> list[Pair]:
    """Return the pairs that let a model judge a conflict which `builtin` held possible."""
    first, second, *others = guess.answers
    pairs = [Pair(quote, second.quotes[0], score=1) for quote in first.quotes[1:]]
    for answer in (second, *others):
        pairs += [Pair(quote, first.quotes[0], score=1) for quote in answer.quotes]
    return pairs


def _writer_sees_all_answers(guess: Conflict, seen_together: SeenTogether) -> bool:
    """Return whether each two answers meet in some `write` task, whose writer then judges them."""
    for first, second in combinations(guess.answers, 2):
        if not any(seen_together(*quotes) for quotes in product(first.quotes, second.quotes)):
            return False
    return True


def _unchanged_sentences(before: View, view: View, source_id: str) -> set[str]:
    """Return the sentences of a source's previous version, which were compared when that came in."""
    old = before.find_source(source_id)
    if old is None or old.versions[-1].sha256 == view.source(source_id).versions[-1].sha256:
        return set()
    return {quote.id for quote in before.sentences(source_id)}


def _character_allowance(view: View, source_ids: list[str]) -> float:
    allowances = []
    for source_id in source_ids:
        length = sum(len(quote.text) for quote in view.sentences(source_id))
        allowances.append(max(_SHARE_OF_SOURCE * length, _LEAST_CHARACTERS_PER_SOURCE))
    return max(sum(allowances), _LEAST_CHARACTERS_PER_BATCH)
