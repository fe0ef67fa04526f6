"""Finding conflicts: by a `reconcile` task on close quotes, or as a writer noticed them."""

from collections.abc import Callable, Sequence
from itertools import combinations

from citewiki.core.records.conflicts import PERSON, Conflict
from citewiki.core.records.sources import Quote
from citewiki.llm.backends import builtin
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.access.audiences import Audience, audiences
from citewiki.pipeline.reconcile.groups import (
    Chosen,
    choose_groups,
    close_pairs,
    quote_allowance,
    without_known_pairs,
)
from citewiki.pipeline.reconcile.neighbours import Pair
from citewiki.pipeline.reconcile.record_conflicts import record, record_results
from citewiki.pipeline.reconcile.series import without_series
from citewiki.pipeline.reconcile.source_changes import join_by_rules
from citewiki.pipeline.reconcile.task import compare_groups, quote_length
from citewiki.pipeline.reconcile.verdicts import checked, proposed, with_context
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries import conflicts
from citewiki.store.view import View

SeenTogether = Callable[[Quote, Quote], bool]

_LEAST_QUOTES = 8
_SHARE_OF_SOURCE = 0.28
_LEAST_FOR_SOURCE, _LEAST_FOR_BATCH = 1_200, 16_000
"""Characters of quotes that a model is shown, however short the sources are."""


def _never(_one: Quote, _other: Quote) -> bool:
    return False


def reconcile(
    transaction: Transaction,
    runner: TaskRunner,
    sources: list[str],
    *,
    capped: bool = True,
    seen_together: SeenTogether = _never,
) -> None:
    """Set the claims of these sources against each other and against the wiki's.

    Without `capped`, a model is shown every candidate, whatever their length. `seen_together` says
    whether one `write` task sees both quotes. Such a pair is the writer's to judge.
    """
    transaction.report.progress("Comparing")
    for audience in audiences(transaction.view, runner):
        visible = [source for source in sources if not audience.view.hides(source)]
        if not visible:
            continue
        narrow = transaction.with_view(audience.view)
        chosen = _candidates(narrow, runner, audience, visible, capped=capped, seen_together=seen_together)
        record_results(narrow, compare_groups(narrow, runner, chosen.groups))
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
    """Record a conflict that a `write` task noticed. The transaction has the task's audience's view.

    `holds` is the index of the answer that the writer takes to hold. It stands only if the other answers'
    sources are outdated, or if `grounds` are words of the quotes that say what changed.
    """
    holder = None
    if holds is not None and 0 <= holds < len(answers) and answers[holds]:
        holder = answers[holds][0]
    saw = tuple(sorted({*saw, *(quote.source for answer in answers for quote in answer)}))
    finding = proposed(transaction.view, question, answers, by, saw, "replaced" if holder else "open")
    shown = [with_context(side) for side in finding.sides]
    finding = checked(transaction, finding, holder=holder, note="", grounds=grounds, shown=shown)
    record(transaction, finding, revises=False)


def _candidates(
    transaction: Transaction,
    runner: TaskRunner,
    audience: Audience,
    sources: list[str],
    *,
    capped: bool,
    seen_together: SeenTogether,
) -> Chosen:
    view = transaction.view
    known = conflicts.of_sources(view, sources)
    close = close_pairs(
        view,
        sources,
        {source: _kept_sentences(transaction.before, transaction.view, source) for source in sources},
    )
    has_model = runner.has_model("reconcile")
    close = without_series(view, close, for_model=has_model)
    pairs, for_writer = [], []
    for pair in without_known_pairs(close, [conflict for conflict in known if conflict.by == PERSON]):
        if not audience.is_concerned(pair.new.source, pair.other.source):
            continue
        if seen_together(pair.new, pair.other):
            for_writer.append(pair)
        else:
            pairs.append(pair)
    guessed: list[Pair] = []
    for conflict in known:
        if conflict.by == builtin.NAME and audience.is_concerned(*conflict.saw):
            guessed += _unjudged_pairs(transaction, conflict, seen_together)
    join_by_rules(transaction, for_writer)
    quotes = quote_allowance(view, sources, least=_LEAST_QUOTES)
    if not has_model:
        return choose_groups(pairs, quotes)
    length = _allowance(transaction.view, sources) if capped else float("inf")
    return choose_groups([*guessed, *pairs], quotes + 2 * len(guessed), length, quote_length)


def _unjudged_pairs(transaction: Transaction, guess: Conflict, seen_together: SeenTogether) -> list[Pair]:
    """Return the pairs that would let a model judge a guess. One that a writer judges is dropped."""
    first, second, *others = guess.answers
    pairs = [Pair(quote, second.quotes[0], 1) for quote in first.quotes[1:]]
    for answer in (second, *others):
        pairs += [Pair(quote, first.quotes[0], 1) for quote in answer.quotes]
    if seen_together is _never:
        return pairs
    for one, other in combinations(guess.answers, 2):
        if not any(seen_together(ours, theirs) for ours in one.quotes for theirs in other.quotes):
            return [pair for pair in pairs if not seen_together(pair.new, pair.other)]
    transaction.drop_conflict(guess)
    return []


def _kept_sentences(before: View, view: View, source: str) -> set[str]:
    """Those that a new version shares with the last one. They were compared then."""
    old = before.find_source(source)
    if old is None or old.versions[-1].sha256 == view.source(source).versions[-1].sha256:
        return set()
    return {quote.id for quote in before.sentences(source)}


def _allowance(view: View, sources: list[str]) -> float:
    lengths = (sum(len(quote.text) for quote in view.sentences(source)) for source in sources)
    return max(sum(max(_SHARE_OF_SOURCE * length, _LEAST_FOR_SOURCE) for length in lengths), _LEAST_FOR_BATCH)
